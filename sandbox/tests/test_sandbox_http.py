"""Real clients against the server, moto behind it, and the command."""

import http.client
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import boto3
import pytest
from botocore.exceptions import ClientError
from stacksets_sandbox import CAUSES, FAULTS, SWITCHES, Sandbox, default_organization
from stacksets_sandbox.controls_calls import CONTROLS

MANAGEMENT, A, B = "111111111111", "555555555555", "666666666666"
TEMPLATE = "Resources: {Topic: {Type: AWS::SNS::Topic}}\r\n# <日本語> & more\r\n"
COMMAND = [sys.executable, "-m", "stacksets_sandbox"]


def post(url, control, **arguments):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    try:
        connection.request("POST", f"/_sandbox/{control}", json.dumps(arguments))
        response = connection.getresponse()
        return response.status, json.load(response)
    finally:
        connection.close()


def deploy(sandbox, *accounts):
    client = sandbox.client("cloudformation")
    client.create_stack_instances(StackSetName="demo", Accounts=list(accounts), Regions=["us-east-1"])
    sandbox.world.settle()
    return sandbox.world.snapshot("demo")["instances"]


@pytest.fixture
def sandbox(stacksets_sandbox):
    stacksets_sandbox.world.configure(operation_seconds=0)
    return stacksets_sandbox


def test_plain_boto3_finds_the_fixture_and_text_survives(sandbox):
    client = boto3.client("cloudformation")
    assert client.meta.endpoint_url == sandbox.url
    client.create_stack_set(StackSetName="demo", TemplateBody=TEMPLATE, Tags=[{"Key": "k", "Value": "v"}])
    client.update_stack_set(StackSetName="demo", UsePreviousTemplate=True, Tags=[])
    described = client.describe_stack_set(StackSetName="demo")["StackSet"]
    assert (described["TemplateBody"], described["Tags"]) == (TEMPLATE, [])
    with pytest.raises(client.exceptions.StackSetNotFoundException) as caught:
        client.describe_stack_set(StackSetName="other")
    assert caught.value.response["ResponseMetadata"]["HTTPStatusCode"] == 404


def test_botocores_retry_of_a_lost_response_is_one_operation(sandbox):
    sandbox.client("cloudformation").create_stack_set(StackSetName="demo", TemplateBody=TEMPLATE)
    assert post(sandbox.url, "inject", kind="lost_response") == (200, None)
    deploy(sandbox, A)
    assert [call["error"] for call in post(sandbox.url, "writes")[1]] == [None, "ConnectionLost", None]
    assert len(post(sandbox.url, "snapshot", stack_set="demo")[1]["operations"]) == 1


def test_a_paginator_gets_through_empty_pages(sandbox):
    sandbox.world.inject("empty_page", times=2, skip=1)
    pages = sandbox.client("organizations").get_paginator("list_accounts").paginate(PaginationConfig={"PageSize": 5})
    assert [len(page["Accounts"]) for page in pages] == [5, 0, 0, 4]


def test_bad_controls_are_answered_in_json(sandbox):
    assert post(sandbox.url, "call")[0] == 404
    status, answer = post(sandbox.url, "fail_account", acount=A)
    assert (status, "it takes account, reason" in answer["error"]) == (400, True)


def test_moto_works_in_the_callers_account_and_is_logged_and_reset(sandbox):
    s3 = sandbox.client("s3", A)
    s3.create_bucket(Bucket="files")
    assert sandbox.client("s3", B).list_buckets()["Buckets"] == []
    with pytest.raises(ClientError):
        s3.get_object(Bucket="files", Key="none")
    assert [(call["action"], call["account"], call["write"], call["error"]) for call in sandbox.world.calls()] == [
        ("CreateBucket", A, True, None),
        ("ListBuckets", B, False, None),
        ("GetObject", A, False, "NoSuchKey"),
    ]
    sandbox.reset()
    assert s3.list_buckets()["Buckets"] == []


def test_urls_are_read_from_moto(sandbox):
    client, s3 = sandbox.client("cloudformation"), sandbox.client("s3")
    body = "Resources: {Topic: {Type: AWS::SNS::Topic}}"
    content = json.dumps({"schemaVersion": "1.0", "templateBody": body})
    sandbox.client("ssm").create_document(Name="doc", Content=content, DocumentType="Automation")
    client.create_stack_set(
        StackSetName="demo", TemplateURL=f"ssm-doc://arn:aws:ssm:us-east-1:{MANAGEMENT}:document/doc"
    )
    s3.create_bucket(Bucket="files")
    s3.put_object(Bucket="files", Key="accounts.csv", Body=f"{A},\n{B}\n".encode())
    targets = {"AccountsUrl": "s3://files/accounts.csv"}
    client.create_stack_instances(StackSetName="demo", DeploymentTargets=targets, Regions=["us-east-1"])
    instances = sandbox.world.snapshot("demo")["instances"]
    assert [(each["account"], each["template"]) for each in instances] == [(A, body), (B, body)]
    with pytest.raises(ClientError, match="key does not exist"):
        client.get_template_summary(TemplateURL=f"{sandbox.url}/files/none")


def test_a_plain_stack_is_imported(sandbox):
    body = json.dumps({"Resources": {"Handle": {"Type": "AWS::SNS::Topic", "Properties": {"TopicName": "t"}}}})
    stack_id = sandbox.client("cloudformation", A).create_stack(StackName="plain", TemplateBody=body)["StackId"]
    client = sandbox.client("cloudformation")
    client.create_stack_set(StackSetName="demo", StackId=stack_id)
    client.import_stacks_to_stack_set(StackSetName="demo", StackIds=[stack_id])
    (instance,) = client.list_stack_instances(StackSetName="demo")["Summaries"]
    assert (instance["Account"], instance["StackId"], instance["Status"]) == (A, stack_id, "CURRENT")


def test_a_bare_organization_needs_both_roles(sandbox):
    def create_role(account, name, principal):
        statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal}
        policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        sandbox.client("iam", account).create_role(RoleName=name, AssumeRolePolicyDocument=policy)

    sandbox.reset({**default_organization(), "require_roles": True})
    sandbox.world.configure(operation_seconds=0)
    sandbox.client("cloudformation").create_stack_set(StackSetName="demo", TemplateBody=TEMPLATE)
    assert deploy(sandbox, A)[0]["status_reason"].endswith("trust relationship to CloudFormation service.")
    create_role(MANAGEMENT, "AWSCloudFormationStackSetAdministrationRole", {"Service": "cloudformation.amazonaws.com"})
    create_role(A, "AWSCloudFormationStackSetExecutionRole", {"AWS": f"arn:aws:iam::{MANAGEMENT}:root"})
    create_role(B, "AWSCloudFormationStackSetExecutionRole", {"AWS": f"arn:aws:iam::{A}:root"})
    trusting, distrusting = deploy(sandbox, A, B)
    assert trusting["status"] == "CURRENT"
    assert distrusting["status_reason"].startswith(f"Account {B} should have")
    with pytest.raises(ClientError, match="AccessDenied"):
        sandbox.client("sts").assume_role(RoleArn=f"arn:aws:iam::{A}:role/none", RoleSessionName="test")


def test_a_stopped_sandbox_refuses_connections():
    with Sandbox() as sandbox:
        url = sandbox.url
        assert post(url, "calls") == (200, [])
    with pytest.raises(ConnectionError):
        post(url, "calls")


def test_run_replaces_the_aws_environment_and_passes_the_exit_code_on():
    script = "import json, os, sys; print(json.dumps(dict(os.environ))); sys.exit(7)"
    dirty = {**os.environ, "AWS_PROFILE": "dummy", "AWS_ENDPOINT_URL_S3": "dummy", "AWS_ACCESS_KEY_ID": "dummy"}
    done = subprocess.run(
        [*COMMAND, "run", "--", sys.executable, "-c", script], env=dirty, capture_output=True, check=False
    )
    seen = json.loads(done.stdout)
    assert done.returncode == 7
    assert [name for name in seen if name.startswith("AWS_") and seen[name] == "dummy"] == []
    assert seen["AWS_ENDPOINT_URL"].startswith("http://127.0.0.1:")


def test_serve_prints_exports_that_work():
    with subprocess.Popen([*COMMAND, "serve", "--latency", "0.01"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = next(line.strip().partition("=")[2] for line in server.stdout if "AWS_ENDPOINT_URL=" in line)
            assert post(url, "configure")[1]["latency"] == 0.01
        finally:
            server.terminate()
    assert server.returncode == 0


def test_the_command_explains_a_missing_file(tmp_path):
    arguments = ["serve", "--organization", str(tmp_path / "none.yml")]
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot read the organization file" in done.stderr


def test_the_manual_names_everything_and_its_examples_run(tmp_path, sandbox):
    manual = (Path(__file__).parents[1] / "README.md").read_text()
    assert [name for name in (*SWITCHES, *FAULTS, *CAUSES, *CONTROLS) if f"`{name}" not in manual] == []
    namespace = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, namespace)
    namespace["test_a_failed_account_is_reported"](sandbox)
    path = tmp_path / "organization.yml"
    path.write_text(re.search(r"```yaml\n(version: 1.*?)```", manual, re.DOTALL)[1])
    sandbox.reset(path)
    assert len(sandbox.client("organizations").list_accounts()["Accounts"]) == 4


def test_alarms_are_served_as_json_and_by_query_and_hide_what_aws_hides():
    with Sandbox() as running:
        watch = running.client("cloudwatch")
        watch.put_composite_alarm(AlarmName="all", AlarmRule="TRUE")
        watch.set_alarm_state(AlarmName="all", StateValue="ALARM", StateReason="Test")
        running.world.set_alarm("one")
        plain = watch.describe_alarms(AlarmNames=["all", "one", "missing"])
        assert ([alarm["AlarmName"] for alarm in plain["MetricAlarms"]], plain["CompositeAlarms"]) == (["one"], [])
        (composite,) = watch.describe_alarms(AlarmTypes=["CompositeAlarm"])["CompositeAlarms"]
        assert composite["StateValue"] == "ALARM"
        assert running.client("cloudwatch", region="eu-west-1").describe_alarms()["MetricAlarms"] == []
        signed = {"Authorization": "Credential=key/20270101/us-east-1/monitoring/aws4_request"}
        connection = http.client.HTTPConnection(running.url.removeprefix("http://"))
        connection.request("POST", "/", "Action=DescribeAlarms&AlarmNames.member.1=one", signed)
        assert b"<StateValue>OK</StateValue>" in connection.getresponse().read()
        connection.close()
