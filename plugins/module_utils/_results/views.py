"""Live state and plans in the shapes that modules return."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Any

from .._model.live import DETAILED_STATUSES, Instance, Operation, Record, StackSet, by_region
from .._model.plan import Plan
from .._model.secrets import Secrets
from .._model.settings import settings_in_result
from .._model.text import MASK
from .failures import grouped_failures
from .resources import preview_view

View = dict[str, Any]


def stack_set_view(stack_set: StackSet, hidden: Collection[str] = ()) -> View:
    settings = settings_in_result(stack_set)
    return {
        "name": stack_set.name,
        "stack_set_id": stack_set.stack_set_id,
        "arn": stack_set.arn,
        "status": stack_set.status,
        "description": settings.pop("description"),
        "parameters": {name: MASK if name in hidden else value for name, value in stack_set.parameters.items()},
        **settings,
        "organizational_unit_ids": sorted(stack_set.ous),
        "regions": sorted(stack_set.regions),
    }


def instance_view(instance: Instance, name: str, call_as: str, secrets: Secrets) -> View:
    account, region = instance.place
    return {
        "id": f"{name},{account},{region}" + ("" if call_as == "SELF" else f",{call_as}"),
        "account": account,
        "region": region,
        "organizational_unit_id": instance.ou,
        "stack_id": instance.stack_id,
        "status": instance.status,
        "detailed_status": instance.detailed_status,
        "status_reason": instance.reason and secrets.scrub_reason(instance.reason),
        "drift_status": instance.drift_status,
    }


def instance_counts(instances: Collection[Instance]) -> dict[str, int]:
    counts = Counter(instance.detailed_status for instance in instances)
    return {"total": len(instances), **{status.lower(): counts[status] for status in (*DETAILED_STATUSES, *counts)}}


def operation_view(operation: Operation) -> View:
    return {
        "operation_id": operation.operation_id,
        "action": operation.action,
        "status": operation.status,
        "creation_timestamp": timestamp(operation.created),
        "end_timestamp": timestamp(operation.ended),
        "failed_count": operation.failed_count or 0,
    }


def record_view(record: Record, secrets: Secrets) -> View:
    return {
        "operations": [operation_view(operation) for operation in record.operations.values()],
        "failures": grouped_failures(record.failures, secrets, record),
        "cancelled_count": record.cancelled,
    }


def plan_view(plan: Plan) -> View:
    places = {
        "to_create": plan.to_create,
        "to_update": plan.to_update,
        "to_delete": plan.to_delete,
        "to_detach": plan.to_detach,
    }
    return {
        "stack_set": plan.action,
        "changes": list(plan.changes),
        **{key: by_region(members) for key, members in places.items()},
        "counts": {key: len(members) for key, members in places.items()},
        "targets_added": by_region(plan.targets_added),
        "targets_removed": by_region(plan.targets_removed),
        "finishes_rollout": plan.finishes_rollout,
        "waves": [
            {"number": number, "count": len(wave), "instances": by_region(wave)}
            for number, wave in enumerate(plan.waves, 1)
        ],
        **preview_view(plan.preview),
        "complete": plan.complete,
        "checksum": plan.checksum or None,
    }


def timestamp(moment: datetime | None) -> str | None:
    return moment.isoformat() if moment else None
