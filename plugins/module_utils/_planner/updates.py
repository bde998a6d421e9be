"""Plans work on instances that exist and stay: the rollout, retries and overrides."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import filterfalse

from .._model.errors import Failure, StackSetError, counted, listing
from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Baseline, Kind, kind_of, mark_of_last_redefinition, read_mark
from .._model.organization import ous_above, ous_around
from .._model.parameters import Overrides
from .._model.plan import Call, Done, Notes, Stage, Unmet
from .._model.secrets import marked_hidden
from .._model.text import MASK
from .._model.wanted import Wanted
from .addressing import Addressee, Batch, stages_for
from .baseline import digests_of, facts_of, left_out, recorded_baseline
from .definition import SETTINGS_ONLY, DefinitionPlan, gives_settings_of_instances
from .instance_state import InstanceState
from .overrides import applicable, as_sent, call_with, differences
from .scopes import expand, without_instance
from .unseen_values import blurred_names, digests_for, has_fingerprint, instance_holds, note_unverified, refuse_hidden

_UPDATES = (Kind.UPDATE, Kind.SECRETS, Kind.RETRY)


def owns_last_update(wanted: Wanted, live: Live) -> bool:
    """A task that gives only settings finishes an update of settings, and never someone's canary of a template."""
    if wanted.owns_rollout:
        return True
    mark = mark_of_last_redefinition(live.operations.values())
    return bool(mark and mark.settings_only and wanted.definition and gives_settings_of_instances(wanted.definition))


@dataclass(frozen=True)
class UpdatePlanner:
    wanted: Wanted
    live: Live
    after: StackSet
    # It holds only the instances that stay and are not about to be created.
    states: Mapping[Place, InstanceState]
    done: Done
    notes: Notes

    def rollout(self, definition: DefinitionPlan, creating: Iterable[Place]) -> tuple[dict[Place, str], list[Stage]]:
        """Send a new definition to every instance or to one wave, or the stored one to those left behind."""
        reachable = {place for place, state in self.states.items() if state is not InstanceState.UNREACHABLE}
        wave = self._wave(creating)
        chosen = reachable if wave is None else reachable & wave
        update = definition.rollout
        if update is None:
            own_work = self.wanted.retry_outdated and owns_last_update(self.wanted, self.live)
            retrying = self.done.definition or wave is not None or own_work
            behind = {place for place in chosen if retrying and self._lacks_definition(place)}
            return {place: self._why_behind(place) for place in behind}, self._retry_stages(behind)

        changes = ", ".join(option for option in definition.changes if option not in SETTINGS_ONLY)
        reasons = dict.fromkeys(chosen, "force_update" if changes == "force_update" else f"new {changes}")
        if not reachable or (wave is None and len(self._in_turns(chosen)) == 1):
            return reasons, [(replace(update, places=frozenset(chosen)),)]
        if not chosen:
            self.notes.lacks(
                Unmet.INSTANCE,
                "update_targets matches no instance that can be updated, and AWS stores a new definition only "
                "by rolling it out to one. Name accounts, OUs or regions that have an instance.",
            )
            return {}, [(update,)]
        # Only the first call carries the definition: a second one would mark the first one's instances outdated.
        (first, *others), *later = self._retry_stages(chosen)
        opening = replace(update, address=first.address, places=first.places)
        return reasons, [stage for stage in ((opening,), tuple(others), *later) if stage]

    def overrides(
        self,
        overrides: Mapping[Place, Overrides],
        own: Iterable[Place],
        hidden: frozenset[str],
        updated: Collection[Place],
    ) -> tuple[dict[Place, str], list[Batch]]:
        reasons = {}
        chosen: dict[Overrides | None, set[Place]] = {}
        for place in filterfalse(self.wanted.defers, own):
            state = self.states.get(place)
            # The update creates a missing stack, and a task without targets has no creation to give it its overrides.
            gets_a_stack = place in updated and not (self.wanted.groups or self.wanted.is_going_back)
            if state in (None, InstanceState.UNREACHABLE) or (
                state is InstanceState.CREATION_FAILED and not gets_a_stack
            ):
                continue
            stored = self.live.overrides.get(place, {})
            wanted = applicable(overrides[place], stored) if place in overrides else None
            reason = self._why_override(place, wanted, stored, hidden)
            if reason:
                reasons[place] = reason
                chosen.setdefault(as_sent(wanted), set()).add(place)
        return reasons, [self._batch(call_with(Kind.OVERRIDE, key), places) for key, places in chosen.items()]

    def warn_of_rest(self, planned: Iterable[Place], own: frozenset[Place] | None) -> None:
        """Warn of the instances that are not current, and that this task leaves so."""
        left = self.states.keys() - set(planned)
        cures = {
            InstanceState.BEHIND: "A cfn_stack_set task that gives the template or parameters brings them up to date.",
            InstanceState.CREATION_FAILED: "A task that has them in its targets tries again.",
            InstanceState.OVERRIDE_FAILED: "A task that gives their parameter_overrides tries again.",
        }
        if self.wanted.leaves_work_for_later:
            return
        if self.wanted.update_targets:
            del cures[InstanceState.BEHIND]
        for state, cure in cures.items():
            places = sorted(place for place in left if self.states[place] is state and (own is None or place in own))
            if places:
                self.notes.warnings.append(
                    f"This task leaves {counted(len(places), 'instance')} OUTDATED ({state.value}): "
                    f"{listing(places, 5)}. {cure if self.wanted.retry_outdated else 'retry_outdated is false.'}"
                )

    def brought_along(self, definition: DefinitionPlan) -> frozenset[Place]:
        """Return the instances to which an update of settings would also bring a template or parameters."""
        if definition.rollout is None or owns_last_update(self.wanted, self.live):
            return frozenset()
        return frozenset(place for place, state in self.states.items() if state is InstanceState.BEHIND)

    def finished_rollout(self, definition: DefinitionPlan, rolled_out: Iterable[Place]) -> int:
        """Count the instances that a canary or a wave has left out, and that this task brings the change to."""
        if self.wanted.update_targets or self.wanted.wave or self.done.definition:
            return 0
        recorded = recorded_baseline(self.live)
        if recorded and self._returns_to(recorded, definition):
            return 0
        waiting = [
            place
            for place in left_out(self.live).intersection(rolled_out)
            # An ordinary update that failed leaves CANCELLED instances too.
            if recorded or self.live.instances[place].detailed_status != "CANCELLED"
        ]
        if waiting and recorded and recorded.in_waves and not self.wanted.may_finish_rollout:
            raise StackSetError(
                "A rollout in waves has halted, and this would bring its change to "
                f"{counted(len(waiting), 'instance')} at once ({listing(sorted(waiting), 5)}). To go on in waves, add "
                f"its waves to {self.wanted.written_in}. To take it back, give the old template, parameters and tags. "
                "To finish it at once, add waves: none.",
                Failure.HALTED_ROLLOUT,
            )
        if waiting:
            self.notes.warnings.append(
                f"This task finishes a halted rollout: {counted(len(waiting), 'instance')} that a canary or a wave "
                f"left out would get the set's present definition ({listing(sorted(waiting), 5)}). "
                "If that rollout was halted on purpose, take it back or resume it first."
            )
        return len(waiting)

    def _returns_to(self, baseline: Baseline, definition: DefinitionPlan) -> bool:
        """Say whether the task asks for just what the instances outside the waves still run."""
        if digests_of(facts_of(self.after, marked_hidden(self.wanted, self.live))) != baseline.parts:
            return False
        if baseline.going_back:
            return not baseline.uncertain
        return definition.rollout is not None and bool(definition.rollout.no_echo_values or not baseline.secrets_differ)

    def _wave(self, creating: Iterable[Place]) -> set[Place] | None:
        wave = self.wanted.wave
        if wave and wave.parts is not None:
            return set(filter(wave.holds, self.states))
        if self.wanted.update_targets is None:
            return None
        scope = expand(self.wanted.update_targets, self.live, self.after.service_managed)
        for problem in without_instance(scope, {*self.live.instances, *creating}):
            self.notes.lacks(Unmet.INSTANCE, problem)
        return set(scope.places())

    def _lacks_definition(self, place: Place) -> bool:
        """An update of all instances would create the missing stacks too, so the waves have to."""
        state, instance = self.states[place], self.live.instances[place]
        if state is InstanceState.CREATION_FAILED and self.wanted.wave and not self.wanted.is_going_back:
            return instance.detailed_status == "PENDING" or kind_of(instance.last_operation_id) in _UPDATES
        return state is InstanceState.BEHIND

    def _why_behind(self, place: Place) -> str:
        return {
            "FAILED": "retry of a failed update",
            "CANCELLED": "retry of a cancelled update",
            "SKIPPED_SUSPENDED_ACCOUNT": "the account is active again",
        }.get(self.live.instances[place].detailed_status, "behind the stack set's definition")

    def _why_override(
        self, place: Place, wanted: Overrides | None, stored: Mapping[str, str], hidden: frozenset[str]
    ) -> str | None:
        forced = self.wanted.force_update and place not in self.done.places
        if wanted is None:
            return "force_update" if forced and self.wanted.definition is None else None
        call = call_with(Kind.OVERRIDE, wanted)
        blurred = blurred_names(call.parameters or {}, stored)
        # Nobody knows whether AWS masks the override of a NoEcho parameter. Where it does not, that can be compared.
        secrets = call.no_echo_values if any(stored.get(name, MASK) == MASK for name in call.no_echo_values) else {}
        unverified = bool(secrets) and not has_fingerprint(self.wanted, secrets)
        # An earlier wave may have made the instance.
        is_new = place in self.done.places or self.done.earlier_wave
        if unverified:
            note_unverified("parameter_overrides", secrets, self.wanted, is_new, self.notes)
        if not is_new:
            refuse_hidden("parameter_overrides", blurred, self.wanted)
        # An instance that is behind may have the value of a hidden parameter that the template has dropped.
        changed = differences(wanted, stored, hidden.union(stored.keys() - self.live.declared.keys()))
        if changed:
            return f"override {', '.join(changed)}"
        if secrets and not unverified and not instance_holds(place, self.wanted, self.live, secrets):
            return f"NoEcho override {', '.join(secrets)} has no matching fingerprint"
        if set(blurred) - hidden and not self._has_sent(call, place):
            return f"override {', '.join(blurred)}, which AWS shows with question marks"
        retrying = self.wanted.retry_outdated or place in self.done.places
        if retrying and self.states[place] is InstanceState.OVERRIDE_FAILED:
            return "retry of a failed override"
        # A forced update of the set reaches every instance already; it lacks only their secrets.
        return "force_update" if forced and (unverified or blurred or self.wanted.definition is None) else None

    def _has_sent(self, call: Call, place: Place) -> bool:
        mark = read_mark(self.live.override_operations.get(place))
        return mark is not None and mark.blurred == digests_for(call, marked_hidden(self.wanted, self.live))

    def _retry_stages(self, places: set[Place]) -> list[Stage]:
        batches = [self._batch(Call(Kind.RETRY, settings=self.after), turn) for turn in self._in_turns(places)]
        order, organization = self.wanted.region_order, self.live.organization
        return [stage for batch in batches for stage in stages_for([batch], order, organization)]

    def _in_turns(self, places: set[Place]) -> list[set[Place]]:
        """A rollback begins with the instances that have the change."""
        changed = self.wanted.wave and self.wanted.wave.changed
        first = set(filter(changed.holds, places)) if changed else set()
        return [turn for turn in (first, places - first) if turn]

    def _batch(self, call: Call, places: set[Place]) -> Batch:
        """Address the instances by the OU that each reports.

        Where that is in doubt, updates allow the account alone.
        """
        organization = self.live.organization
        ous = {place: self.live.instances[place].ou or "" for place in places}
        if not all(ou in ous_around(organization, place.account) for place, ou in ous.items()):
            ous = dict.fromkeys(places, "")
        cells = frozenset((Addressee(ou, place.account), place.region) for place, ou in ous.items())
        if self.wanted.expected_plan:
            return Batch(call, cells)
        return Batch(call, cells, frozenset(ous.values()) - self._ous_with_strays())

    def _ous_with_strays(self) -> set[str]:
        """Sent whole, these OUs could also reach an account that they deployed to and that has since moved away."""
        organization, found = self.live.organization, set[str]()
        for place, instance in self.live.instances.items():
            if organization and instance.ou and instance.ou not in ous_around(organization, place.account):
                found.update((instance.ou, *ous_above(organization, instance.ou)))
        return found
