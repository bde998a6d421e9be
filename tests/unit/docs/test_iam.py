"""Each policy in docs/iam.md allows exactly the calls that its job makes."""

import json
import re
from fnmatch import fnmatchcase

import pytest
import yaml
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.access import ACCESS, ensure_access
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.options import ROLES
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.run import ensure_roles
from ansible_collections.stacksets.aws.plugins.module_utils._features.drift.run import (
    DRIFT,
    detect_drift,
    wanted_detection,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.info.run import INFO, describe_sets, read_query
from ansible_collections.stacksets.aws.plugins.module_utils._features.operation.run import (
    OPERATION,
    end_operations,
    read_operation_request,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.options import IMPORT, wanted_import
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.run import import_stacks
from stacksets_sandbox import default_organization
from support.exports import export
from support.moves import SERVICE, Mover
from support.organization import AUDIT, DEV_APP, EMPTY, LOG_ARCHIVE, MANAGEMENT, PROD_DATA, PROD_WEB, WORKLOADS
from support.playbooks import ROOT
from support.previews import resource, stack
from support.pull_requests import deployed_organization, four_changes, twelve_sets
from support.reading_plugins import inventory, stack_output
from support.repairs import ROLE, detect, get_stuck, repairer
from support.reports import report
from support.scenes import ALL_AT_ONCE, before_call, in_accounts, large_template, ok, warned

TEMPLATE = (ROOT / "examples" / "files" / "baseline.yml").read_text()
REGIONS = ["us-east-1"]
GROUP = {
    "deployment_targets": {"organizational_unit_ids": [WORKLOADS, EMPTY]},
    "regions": REGIONS,
    "parameter_overrides": {"RetentionDays": 7},
}
NO_CALLS = {"cloudformation:TagResource", "cloudformation:UntagResource"}
BEHIND_CALL_AS = {"organizations:ListDelegatedAdministrators"}
PERMISSION_FOR = {"s3:HeadBucket": "s3:ListBucket"}
STATEMENTS = {
    name: json.loads((ROOT / "docs" / path).read_text())["Statement"]
    for name, path in re.findall(r"\[([^]]+)\]\((iam/[^)]+)\)", (ROOT / "docs" / "iam.md").read_text())
}
CONFINED = STATEMENTS.pop("Confined to some sets")
POLICIES = {
    heading: {action for statement in (found if isinstance(found, list) else [found]) for action in statement["Action"]}
    for heading, found in STATEMENTS.items()
}


def run(aws, spec, read, work, **arguments):
    return ok(aws.run(spec, lambda options, connect: work(connect(), read(options)), arguments))


def plan(aws, tmp_path):
    ok(aws.stack_set(name="base", template_body=TEMPLATE, stack_instances=[GROUP], check_mode=True))
    ok(aws.stack_set(name="base", parameters={"Encrypt": True}, check_mode=True))
    aws.world.start_foreign_operation("base", 5, "DELETE", organizational_unit_ids=[WORKLOADS], regions=REGIONS)
    run(aws, OPERATION, read_operation_request, end_operations, name="base", operation_ids="all")
    ok(aws.instances(name="base", **GROUP, check_mode=True))
    everything = ["template", "stack_instances", "operations", "targets", "parameter_overrides", "account_names"]
    run(aws, INFO, read_query, describe_sets, include=everything)
    ok(report(aws, tmp_path / "report.md"))
    urls = (f"https://templates.s3.amazonaws.com/child.yml{pin}" for pin in ("", "?versionId=1"))
    nested = stack(**{f"Child{n}": resource("CloudFormation::Stack", TemplateURL=url) for n, url in enumerate(urls)})
    ok(aws.stack_set(name="nested", template_body=nested, stack_instances=[in_accounts(DEV_APP)], check_mode=True))


def organization(aws, tmp_path):
    targets = {"organizational_unit_ids": ["/Workloads/Prod"], "account_tags": {"env": "prod"}}
    ok(aws.instances(name="base", **GROUP, check_mode=True))
    ok(aws.instances(name="base", accounts=PROD_WEB, regions=REGIONS, check_mode=True))
    for paths in (True, False):
        aws.world.set_switch("account_paths", paths)
        ok(aws.instances(name="base", deployment_targets=targets, regions=REGIONS, check_mode=True))


def export_all(aws, tmp_path):
    aws.world.start_foreign_operation("base", 5, "DELETE", organizational_unit_ids=[WORKLOADS], regions=REGIONS)
    ok(export(aws, tmp_path, check_mode=True))
    ok(export(aws, tmp_path))


def regions(aws, tmp_path):
    ok(aws.instances(name="base", **{**GROUP, "regions": "enabled"}, check_mode=True))


def deploy(aws, tmp_path):
    ok(aws.stack_set(name="new", template_body=TEMPLATE, stack_instances=[{"accounts": DEV_APP, "regions": REGIONS}]))
    ok(aws.stack_set(name="base", tags={"team": "a"}, stack_instances=[{**GROUP, "parameter_overrides": {}}]))
    ok(aws.stack_set(name="base", managed_execution=True))
    with pytest.MonkeyPatch.context() as patch:
        before_call(aws, patch, "UpdateStackSet", lambda: aws.world.start_foreign_operation("base", 60))
        assert "has stopped its own" in aws.stack_set(name="base", tags={"team": "b"})["msg"]


def remove(aws, tmp_path):
    ok(aws.stack_set(name="base", state="absent", purge_instances=True))


def stop(aws, tmp_path):
    aws.world.start_foreign_operation("base", 600)
    run(aws, OPERATION, read_operation_request, end_operations, name="base", operation_ids="all", state="stopped")


def drift(aws, tmp_path):
    aws.world.drift("base", PROD_WEB, REGIONS[0], "AuditLog", "/RetentionInDays", "7", "1")
    run(aws, DRIFT, wanted_detection, detect_drift, name="base")


def adopt(aws, tmp_path):
    ok(aws.instances(name="base", accounts=DEV_APP, regions=REGIONS, state="absent", retain_stacks=True))
    aws.world.clear_calls()
    run(aws, IMPORT, wanted_import, import_stacks, name="base", stack_ids=aws.world.retained_stacks()[0]["stack_id"])


def move(aws, tmp_path):
    mover = Mover(aws, tmp_path / "move.json")
    mover.set_up(new=SERVICE)
    ok(mover())


def outputs(aws, tmp_path):
    run(aws, INFO, read_query, describe_sets, name="base", include="outputs", outputs_role_name="Reader")


def alarms(aws, tmp_path):
    aws.world.set_alarm("errors")
    aws.world.set_alarm("errors", account=PROD_WEB)
    gated = {"waves": [{"percent": 20}], "wave_alarms": ["errors", {"name": "errors", "account": "prod-web"}]}
    aws.world.fail_account(DEV_APP, "execution_role", times=1)
    result = aws.stack_set(name="base", tags={"team": "a"}, **gated, rollback="previous", member_role_name="Reader")
    assert result["rolled_back"]
    # The way back reads the stacks that are behind.
    return POLICIES["Member accounts"] - {"sts:AssumeRole"}


def member_accounts(aws, tmp_path):
    aws.world.fail_account(DEV_APP, "validation")
    aws.world.fail_account(PROD_WEB, "cancelled")
    groups = [{**GROUP, "regions": [*REGIONS, "eu-west-1"]}]
    for tags in ({}, {"team": "a"}):
        result = aws.stack_set(
            name="base", stack_instances=groups, tags=tags, operation_preferences=ALL_AT_ONCE, **ROLE
        )
        assert all(failure["root_cause"] for failure in result["failures"])


def mend(aws, tmp_path):
    for resource_id, path in (("AuditLog", "/RetentionInDays"), ("AuditLog", "/ResourcePolicyDocument")):
        aws.world.drift("base", PROD_WEB, REGIONS[0], resource_id, path, None, "1")
    detect(aws, "base")
    get_stuck(aws, DEV_APP, name="base", times=1)
    aws.world.make_inoperable("base", PROD_DATA, REGIONS[0])
    aws.world.clear_calls()
    task = repairer(aws, tmp_path, "base")
    assert task(fix=["rollback", "inoperable", "drift"])["counts"] == {"repaired": 2, "refused": 1}
    ok(task(fix="drift", allow_destroy="AuditLog"))


def accounts(aws, tmp_path):
    for paths in (True, False):
        aws.world.set_switch("account_paths", paths)
        ok(inventory(aws))


def lookup(aws, tmp_path):
    ok(stack_output(aws, "AuditLogName", stack_set="base", account="prod-web", outputs_role_name="Reader"))


def documents(aws, tmp_path):
    s3, ssm = aws.sandbox.client("s3"), aws.sandbox.client("ssm")
    s3.create_bucket(Bucket="templates")
    s3.put_bucket_versioning(Bucket="templates", VersioningConfiguration={"Status": "Enabled"})
    version = s3.put_object(Bucket="templates", Key="base.yml", Body=TEMPLATE)["VersionId"]
    document = json.dumps({"schemaVersion": "1.0", "templateBody": TEMPLATE})
    ssm.create_document(Name="base", Content=document, DocumentType="Automation")
    aws.world.clear_calls()
    url = "https://templates.s3.amazonaws.com/base.yml"
    for source in (url, f"{url}?versionId={version}", f"ssm-doc://arn:aws:ssm:us-east-1:{MANAGEMENT}:document/base"):
        ok(aws.stack_set(name="base", template_url=source, check_mode=True))
    ok(aws.stack_set(name="large", template_body=large_template(60_000), template_bucket="templates"))


def trusted_access(aws, tmp_path):
    aws.sandbox.reset({**default_organization(), "trusted_access": False, "delegated_administrators": []})
    ok(aws.run(ACCESS, ensure_access, {"delegated_administrators": [AUDIT], "account_management": True}))
    ok(
        aws.run(
            ACCESS, ensure_access, {"delegated_administrators": LOG_ARCHIVE, "purge_delegated_administrators": True}
        )
    )


def roles(aws, tmp_path):
    iam = aws.sandbox.client("iam", PROD_WEB)
    trust = {"Effect": "Allow", "Principal": {"AWS": MANAGEMENT}, "Action": "sts:AssumeRole"}
    name, topics = "AWSCloudFormationStackSetExecutionRole", "arn:aws:iam::aws:policy/AmazonSNSFullAccess"
    iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps({"Version": "2012-10-17", "Statement": [trust]}))
    iam.attach_role_policy(RoleName=name, PolicyArn=topics)
    aws.world.clear_calls()
    ok(aws.run(ROLES, ensure_roles, {"accounts": PROD_WEB, "extend_foreign_roles": True}))
    first = {"execution_actions": "logs:*", "execution_policy_arns": topics}
    second = {"execution_actions": [], "execution_policy_arns": [], "regions": "af-south-1", "tags": {"team": "a"}}
    for arguments in (first, second):
        ok(aws.run(ROLES, ensure_roles, {"accounts": DEV_APP, **arguments}))


# Each job, with the policies that the page says it builds on.
READ = ("Plan", "Organization")
JOBS = {
    "Plan": (plan, ("Organization",)),
    "Organization": (organization, ("Plan",)),
    "Regions": (regions, READ),
    "Export": (export_all, ("Organization",)),
    "Deploy": (deploy, READ),
    "Remove": (remove, READ),
    "Stop": (stop, READ),
    "Drift": (drift, READ),
    "Import": (adopt, READ),
    "Move": (move, READ),
    "Outputs": (outputs, READ),
    "Member accounts": (member_accounts, (*READ, "Deploy")),
    "Repair": (mend, (*READ, "Member accounts", "Deploy", "Drift", "Move")),
    "Alarms": (alarms, (*READ, "Deploy")),
    "Inventory": (accounts, ()),
    "Lookup": (lookup, ("Outputs",)),
    "Documents": (documents, (*READ, "Deploy")),
    "Bootstrap, service-managed": (trusted_access, ("Organization",)),
    "Bootstrap, self-managed": (roles, ()),
}


def permission_for(call):
    action = f"{call['service']}:{call['action']}"
    if action == "s3:GetObject" and "VersionId" in call["params"]:
        return "s3:GetObjectVersion"
    return PERMISSION_FOR.get(action, action)


@pytest.mark.parametrize("heading", POLICIES)
def test_the_policy_is_what_the_job_calls(heading, aws_over_http, tmp_path):
    aws, (job, beside) = aws_over_http, JOBS[heading]
    ok(aws.stack_set(name="base", template_body=TEMPLATE, permission_model="SERVICE_MANAGED", stack_instances=[GROUP]))
    aws.world.clear_calls()
    optional = job(aws, tmp_path) or set()
    called = set(map(permission_for, aws.world.calls())) - {"sts:GetCallerIdentity"} - optional
    # Plan's reads are confined to the templates of nested stacks, so they do not serve another job.
    given = set().union(*(POLICIES[other] for other in beside)) - {"s3:GetObject", "s3:GetObjectVersion"}
    assert called - given == POLICIES[heading] - NO_CALLS - (BEHIND_CALL_AS if heading == "Export" else set())


def test_the_roles_that_bootstrap_deploys_have_exactly_these_policies():
    resources = yaml.safe_load((ROOT / "roles/bootstrap/files/member-roles.yml").read_text())["Resources"]
    reading = resources["Reading"]["Properties"]["PolicyDocument"]["Statement"]
    repairing, through_cloudformation = resources["Repairer"]["Properties"]["Policies"][0]["PolicyDocument"][
        "Statement"
    ]
    reads = set().union(*(POLICIES[job] for job in ("Member accounts", "Alarms", "Outputs"))) - {"sts:AssumeRole"}
    assert {action for statement in reading for action in statement["Action"]} == reads
    assert set(repairing["Action"]) == POLICIES["Repair"]
    assert "aws:CalledVia" in str(through_cloudformation["Condition"])
    assert "Policies" not in resources["Reader"]["Properties"]


def test_under_its_own_policy_the_export_warns_a_delegated_administrator_of_the_sets_that_it_leaves_out(aws, tmp_path):
    ok(aws.stack_set(name="base", template_body=TEMPLATE, permission_model="SERVICE_MANAGED"))
    aws.account = AUDIT
    ok(aws.stack_set(name="own", template_body=TEMPLATE))
    actions = {action for policy in POLICIES.values() for action in policy if not action.startswith("s3:")} - NO_CALLS
    aws.world.inject("denied", sorted(actions - POLICIES["Export"] - POLICIES["Organization"]), times=None)
    assert warned(ok(export(aws, tmp_path)), "delegated administrator", "base")


def test_every_job_has_a_policy():
    assert POLICIES.keys() == JOBS.keys()
    assert len(list(ROOT.glob("docs/iam/*"))) == len(JOBS) + 1


def test_the_confined_policy_is_complete_and_gives_each_action_the_resources_that_aws_checks():
    resources = {action: str(statement["Resource"]) for statement in CONFINED for action in statement["Action"]}
    joined = set().union(*(POLICIES[heading] for heading in (*READ, "Deploy", "Remove")))
    assert resources.keys() == joined | {"iam:PassRole", "organizations:ListDelegatedAdministrators"}
    for action in ("CreateStackSet", "ListStackSets", "GetTemplateSummary"):
        assert resources[f"cloudformation:{action}"] == "*"
    for action in ("CreateStackInstances", "UpdateStackInstances", "DeleteStackInstances", "UpdateStackSet"):
        for kind in ("stackset/team-", "stackset-target/team-", "type/resource/*"):
            assert kind in resources[f"cloudformation:{action}"]


def test_the_policy_for_documents_names_the_resource_of_each_call(aws_over_http, tmp_path):
    documents(aws_over_http, tmp_path)
    checked = set()
    for call in aws_over_http.world.calls():
        request = call["params"]
        if call["service"] == "s3":
            checked.add("/".join([f"arn:aws:s3:::{request['Bucket']}", *filter(None, [request.get("Key")])]))
        elif call["service"] == "ssm":
            checked.add(f"arn:aws:ssm:us-east-1:{MANAGEMENT}:document/{request['Name']}")
    allowed = [
        pattern.replace("BUCKET", "templates").replace("DOCUMENT", "base")
        for pattern in STATEMENTS["Documents"]["Resource"]
    ]
    matched = [next((pattern for pattern in allowed if fnmatchcase(arn, pattern)), None) for arn in checked]
    assert set(matched) == set(allowed)


def test_the_read_only_policies_cover_every_call_of_the_playbook_plan(tmp_path):
    pipeline = deployed_organization(tmp_path)
    ok(pipeline.plan(four_changes(twelve_sets()), resource_preview="exact"))
    called = set(map(permission_for, pipeline.aws.world.calls())) - {"sts:GetCallerIdentity"}
    assert {"cloudformation:DescribeType", "cloudformation:ListStackSets"} <= called
    assert called <= set.union(*(POLICIES[heading] for heading in READ))
