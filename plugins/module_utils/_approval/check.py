"""Decides whether an approval covers a plan. docs/rollouts.md lists the cases."""

from __future__ import annotations

from collections.abc import Callable, Collection

from .._model.errors import listing
from .._model.live import Live, OuTarget, targets_above
from .._model.operation_ids import may_have_redefined
from .._model.preview import WHOLE_STACK, Change
from .checksum import NO_SET, Checksum, InstanceAction
from .context import ApprovalContext, Author, Event, authors_since, refuse
from .digests import changes_of, identity_of, kept_variants, not_shown, targets_of, via_of, work_of
from .instances import check_instances, check_old_overrides
from .intent import Intent


def check_asked(approved: Checksum, intent: Intent) -> None:
    if approved.asked == intent.asked(intent.knows_what_is_secret):
        return
    if approved.asked == intent.asked(False):
        refuse(
            approved,
            "does not cover the values of the overrides: the set did not declare their parameters in the dry run, "
            "so any of them might have been a secret. It does now.",
        )
    refuse(
        approved,
        "was approved for something else: the definition, the overrides, or the accounts and regions that the "
        "task asks for differ from those of the dry run.",
    )


def check_plan(context: ApprovalContext) -> None:
    if not context.plan.stages:
        return
    if context.approved.expanded != context.intent.expanded():
        context.require_organization()
        context.refuse(
            "was approved for something else: the task's targets expand to other accounts or regions than they "
            "did in the dry run."
        )
    if context.approved.identity not in (NO_SET, identity_of(context.intent.live)):
        context.refuse("was approved for a stack set that has been deleted since, whatever bears its name now.")
    writes_to_set = any(call.settings for call in context.plan.calls)
    if writes_to_set:
        _check_definition(context)
    for action, places in work_of(context.plan, context.intent.wanted).items():
        check_instances(context, action, places)
    check_old_overrides(context)
    if context.plan.targets_added or context.plan.targets_removed:
        _check_targets(context)
    if not writes_to_set:
        _check_losses(context, lambda change: True)
    elif context.plan.action == "update" and _others_have_updated(context):
        # The definition is as approved, and someone's try at it may have left stacks behind. Overrides can differ.
        _check_losses(context, lambda change: change.logical_id != WHOLE_STACK)


def _check_definition(context: ApprovalContext) -> None:
    changes = changes_of(context.intent, context.plan)
    unseen = [option for option, old in changes.items() if old not in context.approved.changes]
    if unseen == ["parameters"] and context.only_secrets_change and not context.redefinitions():
        unseen = []
    if changes and _was_taken_back(context):
        unseen = list(changes)
    if unseen and context.approved.identity == NO_SET:
        context.refuse("is void: someone else has created the stack set since the dry run, and not as approved.")
    if unseen or context.approved.kept not in kept_variants(context.intent, context.plan):
        what = listing(unseen) if context.plan.action == "update" else ""
        operations = context.redefinitions()
        context.refuse(
            f"is void: someone else has changed the set's {what or 'template, parameters, tags or settings'} "
            f"since the dry run{f' (operation {listing(operations, 3)})' if operations else ''}, "
            "and the task would write to the set."
        )


def _was_taken_back(context: ApprovalContext) -> bool:
    """The set may be as it was in the dry run only because someone has undone this very change."""
    since = authors_since(context.approved, context.intent.live.operations.values())
    authors = [author for operation, author in since.items() if may_have_redefined(operation)]
    return Author.OWN in authors and authors[-1] is Author.OTHER


def _others_have_updated(context: ApprovalContext) -> bool:
    since = authors_since(context.approved, context.intent.live.operations.values())
    return any(operation.action == "UPDATE" and author is not Author.OWN for operation, author in since.items())


def _check_losses(context: ApprovalContext, counts: Callable[[Change], bool]) -> None:
    """Someone else's change may have made the approved work more destructive than it was."""
    if context.approved.losses is None or not (context.plan.to_update or context.plan.to_delete):
        return
    updates = [event for event in context.foreign if event.operation.action == "UPDATE"]
    if not updates:
        return
    # A failed try hides from the preview what an instance runs, though that try has passed this very check.
    tried = {place for event in context.own_after(updates) for place in event.places}
    for change, lost_in in not_shown(context.read_preview(), context.approved.losses):
        places = lost_in - tried if change.logical_id == WHOLE_STACK else lost_in
        causes = [
            event.operation.operation_id
            for event in updates
            if may_have_redefined(event.operation) or not places.isdisjoint(event.places)
        ]
        if places and causes and counts(change):
            context.refuse(
                f"is void: someone else has updated the set since the dry run (operation {listing(causes, 3)}), "
                "and the task may now lose a resource that the preview did not show: "
                f"{change.subject} in {listing(sorted(places), 3)}."
            )


def _check_targets(context: ApprovalContext) -> None:
    """A digest cannot hold OU targets, which AWS lists only in part. So the history has to vouch for them."""
    approved, plan, live = context.approved, context.plan, context.intent.live
    have_changed = targets_of(live) != approved.targets
    added = {target for target in plan.targets_added if _widens(live, target)}
    # AWS may drop a target along with its last instance, and the task then puts it back.
    if approved.changes_targets or approved.identity == NO_SET or approved.work.get(InstanceAction.REMOVE):
        # Someone's removal of a target, or of one above it, makes the task add what the plan took as given.
        strangers = {
            target
            for target in added
            if have_changed and _was_named(context, "DELETE", (target, *targets_above(live.organization, target)))
        }
        _refuse_any(context, "add", strangers)
    elif added:
        if not _foreign(context, "DELETE"):
            # Only the organization shows that an OU lies below a target, and so needs none of its own.
            context.require_organization()
        _refuse_any(context, "add", added)
    _check_ous_for_accounts(context, added)
    removed = set(plan.targets_removed)
    if approved.changes_targets:
        removed = {target for target in removed if have_changed and _was_named(context, "CREATE", [target])}
    _refuse_any(context, "remove", removed)


def _check_ous_for_accounts(context: ApprovalContext, added: Collection[OuTarget]) -> None:
    """The task's options do not name these OUs, so they can differ while all that the task asks for is the same."""
    ous = set(context.plan.ous_for_accounts.values())
    for_accounts = sorted(target for target in added if target.ou in ous)
    if for_accounts and context.approved.via != via_of(context.plan) and not _was_planned_as_self_managed(context):
        context.refuse(
            "is void: an account has moved since the dry run, or someone has changed the set's OU targets. "
            f"The task might now add an OU target that the plan did not list. It would add {listing(for_accounts)}."
        )


def _was_planned_as_self_managed(context: ApprovalContext) -> bool:
    """Ahead of the set, a dry run that names no OU cannot know that it needs any."""
    approved = context.approved
    return approved.identity == NO_SET and not (approved.via or any(scope.ous for scope in context.intent.scopes))


def _refuse_any(context: ApprovalContext, verb: str, strangers: Collection[OuTarget]) -> None:
    if strangers:
        context.refuse(
            f"is void: the task would {verb} an OU target that the plan did not list: {listing(sorted(strangers))}."
        )


def _widens(live: Live, target: OuTarget) -> bool:
    """A retry may go through the OU that an instance reports. Below a target, that OU brings no account in."""
    return live.targets.isdisjoint(targets_above(live.organization, target))


def _was_named(context: ApprovalContext, action: str, targets: Collection[OuTarget]) -> bool:
    """Say whether someone else's operation has named one of these targets."""
    return any(_names(event, *target) for event in _foreign(context, action) for target in targets)


def _foreign(context: ApprovalContext, action: str) -> list[Event]:
    return [event for event in context.foreign if event.operation.action == action]


def _names(event: Event, ou: str, region: str) -> bool:
    """An operation on an empty OU has no results, and so may have been for any region."""
    return ou in event.operation.ous and (not event.places or any(place.region == region for place in event.places))
