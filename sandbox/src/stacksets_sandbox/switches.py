"""Where AWS's behaviour is not established, the sandbox can answer either way."""

from __future__ import annotations

from typing import NamedTuple

from . import checks
from .errors import SandboxError

SwitchValue = str | int | bool | None


class Switch(NamedTuple):
    values: tuple[SwitchValue, SwitchValue]  # the default first
    unknown: int | None  # switches that bear on one open question share its number
    description: str

    @property
    def default(self) -> SwitchValue:
        return self.values[0]


SWITCHES: dict[str, Switch] = {
    "omitted_description": Switch(("kept", "cleared"), 1, "The description, after an update without one."),
    "omitted_capabilities": Switch(("kept", "cleared"), 1, "The capabilities, after an update without them."),
    "omitted_parameters": Switch(
        ("defaults", "kept"), 1, "The parameters, after an update with a template or tags but no Parameters."
    ),
    "parameters_left_out": Switch(
        ("kept", "reset"), 1, "The parameters, after an update with no template, tags or Parameters."
    ),
    "omitted_empty_default": Switch(("used", "refused"), 1, "A parameter left out whose Default is empty."),
    "described_values": Switch(
        ("as_sent", "trimmed"), 3, "Spaces around a list's items, and a final line end, in a described value."
    ),
    "template_description_copied": Switch((False, True), 2, "A set without a description shows its template's."),
    "non_ascii": Switch(("kept", "question_marks"), 3, "Non-ASCII text in a described body, description or value."),
    "no_echo_overrides": Switch(("masked", "plain"), 4, "NoEcho overrides in DescribeStackInstance."),
    "ssm_resolved_value": Switch((False, True), 5, "SSM-typed parameters are described with a ResolvedValue."),
    "service_managed_execution_role": Switch(
        ("generated", "absent"), 6, "The ExecutionRoleName that a service-managed set shows."
    ),
    "auto_deployment_with_template": Switch(
        ("accepted", "refused"), 7, "A change of AutoDeployment in the same call as a template or parameters."
    ),
    "auto_deployment_limits_rollout": Switch(
        (False, True), 7, "An update that carries AutoDeployment reaches no instance."
    ),
    "omitted_depends_on": Switch(("cleared", "kept"), 8, "DependsOn, after an AutoDeployment without it."),
    "delete_missing_instances": Switch(("ignored", "refused"), 9, "A delete that names missing instances."),
    "delete_untargeted_ou": Switch(("refused", "accepted"), 9, "A delete that names an OU which is no target."),
    "update_missing_instances": Switch(
        ("refused", "ignored"), 9, "UpdateStackInstances where some of the named instances are missing."
    ),
    "create_over_existing": Switch(
        ("redeploys", "skips"), 10, "What a create does to a CURRENT instance and its overrides."
    ),
    "reported_ou": Switch(("target", "parent"), 11, "The OrganizationalUnitId of an instance in a nested account."),
    "overlapping_targets": Switch(("accepted", "refused"), 11, "An OU and its descendant in one create."),
    "targets_without_auto_deployment": Switch(
        ("listed", "empty"), 12, "ListStackSetAutoDeploymentTargets while auto-deployment is off."
    ),
    "filtered_create_target": Switch(
        ("listed", "unlisted"), 12, "The OU of a filtered create, in ListStackSetAutoDeploymentTargets."
    ),
    "filtered_delete_target": Switch(
        ("kept", "dropped"), 12, "An OU target, once a filtered delete has taken its last instance."
    ),
    "moved_account_addressed_by": Switch(
        ("recorded_ou", "current_ou"), 13, "Which OU reaches an instance whose account has moved."
    ),
    "intersection_outside_ou": Switch(
        ("skipped", "refused"), 14, "INTERSECTION with the management account or one outside the OUs."
    ),
    "filter_without_accounts": Switch(
        ("refused", "whole_ou"), 15, "INTERSECTION or DIFFERENCE with an empty account list."
    ),
    "union_on_delete": Switch(("accepted", "refused"), 15, "UNION, named or by default, in a delete."),
    "suspended_status": Switch(("OUTDATED", "CURRENT"), 16, "The Status of a skipped, suspended account's instance."),
    "suspended_counts_as_failure": Switch((False, True), 16, "A suspended account counts against the tolerance."),
    "managed_execution": Switch(("together", "queue_all"), 17, "Operations that do not conflict."),
    "conflict_scope": Switch(("instance", "account"), 17, "What two operations must share in order to conflict."),
    "queued_definition_visible": Switch(("at_start", "at_once"), 17, "When a queued update shows in DescribeStackSet."),
    "identical_replay": Switch(("same_id", "already_exists"), 18, "The same request under the same OperationId."),
    "busy_refusal": Switch(("in_progress", "stale"), 18, "The error for a request that meets a running operation."),
    "instance_reads": Switch(
        ("consistent", "lagging"), 19, "Instance reads in the `lag_seconds` after an operation ends."
    ),
    "instance_records": Switch(("at_start", "when_tried"), 19, "When a new instance's record appears."),
    "operation_order": Switch(("newest_first", "oldest_first"), 19, "The order of ListStackSetOperations."),
    "region_order_mismatch": Switch(
        ("accepted", "refused"), 20, "A RegionOrder that differs from Regions or comes with PARALLEL."
    ),
    "inline_account_cap": Switch((None, 1000), 21, "The most accounts that one call may list."),
    "default_page_size": Switch((100, 10), 21, "Rows in a CloudFormation page without MaxResults."),
    "arn_as_name": Switch(("accepted", "refused"), 22, "A set's ARN as StackSetName, where the model allows it."),
    "deleted_sets_visible": Switch((True, False), 22, "Deleted sets are listed, and described by id."),
    "empty_target_blocks_delete": Switch((False, True), 23, "An OU target without instances blocks DeleteStackSet."),
    "capability_errors": Switch(("synchronous", "asynchronous"), 24, "A missing capability."),
    "override_errors": Switch(("synchronous", "asynchronous"), 24, "An override that the template does not declare."),
    "macro_errors": Switch(
        ("asynchronous", "synchronous"), 24, "A macro in a service-managed set without a custom execution role."
    ),
    "noop_status_reason": Switch((False, True), 25, "A healthy update that changed nothing has a StatusReason."),
    "update_instances_deploys": Switch(
        ("set_template", "own_template"), 26, "What UpdateStackInstances deploys to an OUTDATED stack."
    ),
    "drift_last_operation": Switch(
        ("every_instance", "current_only"), None, "Whose LastOperationId a drift detection overwrites."
    ),
    "imported_overrides": Switch(
        ("differing", "all"), None, "Which of an imported stack's parameter values become overrides."
    ),
    "failed_creation": Switch(("deleted", "rolled_back"), None, "A member stack whose creation has failed."),
    "failed_stack_id": Switch(("hidden", "shown"), None, "The StackId, after a creation has failed early validation."),
    "member_drift_change_sets": Switch(("accepted", "refused"), None, "A drift-aware change set on a member stack."),
    "immutable_drift": Switch(("left", "replaces"), None, "An immutable property in a drift-aware change set."),
    "account_paths": Switch((True, False), None, "Organizations fills Account.Paths and OrganizationalUnit.Path."),
    "account_state_field": Switch(("State", "Status"), None, "The field in which Organizations says SUSPENDED."),
    "self_managed_model_reported": Switch((True, False), None, "A self-managed set shows its PermissionModel."),
}

DEFAULTS: dict[str, SwitchValue] = {name: switch.default for name, switch in SWITCHES.items()}


def checked_value(name: str, value: object) -> SwitchValue:
    """The switch's own value that `value` spells; a command line can only give text."""
    values = SWITCHES[checks.one_of("switch", name, SWITCHES)].values
    for candidate in values:
        if str(candidate).lower() == str(value).lower():
            return candidate
    raise SandboxError(f"switch {name} is {value!r}: give {values[0]!r} or {values[1]!r}")
