"""Looks at a few instances of each failure, and inside their accounts where the task has a role for that."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice

from .._aws import events
from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError, listing
from .._model.hints import arose_in_the_stack, is_failed_validation
from .._model.live import Insight, Operation, OperationResult, Place, Record, RootCause
from .._model.secrets import hidden_names
from .._results.failures import by_reason
from .._template.masking import HiddenProperties, defaults_of
from .._template.template import summary_if_readable
from .context import Context
from .waiter import catching_up

_SAMPLES = 3
# A read may lag. Or a later operation has reached the instance, and then no wait helps.
_LOOKS = 4
_MAX_CAUSES = 20


def diagnose(context: Context, api: StackSetApi, operation: Operation, record: Record) -> None:
    """Add insights to the record. A look that fails costs the task nothing but a warning."""
    if operation.action == "DETECT_DRIFT":
        return
    failed = record.failed[operation.operation_id]
    for result in failed:
        record.insights.pop(result.place, None)
    inner = (result for result in record.failures if arose_in_the_stack(result.reason or ""))
    fresh, limit = set(failed), _SAMPLES if context.member_role_name else 1
    samples = []
    for alike in list(by_reason(inner, context.secrets).values())[:_MAX_CAUSES]:
        seen = sum(result.place in record.insights for result in alike)
        samples += _spread(sorted(filter(fresh.__contains__, alike), key=lambda item: item.place), limit - seen)
    errors: dict[Place, StackSetError] = {}
    for result in samples:
        try:
            _look_at(context, api, operation, result, record)
        except StackSetError as error:
            errors[result.place] = error
            if error.ends_task:
                break
    if errors and context.member_role_name:
        first = errors[min(errors)].message
        context.warn(f"The cause of the failure cannot be read from the stack of {listing(sorted(errors))}. {first}")


def _spread(results: list[OperationResult], count: int) -> list[OperationResult]:
    """Neighbours in the list share an account, so the samples lie far apart."""
    count = min(count, len(results))
    return [results[index * (len(results) - 1) // max(1, count - 1)] for index in range(count)]


def _look_at(context: Context, api: StackSetApi, operation: Operation, result: OperationResult, record: Record) -> None:
    place, members = result.place, context.members
    stack_id = None
    for _look in islice(catching_up(context, f"the instance of {place}"), _LOOKS):
        described = api.instance(place)
        stack_id = described[0].stack_id if described else None
        # Each try of a creation has a stack of its own.
        is_settled = stack_id and operation.action != "CREATE"
        if is_settled or (described and described[0].last_operation_id == operation.operation_id):
            break
    record.insights[place] = Insight(stack_id)
    if not members.role_name:
        return
    stack_id = stack_id or events.stack_made_by(members, place, api.name, operation)
    if stack_id is None:
        return
    record.insights[place] = Insight(stack_id)
    if is_failed_validation(result.reason or ""):
        trail = events.failed_validation(members, place, stack_id)
    else:
        trail = events.trail_of(members, place, stack_id, operation)
    record.insights[place] = Insight(stack_id, masked_cause(context, place, trail.steps), trail.stuck)


def masked_cause(context: Context, place: Place, steps: Iterable[RootCause]) -> RootCause | None:
    """Return the last step. Where a secret leads to it, which may be an old one, only ordinary words stay."""
    way, secrets = list(steps), context.secrets
    if not way:
        return None
    verdicts = [secrets.takes_unknown(way[0].logical_id), *(_takes_secret(context, place, step) for step in way)]
    mask = secrets.ordinary_words if any(verdicts) else secrets.scrub
    return way[-1]._replace(reason=mask(way[-1].reason))


def _takes_secret(context: Context, place: Place, step: RootCause) -> bool:
    try:
        text = context.members.template(place, step.stack_id)
    except StackSetError as error:
        if error.ends_task:
            raise
        return True
    named = context.secrets.named
    context.secrets.add(defaults_of(text, named))
    return HiddenProperties(text, hidden_names(named, summary_if_readable(text), None)).covers(step.logical_id)
