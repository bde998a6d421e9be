"""Failed instances, grouped by cause."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from .._model import hints
from .._model.errors import counted, listing
from .._model.live import Insight, OperationResult, Place, Record, RootCause
from .._model.secrets import Secrets

# With these caps the result of 600 accounts x 17 regions, all failed, still fits an AWX event.
_MAX_CAUSES = 50
_MAX_LISTED_INSTANCES = 2000
_CAUSES_IN_MESSAGE = 3
_ACCOUNTS_IN_BLOCK = 5
_STACK_IDS = re.compile(r"arn:[\w-]+:cloudformation:[\w-]+:\d{12}:stack/[\w-]+/[\w-]+")
_REQUEST_IDS = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}|(?<=Request ID: )[^\s;,)]+")


class _Cause(NamedTuple):
    # AWS's reason, or the root cause, without what differs from one instance to the next.
    general: str
    is_root: bool = False


def by_reason(results: Iterable[OperationResult], secrets: Secrets) -> dict[str, list[OperationResult]]:
    """Reasons that differ only in account, region and ids are one. The most frequent comes first."""
    alike: dict[str, list[OperationResult]] = {}
    for result in results:
        alike.setdefault(_general(_reason(result, secrets), result.place), []).append(result)
    return dict(sorted(alike.items(), key=lambda item: (-len(item[1]), item[0])))


def _reason(result: OperationResult, secrets: Secrets) -> str:
    return secrets.scrub_reason(result.reason or "AWS gave no reason.")


def _general(text: str, place: Place) -> str:
    text = _STACK_IDS.sub("<stack>", text).replace(place.account, "<account>").replace(place.region, "<region>")
    return _REQUEST_IDS.sub("<id>", text)


def _by_cause(
    results: Iterable[OperationResult], secrets: Secrets, insights: Mapping[Place, Insight]
) -> list[tuple[_Cause, list[OperationResult]]]:
    """The instances that were not looked at go with those that were, unless those differ among themselves."""
    causes: dict[_Cause, list[OperationResult]] = {}
    for general, alike in by_reason(results, secrets).items():
        seen = {item.place: insights[item.place].cause for item in alike if item.place in insights}
        roots = {place: _Cause(_general(_as_reason(root), place), True) for place, root in seen.items() if root}
        others = next(iter(roots.values())) if len(set(roots.values())) == 1 else _Cause(general)
        for result in alike:
            causes.setdefault(roots.get(result.place, others), []).append(result)
    return sorted(causes.items(), key=lambda cause: (-len(cause[1]), cause[0]))


def _as_reason(root: RootCause) -> str:
    return f"ResourceLogicalId:{root.logical_id}, ResourceType:{root.type}, ResourceStatusReason:{root.reason}"


def grouped_failures(
    results: Iterable[OperationResult], secrets: Secrets, record: Record | None = None
) -> list[dict[str, Any]]:
    """Group failures by cause, the largest first. `record` holds what was seen inside the accounts."""
    record = record or Record()
    ranked = _by_cause(results, secrets, record.insights)
    shown, rest = (ranked, []) if len(ranked) <= _MAX_CAUSES else (ranked[: _MAX_CAUSES - 1], ranked[_MAX_CAUSES - 1 :])
    groups = [(_told(members, secrets, record), members) for _cause, members in shown]
    if rest:
        reason = f"{len(rest)} other reasons; cfn_stack_set_info has each."
        told = {"reason": reason, "root_cause": None, "hint": hints.hint_for_reason(reason, record.repair)}
        groups.append((told, [result for _cause, members in rest for result in members]))
    listed = _MAX_LISTED_INSTANCES // max(1, len(groups))
    return [
        {**told, "count": len(members), "instances": [place._asdict() for place in _places(members)[:listed]]}
        for told, members in groups
    ]


def _places(results: list[OperationResult]) -> list[Place]:
    return sorted(result.place for result in results)


def _told(members: list[OperationResult], secrets: Secrets, record: Record) -> dict[str, Any]:
    reasons = {_reason(result, secrets) for result in members}
    reason = reasons.pop() if len(reasons) == 1 else next(iter(by_reason(members, secrets)))
    seen = {place: record.insights[place] for place in _places(members) if place in record.insights}
    root = next((insight.cause for insight in seen.values() if insight.cause), None)
    # A secret may have become known since the event was read.
    root = root and root._replace(reason=secrets.scrub(root.reason))
    hint = hints.hint_for_reason(_as_reason(root) if root else reason, record.repair)
    if root and _general(root.reason, min(seen)) not in _general(reason, min(seen)):
        hint = f"{root.sentence} {hint}"
    if any(insight.stuck for insight in seen.values()):
        hint = f"{hint} {hints.stuck(record.repair)}"
    elif seen and not root:
        hint = f"{hint} {_way_to_the_events(min(seen), seen[min(seen)], reason, record.repair)}"
    return {"reason": reason, "root_cause": root and root._asdict(), "hint": hint}


def _way_to_the_events(place: Place, insight: Insight, reason: str, repair: hints.Repair) -> str:
    offer = "" if repair.role_name else "With member_role_name, the task reads the cause itself. "
    if insight.stack_id is None:
        command = "list-stacks --stack-status-filter DELETE_COMPLETE"
        what = f"To find its stack, StackSet-{repair.name}-…"
    elif hints.is_failed_validation(reason):
        command = f"describe-events --stack-name {insight.stack_id} --filters FailedEvents=true"
        what = "To see the events (after a rollback, add the --operation-id that describe-stacks shows)"
    else:
        command, what = f"describe-stack-events --stack-name {insight.stack_id}", "To see the events"
    return f"{offer}{what}, run in account {place.account}: aws cloudformation {command} --region {place.region}"


def failure_message(record: Record, secrets: Secrets) -> str | None:
    """Tell the causes, how the operations ended and how much was cancelled. Return None if nothing went wrong."""
    failures, broken = record.failures, record.broken
    if not failures and not broken:
        return None
    groups = grouped_failures(failures, secrets, record)
    sentences = [f"{counted(len(failures), 'instance')} failed."] if failures else []
    for group in groups[:_CAUSES_IN_MESSAGE]:
        sentences += _block(group, record.account_names or {})
    if len(groups) > _CAUSES_IN_MESSAGE:
        sentences.append(f"`failures` has {counted(len(groups) - _CAUSES_IN_MESSAGE, 'more cause')}.")
    for operation in broken:
        ending = {"STOPPED": "was stopped by someone (STOPPED)", "SUCCEEDED": f"counts {operation.failed_count} failed"}
        reason = f": {secrets.scrub_reason(operation.reason).rstrip('.')}" if operation.reason else ""
        sentences.append(f"Operation {operation.operation_id} {ending.get(operation.status, 'ended FAILED')}{reason}.")
    if record.cancelled and broken:
        sentences.append(f"Cancelled, never tried: {counted(record.cancelled, 'instance')}.")
    return "\n".join(sentences)


def _block(cause: Mapping[str, Any], names: Mapping[str, str]) -> Iterator[str]:
    regions: dict[str, list[str]] = {}
    for instance in cause["instances"]:
        regions.setdefault(instance["account"], []).append(instance["region"])
    shown = list(regions.items())[:_ACCOUNTS_IN_BLOCK]
    yield f"- {counted(cause['count'], 'instance')}: {cause['reason'].rstrip('.')}."
    for account, where in shown:
        name = "".join(filter(str.isprintable, names.get(account, "")))
        yield f"    {account} in {listing(where, 4)}" + (f" ({name})" if name else "")
    rest = cause["count"] - sum(len(where) for _account, where in shown)
    if rest:
        yield f"    and {rest} more"
    yield f"  {cause['hint']}"
