"""Makes sure before the first wave that the rollback can work, and would not spread the change."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..._approval.intent import Intent
from ..._engine.context import Context
from ..._engine.converge import preview, rehearse
from ..._engine.task import DryRun
from ..._model.errors import StackSetError
from ..._model.live import Place, StackSet
from ..._model.plan import Plan
from ..._model.preview import Action
from ..._model.secrets import marked_hidden
from ..._model.stored import DefinitionBackup
from ..._model.wanted import Wanted, WaveScope
from ..._planner.planner import make_plan
from .request import PREVIOUS, Rollback, Rollout
from .rollback import keeps_new_secrets, not_saved, quiet, unguarded
from .spread import check_no_spread
from .way_back import (
    BackupFile,
    baseline_of,
    checked_way_back,
    origin_before,
)


@dataclass(frozen=True)
class CheckedRollback:
    # The digest of what `rollback` asks for.
    asked: str = ""
    saved: DefinitionBackup | None = None
    # This is given where `saved` has yet to be written there.
    due_backup: BackupFile | None = None
    # The rollout makes these resources, and going back in the same run deletes them.
    made: tuple[str, ...] = ()

    def write_backup(self) -> None:
        if self.due_backup and self.saved:
            self.due_backup.write(self.saved)


def check_rollback(context: Context, rollout: Rollout, forward: DryRun, defines: bool) -> CheckedRollback:
    """A rollback that cannot work, or would spread the change, must show now and not after a wave has failed.

    `defines` says whether the run brings a new definition to instances.
    """
    live, changed, back = forward.live, forward.plan.after, rollout.back
    if live.stack_set is None or changed is None or not (back or rollout.backup):
        return CheckedRollback()
    asked, given = PREVIOUS if rollout.to_previous else "", None
    if back and not back.to_previous:
        asked, given = _planned_on(changed, context, back.wanted)
    file = BackupFile.of(context, rollout.backup, live.stack_set) if rollout.backup else None
    origin = origin_before(context, forward, file, rollout.earlier, defines)
    if not (defines or origin.saved):
        return CheckedRollback(asked)

    hidden, saved = marked_hidden(forward.wanted, live), None
    if back and given and defines:
        check_no_spread(origin, changed, given, back.given, hidden)
    elif rollout.to_previous and origin.saved is None:
        raise not_saved(rollout.backup)
    if origin.saved and (rollout.to_previous or file):
        saved = checked_way_back(context, forward, origin)
    made: tuple[str, ...] = ()
    if back and back.when == "failure" and baseline_of(forward):
        made = _check_protection(context, back, origin.saved if back.to_previous else None, changed, forward.plan)
    if back and origin.baseline and keeps_new_secrets(back, origin.baseline, hidden):
        context.warn(
            "NoEcho values cannot be saved, and this rollout may give new ones. Going back keeps those, "
            "so it would reach only the instances that have had the change, and leave the others OUTDATED."
        )
    is_new = origin.is_present or bool(saved and saved.overrides)
    return CheckedRollback(asked, saved, file if is_new else None, made)


def _planned_on(changed: StackSet, context: Context, back: Wanted) -> tuple[str, StackSet | None]:
    """Return what the rollback asks for, and what it would make of the changed set."""
    try:
        found = preview(unguarded(context), back)
        plan = make_plan(found.wanted, replace(found.live, stack_set=changed))
    except StackSetError as error:
        raise error.reworded(f"rollback: {error.message}") from None
    if plan.unmet:
        raise StackSetError(f"rollback: {' '.join(map(str, plan.unmet))}")
    return Intent.of(found.wanted, found.live).asked(True), plan.after


def _check_protection(
    context: Context, back: Rollback, saved: DefinitionBackup | None, changed: StackSet, forward: Plan
) -> tuple[str, ...]:
    """Going back deletes what the change has added, and protect_resources must not find that out after a failure."""
    protection = replace(back.protection, preflight="none")
    if not protection.guards:
        return ()
    made: dict[str, set[Place]] = {}
    for change, places in forward.preview.resources:
        if change.action in (Action.ADD, Action.REPLACE):
            made.setdefault(change.logical_id, set()).update(places)
    scope = WaveScope(going_back=True, backup=saved and replace(saved, overrides=()))
    try:
        wanted = replace(back.wanted, wave=scope, expected_plan=None)
        return rehearse(replace(quiet(context), protection=protection), wanted, changed, made)
    except StackSetError as error:
        raise error.reworded(
            f"rollback: going back would be refused, so the rollout does not begin. {error.message}"
        ) from None
