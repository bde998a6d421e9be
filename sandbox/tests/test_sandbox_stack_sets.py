"""Stack sets, their definitions and their templates."""

from pathlib import Path

import pytest
from stacksets_sandbox import AwsError

MANAGEMENT, AUDIT, A, B = "111111111111", "222222222222", "555555555555", "666666666666"
RESOURCES = "Resources: {R: {Type: AWS::SNS::Topic}}\n"
PUBLIC_TEMPLATES = Path(__file__).parents[3] / "shared" / "templates"


def test_describe_fills_in_defaults_and_masks_secrets(aws):
    aws.create(Parameters=aws.values(Secret="hunter2"))
    described = aws.describe()
    values = {each["ParameterKey"]: each["ParameterValue"] for each in described["Parameters"]}
    assert values == {"Size": "small", "Secret": "****", "Image": "/image"}
    assert described["ExecutionRoleName"] == "AWSCloudFormationStackSetExecutionRole"
    assert described["ManagedExecution"] == {"Active": False}
    assert aws.world.snapshot("demo")["parameters"]["Secret"] == "hunter2"


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"StackSetName": "1x"}, "1 validation error detected: Value '1x' at 'stackSetName' failed to satisfy"),
        (
            {"Capabilities": ["ALL"]},
            "at 'capabilities.1.member' failed to satisfy constraint: Member must satisfy enum",
        ),
        ({"TemplateBody": None}, "Exactly one of TemplateBody or TemplateUrl"),
        ({"TemplateBody": RESOURCES + "#" + "é" * 25_600}, "less than or equal to 51200"),
        ({"TemplateBody": RESOURCES + "Parameters: {P: {Type: String}}"}, "Parameters: [P] must have values"),
        ({"Parameters": [{"ParameterKey": "No", "ParameterValue": "x"}]}, "[No] do not exist in the template"),
        ({"TemplateBody": "Resources: {R: {Type: AWS::IAM::Role, Properties: {RoleName: r}}}"}, "CAPABILITY_NAMED_IAM"),
        ({"TemplateBody": RESOURCES + "Transform: AWS::Serverless-2016-10-31"}, "CAPABILITY_AUTO_EXPAND"),
        ({"TemplateBody": RESOURCES + "Metadata: {a: &a [x], b: [*a, *a]}"}, "aliases are not allowed"),
        ({"TemplateBody": "[" * 200 + "]" * 200}, "nested more than"),
        ({"TemplateBody": '{"Resources": '}, "JSON not well-formed"),
        ({"TemplateBody": "words"}, "unsupported structure"),
        ({"TemplateBody": "Resources: {R: {}}"}, "must contain a Type member"),
        ({"TemplateBody": None, "TemplateURL": "https://example.invalid/t.yml"}, "must be a supported URL"),
        ({"PermissionModel": "SERVICE_MANAGED"}, "AutoDeployment is required"),
        ({"PermissionModel": "SERVICE_MANAGED", "caller": A}, "You must be the management account"),
        ({"CallAs": "DELEGATED_ADMIN"}, "Account used is not a delegated administrator"),
        (
            {
                "PermissionModel": "SERVICE_MANAGED",
                "AutoDeployment": {"Enabled": False, "RetainStacksOnAccountRemoval": False},
            },
            "only be specified when AutoDeployment is enabled",
        ),
    ],
)
def test_create_is_refused(aws, params, message):
    assert message in aws.refusal("CreateStackSet", **{"TemplateBody": aws.template, **params})
    assert aws.world.snapshot("demo") is None


def test_create_repeats_only_under_its_token(aws):
    assert aws.create(ClientRequestToken="t") == aws.create(ClientRequestToken="t")
    assert "NameAlreadyExists" in aws.refusal("CreateStackSet", TemplateBody=aws.template)
    aws.run("UpdateStackSet", UsePreviousTemplate=True)
    assert "CreatedButModified" in aws.refusal("CreateStackSet", TemplateBody=aws.template, ClientRequestToken="t")


def test_a_deleted_set_is_found_by_id_only(aws):
    stack_set_id = aws.create()
    aws.deploy(A)
    assert "StackSet is not empty" in aws.refusal("DeleteStackSet")
    aws.delete(A)
    assert aws.call("DeleteStackSet") == aws.call("DeleteStackSet") == {}
    assert "StackSet demo not found" in aws.refusal("DescribeStackSet")
    assert aws.describe(StackSetName=stack_set_id)["Status"] == "DELETED"
    assert aws.create() != stack_set_id
    assert len(aws.call("ListStackSets", StackSetName=None)["Summaries"]) == 2
    assert len(aws.call("ListStackSets", StackSetName=None, Status="ACTIVE")["Summaries"]) == 1


def test_a_delegated_administrators_set_lives_in_the_management_account(aws):
    aws.create_service_managed(caller=AUDIT, CallAs="DELEGATED_ADMIN")
    assert f":{MANAGEMENT}:stackset/demo:" in aws.describe()["StackSetARN"]
    assert "not found" in aws.refusal("DescribeStackSet", caller=AUDIT)
    aws.world.inject("denied", times=None)
    assert aws.describe(caller=AUDIT, CallAs="DELEGATED_ADMIN")["PermissionModel"] == "SERVICE_MANAGED"
    aws.world.inject("denied", "ListDelegatedAdministrators", times=None)
    assert "not a delegated administrator" in aws.refusal("DescribeStackSet", caller=AUDIT, CallAs="DELEGATED_ADMIN")


def test_an_omitted_parameter_returns_to_its_default(aws):
    aws.create(Parameters=aws.values(Size="large", Secret="s"), Tags=[{"Key": "k", "Value": "v"}])
    aws.run(
        "UpdateStackSet", UsePreviousTemplate=True, Parameters=[{"ParameterKey": "Secret", "UsePreviousValue": True}]
    )
    truth = aws.world.snapshot("demo")
    assert (truth["parameters"]["Size"], truth["parameters"]["Secret"], truth["tags"]) == ("small", "s", {"k": "v"})


def test_a_canary_leaves_the_rest_pending_and_the_next_wave_leaves_the_canary(aws):
    aws.create()
    aws.deploy(A, B)
    aws.run("UpdateStackSet", TemplateBody=aws.template + "# 2", **aws.where(A))
    assert aws.truth("detailed_status") == ["SUCCEEDED", "PENDING"]
    assert aws.truth("template") == [aws.template + "# 2", aws.template]
    aws.run("UpdateStackSet", UsePreviousTemplate=True, **aws.where(B))
    assert (aws.truth("status"), aws.truth("deployments")) == (["CURRENT", "CURRENT"], [2, 2])


def test_managed_execution_changes_only_in_a_call_of_its_own(aws):
    aws.create()
    aws.deploy(A)
    assert "InvalidOperation" in aws.refusal(
        "UpdateStackSet", TemplateBody=aws.template, ManagedExecution={"Active": True}
    )
    aws.run("UpdateStackSet", UsePreviousTemplate=True, ManagedExecution={"Active": True})
    assert (aws.describe()["ManagedExecution"], aws.truth("deployments")) == ({"Active": True}, [1])


def test_a_custom_administration_role_must_be_resent(aws):
    aws.create(AdministrationRoleARN=f"arn:aws:iam::{MANAGEMENT}:role/custom")
    assert "AdministrationRoleARN must be specified" in aws.refusal("UpdateStackSet", UsePreviousTemplate=True)


def test_a_macro_in_a_service_managed_set_needs_a_custom_execution_role(aws):
    capabilities = ["CAPABILITY_AUTO_EXPAND", "CAPABILITY_NAMED_IAM"]
    aws.create_service_managed(TemplateBody=RESOURCES + "Transform: M", Capabilities=capabilities)
    assert "custom execution role" in aws.deploy("ou-ab12-33333333")["StatusReason"]
    role = {"ExecutionRoleTemplateBody": RESOURCES, "ExecutionRoleName": "stacksets-exec-custom-a"}
    operation = aws.run("UpdateStackSet", UsePreviousTemplate=True, StackSetOutputBucket="out", **role)
    assert operation["StatusDetails"]["Stages"]["RoleProvisioning"]["Status"] == "SUCCEEDED"
    assert aws.truth("status") == ["CURRENT", "CURRENT"]
    assert aws.describe()["StackSetOutputBucketPath"].startswith("s3://out/")


def test_the_summary_keeps_scalars_as_written(aws):
    body = RESOURCES + "Parameters: {V: {Type: String, Default: 1.10, AllowedValues: [Yes, 1.10], NoEcho: true}}"
    (declared,) = aws.call("GetTemplateSummary", StackSetName=None, TemplateBody=body)["Parameters"]
    assert (declared["DefaultValue"], declared["NoEcho"]) == ("1.10", True)
    assert declared["ParameterConstraints"] == {"AllowedValues": ["Yes", "1.10"]}


def test_outputs_are_for_the_stacks_own_account(aws):
    body = """
Parameters: {P: {Type: String, Default: p}}
Conditions: {Never: !Equals [!Ref P, other]}
Resources: {R: {Type: AWS::SNS::Topic}}
Outputs:
  Text: {Value: !Join [":", [!Ref P, !Sub "${AWS::AccountId}-${!x}", !If [Never, a, b]]]}
  Arn: {Value: !GetAtt R.TopicArn}
  Hidden: {Condition: Never, Value: x}
"""
    aws.create(TemplateBody=body)
    aws.deploy(A)
    request = {"StackSetName": None, "StackName": aws.instance(A)["StackId"]}
    text, arn = (each["OutputValue"] for each in aws.call("DescribeStacks", A, **request)["Stacks"][0]["Outputs"])
    assert text == f"p:{A}-${{x}}:b"
    assert arn.startswith(f"arn:aws:sns:us-east-1:{A}:r-")
    with pytest.raises(AwsError, match="does not exist"):
        aws.call("DescribeStacks", B, **request)


@pytest.mark.skipif(not PUBLIC_TEMPLATES.is_dir(), reason="the public templates are not beside this checkout")
def test_public_templates_are_created_and_read_back(stacksets_sandbox):
    cloudformation, s3 = stacksets_sandbox.client("cloudformation"), stacksets_sandbox.client("s3")
    s3.create_bucket(Bucket="templates")
    paths = [path for path in PUBLIC_TEMPLATES.glob("*/*") if path.suffix in (".json", ".yaml", ".yml", ".template")]
    assert paths
    for number, path in enumerate(paths):
        s3.put_object(Bucket="templates", Key=str(number), Body=path.read_bytes())
        url = f"https://templates.s3.amazonaws.com/{number}"
        summary = cloudformation.get_template_summary(TemplateURL=url)
        required = [each["ParameterKey"] for each in summary["Parameters"] if "DefaultValue" not in each]
        cloudformation.create_stack_set(
            StackSetName=f"t{number}",
            TemplateURL=url,
            Capabilities=summary.get("Capabilities", []),
            Parameters=[{"ParameterKey": key, "ParameterValue": "x"} for key in required],
        )
        described = cloudformation.describe_stack_set(StackSetName=f"t{number}")["StackSet"]
        assert described["TemplateBody"] == path.read_bytes().decode(), path
