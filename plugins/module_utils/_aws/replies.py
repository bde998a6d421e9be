"""CloudFormation's replies as live state. Nearly every field may be missing."""

from __future__ import annotations

from collections.abc import Iterable
from sys import intern

from .._model.live import Instance, MemberStack, Operation, OperationResult, Place, StackSet
from .._model.settings import SETTINGS
from .._model.summary import Declaration, Summary
from .gateway import Reply


def stack_set(reply: Reply) -> StackSet:
    drift = reply.get("StackSetDriftDetectionDetails") or {}
    settings = {
        option: setting.from_reply(reply[setting.field])
        for option, setting in SETTINGS.items()
        if reply.get(setting.field)
    }
    return StackSet(
        name=reply["StackSetName"],
        stack_set_id=reply.get("StackSetId"),
        arn=reply.get("StackSetARN"),
        status=reply.get("Status", "ACTIVE"),
        template=reply.get("TemplateBody"),
        parameters=parameters(reply.get("Parameters") or ()),
        ous=frozenset(reply.get("OrganizationalUnitIds") or ()),
        regions=frozenset(reply.get("Regions") or ()),
        output_bucket_path=reply.get("StackSetOutputBucketPath") or None,
        drift_status=drift.get("DriftStatus") or "NOT_CHECKED",
        drift_checked=drift.get("LastDriftCheckTimestamp"),
        **settings,
    )


def parameters(entries: Iterable[Reply]) -> dict[str, str]:
    return {entry["ParameterKey"]: entry.get("ParameterValue") or "" for entry in entries}


def instance(reply: Reply) -> Instance:
    def shared(field: str) -> str | None:
        """Thousands of instances have the same few texts, which are most of their size."""
        return intern(reply[field]) if reply.get(field) else None

    status = shared("Status") or "OUTDATED"
    detailed = intern((reply.get("StackInstanceStatus") or {}).get("DetailedStatus") or "")
    return Instance(
        place=Place(intern(reply["Account"]), intern(reply["Region"])),
        status=status,
        detailed_status=detailed or {"CURRENT": "SUCCEEDED", "INOPERABLE": "INOPERABLE"}.get(status, "PENDING"),
        ou=shared("OrganizationalUnitId"),
        stack_id=reply.get("StackId") or None,
        reason=shared("StatusReason"),
        drift_status=shared("DriftStatus"),
        last_operation_id=shared("LastOperationId"),
    )


def member_stack(reply: Reply) -> MemberStack:
    return MemberStack(
        stack_id=reply["StackId"],
        status=reply["StackStatus"],
        parameters=parameters(reply.get("Parameters") or ()),
        tags={tag["Key"]: tag["Value"] for tag in reply.get("Tags") or () if not tag["Key"].startswith("aws:")},
        capabilities=tuple(reply.get("Capabilities") or ()),
        last_operations={item["OperationType"]: item["OperationId"] for item in reply.get("LastOperations") or ()},
    )


def operation(reply: Reply) -> Operation:
    details = reply.get("StatusDetails") or {}
    stage = (details.get("Stages") or {}).get("StackInstancesDeployment") or {}
    targets = reply.get("DeploymentTargets") or {}
    return Operation(
        operation_id=reply["OperationId"],
        action=reply.get("Action", ""),
        status=reply["Status"],
        created=reply.get("CreationTimestamp"),
        ended=reply.get("EndTimestamp"),
        reason=reply.get("StatusReason") or None,
        failed_count=details.get("FailedStackInstancesCount"),
        done_count=stage.get("CompletedStackInstancesCount"),
        cancelled_count=stage.get("CancelledStackInstancesCount"),
        total_count=details.get("TotalStackInstancesCount"),
        accounts=tuple(targets.get("Accounts") or ()),
        ous=tuple(targets.get("OrganizationalUnitIds") or ()),
    )


def operation_result(reply: Reply) -> OperationResult:
    gate = reply.get("AccountGateResult") or {}
    gate_reason = f"AccountGate check failed: {gate.get('StatusReason')}" if gate.get("Status") == "FAILED" else None
    return OperationResult(
        Place(reply["Account"], reply["Region"]), reply["Status"], reply.get("StatusReason") or gate_reason
    )


def summary(reply: Reply) -> Summary:
    declared = {
        entry["ParameterKey"]: Declaration(
            type=entry.get("ParameterType") or "String",
            default=entry.get("DefaultValue"),
            no_echo=bool(entry.get("NoEcho")),
            allowed_values=tuple((entry.get("ParameterConstraints") or {}).get("AllowedValues") or ()),
        )
        for entry in reply.get("Parameters") or ()
    }
    return Summary(declared, frozenset(reply.get("Capabilities") or ()), tuple(reply.get("DeclaredTransforms") or ()))
