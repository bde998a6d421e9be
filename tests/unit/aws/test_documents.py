"""What lives in S3 and SSM: `template_url`, `template_bucket`, `accounts_url` and custom execution roles."""

import hashlib
import json

import pytest
from support.organization import MANAGEMENT
from support.scenes import (
    NAME,
    NEW,
    OLD,
    R1,
    SECRET,
    A,
    B,
    C,
    X,
    Y,
    after,
    by_account,
    diff_text,
    failed,
    grid,
    in_units,
    instance,
    lacking,
    large_template,
    live,
    ok,
    places,
    self_managed,
    sent,
    service_managed,
    template,
    warned,
    written,
)

URL = "https://documents.s3.us-east-1.amazonaws.com/base%20line.yml"
LARGE = large_template(60_000)
CUSTOM = "stacksets-exec-custom-audit"
ROLE_TEMPLATE = f"Resources:\n  Role:\n    Type: AWS::IAM::Role\n    Properties: {{RoleName: {CUSTOM}}}\n"


@pytest.fixture
def http(aws_over_http):
    s3 = aws_over_http.sandbox.client("s3")
    s3.create_bucket(Bucket="documents")
    aws_over_http.put = lambda body, key="base line.yml", **more: s3.put_object(
        Bucket="documents", Key=key, Body=body, **more
    )
    return aws_over_http


@pytest.mark.parametrize(
    "url", [URL, "https://s3.amazonaws.com/documents/base%20line.yml", "s3://documents/base line.yml"]
)
def test_the_content_of_a_template_url_is_compared(http, url):
    http.put(OLD)
    self_managed(http, A, template_body=None, template_url=url)
    http.put(NEW)
    result = http.converges(http.stack_set, name=NAME, template_url=url)
    assert "TemplateURL" in sent(result, "UpdateStackSet")
    assert (result["plan"]["changes"], instance(http, A)["template"]) == (["template_url"], NEW)
    assert "+  Renamed:" in diff_text(result)


def test_a_template_in_an_ssm_document(http):
    body = {"Resources": {"Topic": {"Type": "AWS::SNS::Topic"}}}
    content = json.dumps({"schemaVersion": "1.0", "templateBody": body})
    # moto lacks the type CloudFormation, and the type does not change how a document is read.
    http.sandbox.client("ssm").create_document(Name="baseline", DocumentType="Automation", Content=content)
    url = f"ssm-doc://arn:aws:ssm:{R1}:{MANAGEMENT}:document/baseline"
    assert sent(http.converges(http.stack_set, name=NAME, template_url=url), "CreateStackSet")["TemplateURL"] == url
    assert json.loads(live(http)["template"]) == body


def test_an_unreadable_url_creates_a_set_and_is_an_error_on_an_existing_one_unless_forced(http):
    http.put(OLD)
    http.world.inject("denied", "s3:GetObject", times=None)
    assert ok(http.stack_set(name=NAME, template_url=URL))["changed"]
    http.put(NEW)
    assert not lacking(http.refuses(http.stack_set, name=NAME, template_url=URL), "template_url", "force_update")
    assert ok(http.stack_set(name=NAME, template_url=URL, force_update=True))["changed"]
    assert live(http)["template"] == NEW


def test_a_vendors_public_template_is_read_unsigned(http):
    http.put(OLD, ACL="public-read")
    self_managed(http)
    http.world.inject("denied", "s3:GetObject")
    http.is_idle(http.stack_set, name=NAME, template_url=URL)
    assert [call["error"] for call in http.world.calls(action="GetObject")] == ["AccessDenied", None]


def test_a_missing_object_is_named_without_the_signature_of_its_url(http):
    result = failed(http.stack_set(name=NAME, template_url=f"{URL}?X-Amz-Signature={SECRET}"))
    assert "base%20line.yml" in result["msg"]
    assert SECRET not in json.dumps(result)
    assert live(http) is None


def test_a_template_past_1_mb_behind_a_url_is_refused(http):
    http.put(large_template(2**20 + 1))
    assert not lacking(failed(http.stack_set(name=NAME, template_url=URL))["msg"], "template_url", "1 MB")


def test_template_bucket_takes_large_templates_only_named_by_their_content(http):
    options = {"name": NAME, "template_bucket": "documents"}
    assert written(http.converges(http.stack_set, **options, template_body=OLD)) == ["CreateStackSet"]
    result = http.converges(http.stack_set, **options, template_body=LARGE)
    assert hashlib.sha256(LARGE.encode()).hexdigest() in sent(result, "PutObject")["Key"]
    assert live(http)["template"] == LARGE


def test_a_large_template_is_checked_without_an_upload(http):
    message = http.refuses(
        http.stack_set, name=NAME, template_body=LARGE, template_bucket="documents", parameters={"Q": 1}
    )
    assert not lacking(message, "parameters", "Q")


def test_a_missing_bucket_is_a_warning_in_check_mode_and_an_error_for_real(http):
    options = {"name": NAME, "template_body": LARGE, "template_bucket": "missing"}
    assert warned(ok(http.stack_set(**options, check_mode=True)), "template_bucket", "missing")
    assert not lacking(failed(http.stack_set(**options))["msg"], "template_bucket", "missing")


@pytest.mark.parametrize(("account_filter", "accounts"), [("INTERSECTION", [A, C]), ("DIFFERENCE", [B])])
def test_accounts_url_is_read_so_that_the_plan_names_its_accounts(http, account_filter, accounts):
    http.put(f"\ufeff{A},\r\n{C}\r\n\r\n".encode(), "accounts.csv")
    service_managed(http)
    targets = in_units(X, Y, accounts_url="s3://documents/accounts.csv", account_filter_type=account_filter)
    assert http.converges(http.instances, name=NAME, **targets)["plan"]["to_create"] == {R1: accounts}
    assert places(http) == grid(accounts)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("\n", "accounts_url"), ("5.55556E+11\n", "5.55556E+11"), ("12345670123", "12345670123"), (None, "NoSuchKey")],
)
def test_an_empty_garbled_or_missing_accounts_file_removes_nothing(http, content, cause):
    if content:
        http.put(content, "accounts.csv")
    service_managed(http, X)
    targets = in_units(X, accounts_url="s3://documents/accounts.csv", account_filter_type="INTERSECTION")
    assert not lacking(failed(http.instances(name=NAME, state="absent", **targets))["msg"], "accounts_url", cause)
    assert http.world.writes() == []


def with_custom_role(**more):
    return {
        "name": NAME,
        "template_body": OLD,
        "permission_model": "SERVICE_MANAGED",
        "stack_instances": [in_units(X)],
        "capabilities": "CAPABILITY_NAMED_IAM CAPABILITY_AUTO_EXPAND",
        "execution_role_name": CUSTOM,
        "execution_role_template_body": ROLE_TEMPLATE,
        **more,
    }


def test_a_custom_execution_role_lets_a_service_managed_set_run_transforms(aws):
    body = f"Transform: AWS::LanguageExtensions\n{OLD}"
    result = aws.converges(aws.stack_set, **with_custom_role(template_body=body, output_bucket="outputs"))
    assert not warned(result, "ransform")
    assert [live(aws)[key] for key in ("execution_role_name", "execution_role_template", "output_bucket")] == [
        CUSTOM,
        ROLE_TEMPLATE,
        "outputs",
    ]
    assert by_account(aws, "template") == {A: body, B: body}


@pytest.mark.parametrize(
    ("change", "key", "value"),
    [
        (
            {"execution_role_template_body": ROLE_TEMPLATE + "Description: New\n"},
            "execution_role_template",
            ROLE_TEMPLATE + "Description: New\n",
        ),
        ({"output_bucket": "other"}, "output_bucket", "other"),
    ],
    ids=["role template", "output_bucket"],
)
def test_a_change_to_the_custom_role_is_detected(aws, change, key, value):
    service_managed(aws, **with_custom_role(output_bucket="outputs"))
    aws.converges(aws.stack_set, **with_custom_role(**change))
    assert live(aws)[key] == value


def test_a_custom_role_stays_when_omitted_and_goes_when_asked(aws):
    service_managed(aws, X)
    aws.converges(aws.stack_set, **with_custom_role())
    aws.converges(aws.stack_set, name=NAME, tags={"a": "b"}, managed_execution=True)
    aws.is_idle(aws.stack_set, **with_custom_role())
    assert live(aws)["execution_role_name"] == CUSTOM
    aws.converges(aws.stack_set, name=NAME, use_admin_execution_role=True)
    assert live(aws)["execution_role_template"] is None


def test_an_output_bucket_that_cannot_arrive_does_not_pass_in_silence(aws):
    service_managed(aws, X)
    result = ok(aws.stack_set(name=NAME, output_bucket="outputs"))
    assert live(aws)["output_bucket"] == "outputs" or warned(result, "output_bucket")


def test_a_url_that_changes_while_an_approved_task_waits_is_not_deployed(aws_over_http, monkeypatch):
    aws = aws_over_http
    s3 = aws.sandbox.client("s3")
    s3.create_bucket(Bucket="moving")
    s3.put_object(Bucket="moving", Key="t.yml", Body=NEW)
    self_managed(aws, A)
    task = {"name": NAME, "template_url": "s3://moving/t.yml"}
    approved = ok(aws.stack_set(**task, check_mode=True))["plan"]["checksum"]
    aws.world.start_foreign_operation(NAME, 60, "DETECT_DRIFT")
    after(aws, monkeypatch, 1, lambda: s3.put_object(Bucket="moving", Key="t.yml", Body=template("Edited")))
    assert "template_url gives another template" in failed(aws.stack_set(**task, expected_plan=approved))["msg"]
    assert live(aws)["template"] == OLD
