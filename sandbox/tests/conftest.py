"""A short way to drive an in-process World on a manual clock."""

import pytest
from stacksets_sandbox import AwsError, ManualClock, World

TEMPLATE = """\
Description: A topic
Parameters:
  Size: {Type: String, Default: small, AllowedValues: [small, medium, large]}
  Secret: {Type: String, NoEcho: true, Default: ""}
  Image: {Type: "AWS::SSM::Parameter::Value<String>", Default: /image}
Resources:
  Topic: {Type: AWS::SNS::Topic}
  Queue: {Type: AWS::SQS::Queue}
"""


class Driver:
    """Calls about the stack set `demo`."""

    template = TEMPLATE

    def __init__(self):
        self.clock = ManualClock()
        self.world = World(clock=self.clock)

    def call(self, action, caller=None, **params):
        params = {"StackSetName": "demo", **params}
        params = {name: value for name, value in params.items() if value is not None}
        return self.world.call("cloudformation", action, params, self.world.access_key(caller))

    def in_member(self, account, action, **params):
        """A call about the account's stack, in that account."""
        params = {"StackName": self.instance(account).get("StackId"), **params}
        return self.call(action, account, StackSetName=None, **params)

    def revert_drift(self, account, **params):
        """Make a drift-aware change set, and describe it once it is ready."""
        mode = {"DeploymentMode": "REVERT_DRIFT", "UsePreviousTemplate": True}
        self.in_member(account, "CreateChangeSet", ChangeSetName="mend", **mode, **params)
        self.clock.advance(1)
        return self.in_member(account, "DescribeChangeSet", ChangeSetName="mend")

    def organizations(self, action, caller=None, **params):
        return self.world.call("organizations", action, params, self.world.access_key(caller))

    def refusal(self, action, **params):
        with pytest.raises(AwsError) as caught:
            self.call(action, **params)
        return str(caught.value)

    def create(self, **params):
        return self.call("CreateStackSet", **{"TemplateBody": TEMPLATE, **params})["StackSetId"]

    def create_service_managed(self, enabled=False, **params):
        defaults = {"PermissionModel": "SERVICE_MANAGED", "AutoDeployment": {"Enabled": enabled}}
        return self.create(**{**defaults, **params})

    def start(self, action, **params):
        return self.call(action, **params)["OperationId"]

    def run(self, action, **params):
        operation_id = self.start(action, **params)
        self.world.settle()
        return self.operation(operation_id)

    def deploy(self, *targets, **params):
        return self.run("CreateStackInstances", **{**self.where(*targets), **params})

    def delete(self, *targets, **params):
        return self.run("DeleteStackInstances", **{"RetainStacks": False, **self.where(*targets), **params})

    def operation(self, operation_id):
        return self.call("DescribeStackSetOperation", OperationId=operation_id)["StackSetOperation"]

    def describe(self, **params):
        return self.call("DescribeStackSet", **params)["StackSet"]

    def instance(self, account, region="us-east-1"):
        described = self.call("DescribeStackInstance", StackInstanceAccount=account, StackInstanceRegion=region)
        return described["StackInstance"]

    def truth(self, field):
        return [instance[field] for instance in self.world.snapshot("demo")["instances"]]

    @staticmethod
    def where(*targets):
        """Accounts, OUs, regions and a filter, in any order, as request fields."""
        found = {
            "Accounts": [each for each in targets if each.isdigit()],
            "OrganizationalUnitIds": [each for each in targets if each.startswith(("ou-", "r-"))],
            "AccountFilterType": next((each for each in targets if each.isupper()), None),
        }
        regions = [each for each in targets if each[-2:-1] == "-"] or ["us-east-1"]
        return {"DeploymentTargets": {name: value for name, value in found.items() if value}, "Regions": regions}

    @staticmethod
    def values(**values):
        return [{"ParameterKey": key, "ParameterValue": value} for key, value in values.items()]


@pytest.fixture
def aws():
    return Driver()


@pytest.fixture
def new_aws():
    return Driver
