"""Every switch changes an answer. Each probe is a few calls, whose last answer must differ between the two values."""

import pytest
from stacksets_sandbox import SWITCHES, AwsError

A, B, DEV = "555555555555", "666666666666", "888888888888"
WORKLOADS, PROD, DEV_OU, EMPTY = (f"ou-ab12-{digit * 8}" for digit in "2356")
PREVIOUS = {"UsePreviousTemplate": True}
ON = {"AutoDeployment": {"Enabled": True}}
MANAGED = {"ManagedExecution": {"Active": True}}
LARGE = [{"ParameterKey": "Size", "ParameterValue": "large"}]
ROLE = "Resources: {R: {Type: AWS::IAM::Role}}"


def own(aws, *accounts, **params):
    aws.create(**params)
    if accounts:
        aws.deploy(*accounts)
    return aws


def organizational(aws, *targets, **params):
    aws.create_service_managed(**params)
    if targets:
        aws.deploy(*targets)
    return aws


def updated(aws, **params):
    aws.run("UpdateStackSet", **params)
    return aws.describe()


def imported(aws):
    own(
        aws,
        A,
        TemplateBody="Parameters: {Size: {Type: String, Default: small}}\nResources: {R: {Type: AWS::SNS::Topic}}",
    )
    aws.delete(A, RetainStacks=True)
    aws.run("ImportStacksToStackSet", StackIds=[aws.world.retained_stacks()[0]["stack_id"]])
    return aws.instance(A)


def failed_creation(aws, reason):
    aws.world.fail_account(A, reason)
    return own(aws, A)


def renamed_queue(aws):
    own(aws, A).world.drift("demo", A, "us-east-1", "Queue", "/QueueName", "a", "b")
    return aws.revert_drift(A)["Changes"]


def depends_on(aws):
    aws.create_service_managed(StackSetName="base")
    aws.create_service_managed(AutoDeployment={"Enabled": True, "DependsOn": [aws.world.snapshot("base")["arn"]]})
    return updated(aws, **PREVIOUS, **ON)


def second_create(aws, *targets, **params):
    own(aws, **params).start("CreateStackInstances", **aws.where(A))
    return aws.operation(aws.start("CreateStackInstances", **aws.where(*targets)))["Status"]


def suspended(aws):
    own(aws).world.suspend_account(A)
    return aws.deploy(A)["Status"], aws.truth("status")


def behind(aws):
    own(aws, A, B).run("UpdateStackSet", TemplateBody=aws.template + "#", **aws.where(A))
    aws.run("UpdateStackInstances", **aws.where(B))
    return aws.truth("status")


def failed_then_checked(aws):
    own(aws, A).world.fail_account(A, times=1)
    aws.run("UpdateStackSet", OperationId="update", **PREVIOUS)
    aws.run("DetectStackSetDrift", OperationId="drift")
    return aws.instance(A)["LastOperationId"]


def moved(aws):
    organizational(aws, PROD).world.move_account(A, EMPTY)
    aws.delete(PROD, A, "INTERSECTION")
    return aws.truth("account")


def queued_definition(aws):
    own(aws, **MANAGED).world.start_foreign_operation("demo", 60)
    aws.start("UpdateStackSet", Parameters=LARGE, **PREVIOUS)
    return aws.describe()


def deleted(aws):
    own(aws).call("DeleteStackSet")
    return aws.call("ListStackSets", StackSetName=None)


PROBES = {
    "omitted_description": lambda aws: updated(own(aws, Description="d"), **PREVIOUS),
    "omitted_capabilities": lambda aws: updated(own(aws, Capabilities=["CAPABILITY_IAM"]), **PREVIOUS),
    "omitted_parameters": lambda aws: updated(own(aws, Parameters=LARGE), TemplateBody=aws.template),
    "parameters_left_out": lambda aws: updated(own(aws, Parameters=LARGE), **PREVIOUS),
    "omitted_empty_default": lambda aws: aws.create(),
    "described_values": lambda aws: own(aws, Parameters=aws.values(Image="/image\n")).describe(),
    "drift_last_operation": failed_then_checked,
    "template_description_copied": lambda aws: own(aws).describe(),
    "non_ascii": lambda aws: own(aws, TemplateBody=aws.template + "# 日本語").describe(),
    "no_echo_overrides": lambda aws: own(aws).deploy(A, ParameterOverrides=aws.values(Secret="s")) and aws.instance(A),
    "ssm_resolved_value": lambda aws: own(aws).describe(),
    "service_managed_execution_role": lambda aws: organizational(aws).describe(),
    "auto_deployment_with_template": lambda aws: updated(organizational(aws), TemplateBody=aws.template, **ON),
    "auto_deployment_limits_rollout": lambda aws: organizational(aws, PROD).run(
        "UpdateStackSet", Tags=[], **PREVIOUS, **ON
    ),
    "omitted_depends_on": depends_on,
    "delete_missing_instances": lambda aws: own(aws, A).delete(A, B),
    "delete_untargeted_ou": lambda aws: organizational(aws, PROD).delete(DEV_OU),
    "update_missing_instances": lambda aws: own(aws, A).run("UpdateStackInstances", **aws.where(A, B)),
    "create_over_existing": lambda aws: own(aws, A).deploy(A, ParameterOverrides=LARGE) and aws.truth("overrides"),
    "reported_ou": lambda aws: organizational(aws, WORKLOADS).instance(A),
    "overlapping_targets": lambda aws: organizational(aws).deploy(WORKLOADS, PROD),
    "targets_without_auto_deployment": lambda aws: organizational(aws, PROD).call("ListStackSetAutoDeploymentTargets"),
    "filtered_create_target": lambda aws: organizational(aws, PROD, A, "INTERSECTION").call(
        "ListStackSetAutoDeploymentTargets"
    ),
    "filtered_delete_target": lambda aws: (
        organizational(aws, PROD).delete(PROD, A, B, "INTERSECTION") and aws.describe()
    ),
    "moved_account_addressed_by": moved,
    "intersection_outside_ou": lambda aws: organizational(aws).deploy(PROD, DEV, "INTERSECTION"),
    "filter_without_accounts": lambda aws: organizational(aws).deploy(PROD, "INTERSECTION"),
    "union_on_delete": lambda aws: organizational(aws, PROD).delete(PROD, A),
    "suspended_status": suspended,
    "suspended_counts_as_failure": suspended,
    "managed_execution": lambda aws: second_create(aws, B, **MANAGED),
    "conflict_scope": lambda aws: second_create(aws, A, "eu-west-1", **MANAGED),
    "queued_definition_visible": queued_definition,
    "identical_replay": lambda aws: own(aws).deploy(A, OperationId="x") and aws.deploy(A, OperationId="x"),
    "busy_refusal": lambda aws: second_create(aws, B),
    "instance_reads": lambda aws: own(aws, A).call("ListStackInstances"),
    "instance_records": lambda aws: own(aws).start("CreateStackInstances", **aws.where(A, B)) and aws.truth("account"),
    "operation_order": lambda aws: own(aws, A).deploy(B) and aws.call("ListStackSetOperations"),
    "region_order_mismatch": lambda aws: own(aws).deploy(A, OperationPreferences={"RegionOrder": ["eu-west-1"]}),
    "inline_account_cap": lambda aws: own(aws).deploy(*(f"{number:012d}" for number in range(1001))),
    "default_page_size": lambda aws: organizational(aws, "r-ab12", "us-east-1", "eu-west-1").call("ListStackInstances"),
    "arn_as_name": lambda aws: aws.describe(StackSetName=own(aws).describe()["StackSetARN"]),
    "deleted_sets_visible": deleted,
    "empty_target_blocks_delete": lambda aws: organizational(aws, EMPTY).call("DeleteStackSet"),
    "capability_errors": lambda aws: aws.create(TemplateBody=ROLE),
    "override_errors": lambda aws: own(aws).deploy(A, ParameterOverrides=aws.values(No="x")),
    "macro_errors": lambda aws: aws.create_service_managed(
        TemplateBody=aws.template + "Transform: M", Capabilities=["CAPABILITY_AUTO_EXPAND"]
    ),
    "noop_status_reason": lambda aws: own(aws, A).deploy(A) and aws.instance(A),
    "update_instances_deploys": behind,
    "imported_overrides": imported,
    "failed_creation": lambda aws: failed_creation(aws, "resource").truth("stack_status"),
    "failed_stack_id": lambda aws: failed_creation(aws, "validation").instance(A),
    "member_drift_change_sets": lambda aws: own(aws, A).revert_drift(A),
    "immutable_drift": renamed_queue,
    "account_paths": lambda aws: aws.organizations("ListAccounts"),
    "account_state_field": lambda aws: aws.organizations("ListAccounts"),
    "self_managed_model_reported": lambda aws: own(aws).describe(),
}


@pytest.mark.parametrize("name", SWITCHES)
def test_the_switch_changes_the_answer(new_aws, name):
    def answer(value):
        aws = new_aws()
        aws.world.set_switch(name, value)
        try:
            return PROBES[name](aws)
        except AwsError as error:
            return str(error)

    default, other = SWITCHES[name].values
    assert answer(default) == answer(default) != answer(other)


def test_every_open_question_has_a_switch():
    assert {switch.unknown for switch in SWITCHES.values()} == {None, *range(1, 27)}
