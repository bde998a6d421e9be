"""One small experiment for each switch, under the switch's name. Each returns the value that AWS has shown."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from botocore.exceptions import ClientError

from ..switches import SwitchValue
from .lab import UNFINISHED, Json, Lab, Trial, Unsettled, code_of, is_refused, template, values

Experiment = Callable[[Lab], SwitchValue]
Answer = TypeVar("Answer")
EXPERIMENTS: dict[str, Experiment] = {}
OUT_OF_REACH = {
    "moved_account_addressed_by": "The probe moves no account.",
    "suspended_status": "It takes a suspended account.",
    "suspended_counts_as_failure": "It takes a suspended account.",
    "inline_account_cap": "It takes over 1,000 accounts.",
    "default_page_size": "It takes over 100 instances.",
    "imported_overrides": "A kill would leave a retained stack where the probe cannot remove it.",
    **dict.fromkeys(
        ("failed_creation", "failed_stack_id", "member_drift_change_sets", "immutable_drift"),
        "It takes a role and real resources in a member account.",
    ),
}
AUTO = {"AutoDeployment": {"Enabled": True, "RetainStacksOnAccountRemoval": False}}
MANAGED = {"ManagedExecution": {"Active": True}}
LARGE = values(Size="large")
SECOND_TEMPLATE = template(Metadata={"Edition": "2"})
_NOT_FOUND = ("StackInstanceNotFoundException", "ValidationError")
# An operation that stays queued for this many looks is taken to wait for the other.
_LOOKS_AT_A_QUEUE = 8


def question(experiment: Experiment) -> Experiment:
    EXPERIMENTS[experiment.__name__] = experiment
    return experiment


def pairs(entries: list[Json] | None) -> dict[str, str]:
    return {entry["ParameterKey"]: entry.get("ParameterValue", "") for entry in entries or ()}


def _one_of(seen: object, answers: Mapping[Any, Answer]) -> Answer:
    if seen not in answers:
        raise Unsettled(f"AWS has shown {seen!r}, which fits neither value.")
    return answers[seen]


def _accepted(attempt: Callable[[], object], *codes: str) -> str:
    return "refused" if is_refused(attempt, *codes) else "accepted"


def _inner_ou(lab: Lab) -> str:
    if lab.inner_ou is None:
        raise Unsettled("It takes one account directly in the test OU, and the other in an OU below it.")
    return lab.inner_ou


def _first(lab: Lab, **request: Any) -> Trial:
    return lab.new_set(**request).deploy(lab.accounts[0])


def _busy(lab: Lab, **request: Any) -> tuple[Trial, str]:
    trial = lab.new_set(**request)
    return trial, trial.start("CreateStackInstances", **trial.where(lab.accounts[0]))


def with_one_behind(lab: Lab) -> Trial:
    trial = lab.new_set().deploy()
    trial.update(TemplateBody=SECOND_TEMPLATE, **trial.where(lab.accounts[0]))
    return trial


@question
def omitted_description(lab: Lab) -> SwitchValue:
    return _one_of(lab.new_set(Description="d").update().get("Description") or "", {"d": "kept", "": "cleared"})


@question
def omitted_capabilities(lab: Lab) -> SwitchValue:
    return "kept" if lab.new_set(Capabilities=["CAPABILITY_IAM"]).update().get("Capabilities") else "cleared"


@question
def omitted_parameters(lab: Lab) -> SwitchValue:
    described = lab.new_set(Parameters=LARGE).update(TemplateBody=SECOND_TEMPLATE)
    return _one_of(pairs(described.get("Parameters")).get("Size", "small"), {"small": "defaults", "large": "kept"})


@question
def parameters_left_out(lab: Lab) -> SwitchValue:
    described = lab.new_set(Parameters=LARGE).update()
    return _one_of(pairs(described.get("Parameters")).get("Size", "small"), {"small": "reset", "large": "kept"})


@question
def omitted_empty_default(lab: Lab) -> SwitchValue:
    body = template({"Note": {"Type": "String", "Default": ""}})
    lab.new_set(TemplateBody=body, Parameters=values(Note=""))
    return "refused" if is_refused(lambda: lab.new_set(TemplateBody=body)) else "used"


@question
def described_values(lab: Lab) -> SwitchValue:
    trial = lab.new_set(
        TemplateBody=template({"Items": {"Type": "CommaDelimitedList"}}), Parameters=values(Items="a, b")
    )
    return _one_of(pairs(trial.describe()["Parameters"]).get("Items"), {"a, b": "as_sent", "a,b": "trimmed"})


@question
def template_description_copied(lab: Lab) -> SwitchValue:
    return lab.new_set(TemplateBody=template(Description="d")).describe().get("Description") == "d"


@question
def non_ascii(lab: Lab) -> SwitchValue:
    body = lab.new_set(TemplateBody=template(Metadata={"Note": "caf\u00e9"})).describe()["TemplateBody"]
    return _one_of(body.partition("caf")[2][:1], {"\u00e9": "kept", "?": "question_marks"})


@question
def no_echo_overrides(lab: Lab) -> SwitchValue:
    trial = lab.new_set(TemplateBody=template({"Token": {"Type": "String", "NoEcho": True, "Default": "none"}}))
    instance = trial.deploy(lab.accounts[0], ParameterOverrides=values(Token="own")).instance(lab.accounts[0])
    return _one_of(pairs(instance.get("ParameterOverrides")).get("Token"), {"****": "masked", "own": "plain"})


@question
def ssm_resolved_value(lab: Lab) -> SwitchValue:
    public = {"Type": "AWS::SSM::Parameter::Value<String>", "Default": "/aws/service/global-infrastructure/version"}
    trial = lab.new_set(TemplateBody=template({"Public": public}), Parameters=values(Public=public["Default"]))
    return any("ResolvedValue" in entry for entry in trial.describe()["Parameters"])


@question
def service_managed_execution_role(lab: Lab) -> SwitchValue:
    return "generated" if lab.new_set().describe().get("ExecutionRoleName") else "absent"


@question
def auto_deployment_with_template(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    return _accepted(lambda: trial.update(TemplateBody=SECOND_TEMPLATE, **AUTO))


@question
def auto_deployment_limits_rollout(lab: Lab) -> SwitchValue:
    trial, tags = _first(lab, **AUTO), [{"Key": "edition", "Value": "2"}]
    operation_id = trial.run("UpdateStackSet", UsePreviousTemplate=True, Tags=tags, **AUTO)
    return bool(trial.instance(lab.accounts[0]).get("LastOperationId") != operation_id)


@question
def omitted_depends_on(lab: Lab) -> SwitchValue:
    needed = lab.new_set(**AUTO).describe()["StackSetARN"]
    trial = lab.new_set(AutoDeployment={**AUTO["AutoDeployment"], "DependsOn": [needed]})
    kept = trial.update(**AUTO)["AutoDeployment"].get("DependsOn")
    trial.remove()
    return "kept" if kept else "cleared"


@question
def delete_missing_instances(lab: Lab) -> SwitchValue:
    trial = _first(lab)
    request = {**trial.where(*lab.accounts), "RetainStacks": False}
    return "refused" if is_refused(lambda: trial.run("DeleteStackInstances", **request), *_NOT_FOUND) else "ignored"


@question
def delete_untargeted_ou(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    return _accepted(lambda: trial.run("DeleteStackInstances", **trial.where(), RetainStacks=False), *_NOT_FOUND)


@question
def update_missing_instances(lab: Lab) -> SwitchValue:
    trial = _first(lab)
    request = {**trial.where(*lab.accounts), "ParameterOverrides": LARGE}
    return "refused" if is_refused(lambda: trial.run("UpdateStackInstances", **request), *_NOT_FOUND) else "ignored"


@question
def create_over_existing(lab: Lab) -> SwitchValue:
    instance = _first(lab).deploy(lab.accounts[0], ParameterOverrides=LARGE).instance(lab.accounts[0])
    return "redeploys" if instance.get("ParameterOverrides") else "skips"


@question
def reported_ou(lab: Lab) -> SwitchValue:
    answers = {_inner_ou(lab): "parent", lab.ou: "target"}
    return _one_of(lab.new_set().deploy().instance(lab.accounts[1]).get("OrganizationalUnitId"), answers)


@question
def overlapping_targets(lab: Lab) -> SwitchValue:
    targets, trial = {"OrganizationalUnitIds": [lab.ou, _inner_ou(lab)]}, lab.new_set()
    return _accepted(lambda: trial.deploy(DeploymentTargets=targets))


@question
def targets_without_auto_deployment(lab: Lab) -> SwitchValue:
    return "listed" if lab.new_set().deploy().listed("ListStackSetAutoDeploymentTargets") else "empty"


@question
def filtered_create_target(lab: Lab) -> SwitchValue:
    return "listed" if _first(lab, **AUTO).listed("ListStackSetAutoDeploymentTargets") else "unlisted"


@question
def filtered_delete_target(lab: Lab) -> SwitchValue:
    trial = lab.new_set().deploy()
    trial.run("DeleteStackInstances", **trial.where(*lab.accounts), RetainStacks=False)
    trial.instances()
    return "kept" if trial.describe().get("OrganizationalUnitIds") else "dropped"


@question
def intersection_outside_ou(lab: Lab) -> SwitchValue:
    narrowed = {"Accounts": list(lab.accounts), "AccountFilterType": "INTERSECTION"}
    targets, trial = {"OrganizationalUnitIds": [_inner_ou(lab)], **narrowed}, lab.new_set()
    if is_refused(lambda: trial.deploy(DeploymentTargets=targets)):
        return "refused"
    return _one_of(len(trial.instances()), {1: "skipped"})


@question
def filter_without_accounts(lab: Lab) -> SwitchValue:
    targets, trial = {"OrganizationalUnitIds": [lab.ou], "AccountFilterType": "INTERSECTION"}, lab.new_set()
    if is_refused(lambda: trial.deploy(DeploymentTargets=targets)):
        return "refused"
    return _one_of(len(trial.instances()), {2: "whole_ou"})


@question
def union_on_delete(lab: Lab) -> SwitchValue:
    trial = lab.new_set().deploy()
    request = {**trial.where(lab.accounts[0], only="UNION"), "RetainStacks": False}
    return _accepted(lambda: trial.run("DeleteStackInstances", **request))


def _runs_beside(lab: Lab, account: str, region: str) -> bool:
    trial, first = _busy(lab, **MANAGED)
    second = trial.start("CreateStackInstances", **trial.where(account, region=region))
    queued = 0
    for _look in lab.polling("an operation"):
        # In this order, both were running at the moment of the earlier look.
        later, earlier = trial.status(second), trial.status(first)
        if earlier not in UNFINISHED:
            break
        if (later, earlier) == ("RUNNING", "RUNNING"):
            return True
        queued += (later, earlier) == ("QUEUED", "RUNNING")
    if queued < _LOOKS_AT_A_QUEUE:
        raise Unsettled("The first operation has ended too soon.")
    return False


@question
def managed_execution(lab: Lab) -> SwitchValue:
    return "together" if _runs_beside(lab, lab.accounts[1], lab.regions[0]) else "queue_all"


@question
def conflict_scope(lab: Lab) -> SwitchValue:
    if _runs_beside(lab, lab.accounts[0], lab.regions[1]):
        return "instance"
    if managed_execution(lab) != "together":
        raise Unsettled("No two operations run at the same time.")
    return "account"


@question
def queued_definition_visible(lab: Lab) -> SwitchValue:
    trial, _first_id = _busy(lab, **MANAGED)
    update = trial.start("UpdateStackSet", UsePreviousTemplate=True, Parameters=LARGE)
    shown = pairs(trial.describe().get("Parameters")).get("Size")
    if trial.status(update) != "QUEUED":
        raise Unsettled("The update has left the queue too soon.")
    return "at_once" if shown == "large" else "at_start"


@question
def identical_replay(lab: Lab) -> SwitchValue:
    trial = lab.new_set().deploy(lab.accounts[0], OperationId="once")
    again = is_refused(lambda: trial.deploy(lab.accounts[0], OperationId="once"), "OperationIdAlreadyExistsException")
    return "already_exists" if again else "same_id"


@question
def busy_refusal(lab: Lab) -> SwitchValue:
    trial, _first_id = _busy(lab)
    try:
        trial.start("CreateStackInstances", **trial.where(lab.accounts[1]))
    except ClientError as error:
        return _one_of(
            code_of(error), {"OperationInProgressException": "in_progress", "StaleRequestException": "stale"}
        )
    raise Unsettled("The first operation has ended too soon.")


@question
def instance_reads(lab: Lab) -> SwitchValue:
    if [row["Status"] for row in _first(lab).listed("ListStackInstances")] != ["CURRENT"]:
        return "lagging"
    raise Unsettled("One read was up to date, which does not show that all are.")


@question
def instance_records(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    operation_id = trial.start("CreateStackInstances", **trial.where(), OperationPreferences={"MaxConcurrentCount": 1})
    for _look in lab.polling("an operation"):
        began = any(row["Status"] == "RUNNING" for row in trial.results(operation_id))
        listed = len(trial.listed("ListStackInstances"))
        if began and listed and any(row["Status"] == "PENDING" for row in trial.results(operation_id)):
            return "at_start" if listed == 2 else "when_tried"
        if trial.status(operation_id) not in UNFINISHED:
            break
    raise Unsettled("No look came between the first instance and the second.")


@question
def operation_order(lab: Lab) -> SwitchValue:
    trial = lab.new_set().deploy(lab.accounts[0], OperationId="first").deploy(lab.accounts[1], OperationId="second")
    order = tuple(row["OperationId"] for row in trial.listed("ListStackSetOperations"))
    return _one_of(order, {("second", "first"): "newest_first", ("first", "second"): "oldest_first"})


@question
def region_order_mismatch(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    return _accepted(lambda: trial.deploy(lab.accounts[0], OperationPreferences={"RegionOrder": list(lab.regions)}))


@question
def arn_as_name(lab: Lab) -> SwitchValue:
    arn = lab.new_set().describe()["StackSetARN"]
    return _accepted(
        lambda: lab.call("DescribeStackSet", StackSetName=arn), "StackSetNotFoundException", "ValidationError"
    )


@question
def deleted_sets_visible(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    stack_set_id = trial.describe()["StackSetId"]
    trial.remove()
    return not is_refused(
        lambda: trial.call("DescribeStackSet", StackSetName=stack_set_id), "StackSetNotFoundException"
    )


@question
def empty_target_blocks_delete(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    trial.deploy(**trial.where(*lab.accounts, only="DIFFERENCE"))
    if trial.instances() or not trial.describe().get("OrganizationalUnitIds"):
        raise Unsettled("AWS has made no target without instances.")
    return is_refused(lambda: trial.call("DeleteStackSet"), "StackSetNotEmptyException")


@question
def capability_errors(lab: Lab) -> SwitchValue:
    # The set gets no instance, so the group is never made.
    body = template(Resources={"Group": {"Type": "AWS::IAM::Group"}})
    at_once = is_refused(lambda: lab.new_set(TemplateBody=body), "InsufficientCapabilitiesException")
    return "synchronous" if at_once else "asynchronous"


def _when_it_fails(attempt: Callable[[], tuple[Trial, str]]) -> str:
    started: list[tuple[Trial, str]] = []
    if is_refused(lambda: started.append(attempt())):
        return "synchronous"
    trial, operation_id = started[0]
    return _one_of(trial.wait(operation_id), {"FAILED": "asynchronous"})


@question
def override_errors(lab: Lab) -> SwitchValue:
    trial = lab.new_set()
    request = {**trial.where(lab.accounts[0]), "ParameterOverrides": values(Unknown="x")}
    return _when_it_fails(lambda: (trial, trial.start("CreateStackInstances", **request)))


@question
def macro_errors(lab: Lab) -> SwitchValue:
    body = template(Transform="AWS::LanguageExtensions")
    return _when_it_fails(lambda: _busy(lab, TemplateBody=body, Capabilities=["CAPABILITY_AUTO_EXPAND"]))


@question
def noop_status_reason(lab: Lab) -> SwitchValue:
    trial = _first(lab)
    trial.update(TemplateBody=template())
    return bool(trial.instance(lab.accounts[0]).get("StatusReason"))


@question
def update_instances_deploys(lab: Lab) -> SwitchValue:
    trial = with_one_behind(lab)
    _one_of(trial.instance(lab.accounts[1])["Status"], {"OUTDATED": None})
    trial.run("UpdateStackInstances", **trial.where(lab.accounts[1]), ParameterOverrides=LARGE)
    return _one_of(trial.instance(lab.accounts[1])["Status"], {"CURRENT": "set_template", "OUTDATED": "own_template"})


@question
def drift_last_operation(lab: Lab) -> SwitchValue:
    trial = with_one_behind(lab)
    detection = trial.run("DetectStackSetDrift")
    overwritten = tuple(trial.instance(account).get("LastOperationId") == detection for account in lab.accounts)
    return _one_of(overwritten, {(True, True): "every_instance", (True, False): "current_only"})


def _account(lab: Lab, field: str) -> Json:
    if field not in lab.organizations.meta.service_model.shape_for("Account").members:
        raise Unsettled(f"This botocore does not know the field {field}.")
    described: Json = lab.organizations.describe_account(AccountId=lab.accounts[0])["Account"]
    return described


@question
def account_paths(lab: Lab) -> SwitchValue:
    return bool(_account(lab, "Paths").get("Paths"))


@question
def account_state_field(lab: Lab) -> SwitchValue:
    return "State" if "State" in _account(lab, "State") else "Status"


@question
def self_managed_model_reported(lab: Lab) -> SwitchValue:
    return "PermissionModel" in lab.new_set(PermissionModel="SELF_MANAGED", AutoDeployment=None).describe()
