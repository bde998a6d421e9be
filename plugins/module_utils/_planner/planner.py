"""The planner: wanted state and live state in, plan out. No I/O, no boto3, no Ansible."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from .._model.errors import Failure, StackSetError, key_name, listing
from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Kind
from .._model.parameters import Overrides, Value, indirect_names, no_echo_texts, nothing_to_keep
from .._model.plan import Call, Done, Notes, Plan, Stage, Unmet
from .._model.secrets import hidden_for, marked_hidden, unknown_hidden_name
from .._model.summary import Summary
from .._model.wanted import Wanted
from .additions import AdditionPlanner
from .addressing import stages_for
from .definition import DefinitionPlan, plan_definition
from .instance_state import InstanceState, state_of
from .kept_values import check_overrides, newly_constrained, unfit_overrides
from .overrides import Rules, expand_rules, group_overrides, overrides_by_place, restored_overrides
from .removals import (
    Removals,
    check_max_deletions,
    removal_stages,
    remove_everything,
    remove_scope,
    remove_uncovered,
    still_to_remove,
    with_reasons,
)
from .scopes import Scope, expand_groups, places_in, unmatched_tags
from .settings import placeholder_set
from .unseen_values import has_fingerprint, note_unverified
from .updates import UpdatePlanner

NOTHING_DONE = Done()


def make_plan(wanted: Wanted, live: Live, done: Done = NOTHING_DONE) -> Plan:
    notes = Notes()
    _check_references(wanted, live, notes)
    scopes = expand_groups(wanted, live)
    overrides = group_overrides(wanted, live, notes)
    rules = expand_rules(wanted, live, scopes, notes)
    definition = DefinitionPlan(live.stack_set)
    if wanted.definition:
        definition = plan_definition(wanted, wanted.definition, live, done, notes)
    removals = still_to_remove(_removals(wanted, live, scopes, notes), live, done)

    for problem in filter(None, (unmatched_tags(scope, live) for scope in scopes)):
        if wanted.purge_instances and removals.places:
            cure = "Nothing is purged on that basis: correct the tags, or drop the group."
            raise StackSetError(f"{problem} {cure}", Failure.UNMATCHED_TAGS)
        notes.warnings.append(problem)
    if changing := sorted({place for scope in scopes for place in scope.changing}):
        notes.warnings.append(
            f"{listing(sorted({place.region for place in changing}))} is being enabled or disabled, so the task "
            f"neither creates nor removes a stack there: {listing(changing)}. Run it again once AWS has finished."
        )
    tagged = (*scopes, *(rule.scope for rule in rules.in_order))
    declared = live.declared
    layers = [*filter(None, overrides), *(rule.values for rule in rules.in_order)]
    undeclared = {name for values in layers for name, _value in values if name not in declared}
    for values in layers:
        notes.indirect.update(indirect_names({name: value.text for name, value in values}, live.summary or Summary()))
    if wanted.max_deletions is not None:
        check_max_deletions(wanted.max_deletions, removals, wanted, live, done)

    to_delete, to_detach = with_reasons(removals, wanted, live)
    plan = Plan(
        changes=definition.changes,
        before=live.stack_set,
        after=definition.after,
        to_delete=to_delete,
        to_detach=to_detach,
        targets_removed=removals.targets,
        stages=(
            *_alone(definition.before_removals),
            *removal_stages(removals, wanted, live, done),
            *_alone(definition.after_removals),
        ),
        unmatched_tags=tuple(scope.targets.option for scope in tagged if unmatched_tags(scope, live)),
        complete=wanted.set_absent or live.organization_problem is None,
        scope=_own_places(wanted, scopes, removals),
    )
    if wanted.set_absent and live.stack_set:
        if live.instances.keys() - removals.places:
            raise StackSetError(f"{wanted.stack_set.name} cannot be deleted while instances that failed to go remain.")
        plan = replace(plan, action="delete", stages=(*plan.stages, (Call(Kind.DELETE_SET, settings=live.stack_set),)))
    elif not (wanted.set_absent or wanted.groups_absent):
        hidden = hidden_for(wanted, live) | undeclared
        plan = _with_instances(plan, wanted, live, scopes, definition, overrides, rules, hidden, done, notes)
    return _with_notes(replace(plan, after=_predicted(plan, live)), live, notes)


def _check_references(wanted: Wanted, live: Live, notes: Notes) -> None:
    name, stack_set = wanted.stack_set.name, live.stack_set
    if wanted.set_absent or wanted.groups_absent:
        return
    if stack_set is None and wanted.stack_set.stack_set_id:
        raise StackSetError(
            f"name: there is no stack set with the id {wanted.stack_set.stack_set_id!r}, and a new one would get "
            f"another id. Give the name alone: {name}."
        )
    if stack_set is None and wanted.definition is None:
        notes.lacks(
            Unmet.STACK_SET,
            f"stack_set_name: there is no stack set {name!r} in {live.home_region} for call_as {wanted.call_as}. "
            "Create it with cfn_stack_set first, or correct the name, region or call_as.",
        )
    known = {*live.declared, *live.stored_parameters}
    for unknown in (
        sorted(wanted.no_log_parameters - known) if (stack_set or live.summary) and not wanted.is_going_back else ()
    ):
        problem = unknown_hidden_name(unknown, known)
        if wanted.definition:
            # A misspelt name would let the value that it was meant to hide into the diff.
            raise StackSetError(problem)
        notes.lacks(Unmet.PARAMETER, problem)


def _removals(wanted: Wanted, live: Live, scopes: Sequence[Scope], notes: Notes) -> Removals:
    if wanted.purge_instances and live.organization_problem and not wanted.set_absent:
        raise StackSetError(
            f"purge_instances is true, and the task cannot tell which instances its groups cover. "
            f"{live.organization_problem} Allow the Organizations reads, or take purge_instances out of "
            f"{wanted.written_in}."
        )
    if live.stack_set is None or wanted.leaves_work_for_later:
        return Removals()
    if wanted.set_absent:
        return remove_everything(wanted, live)
    if wanted.groups_absent:
        return remove_scope(scopes[0], live, notes)
    return remove_uncovered(scopes, live, notes) if wanted.purge_instances else Removals()


def _own_places(wanted: Wanted, scopes: Sequence[Scope], removals: Removals) -> frozenset[Place] | None:
    if not scopes or wanted.purge_instances:
        return None
    return removals.places.union(*(scope.places() for scope in scopes))


def _alone(calls: Sequence[Call]) -> list[Stage]:
    return [(call,) for call in calls]


def _with_instances(
    plan: Plan,
    wanted: Wanted,
    live: Live,
    scopes: Sequence[Scope],
    definition: DefinitionPlan,
    scope_overrides: Sequence[Overrides | None],
    rules: Rules,
    hidden: frozenset[str],
    done: Done,
    notes: Notes,
) -> Plan:
    after = definition.after or placeholder_set(wanted, live.stack_set)
    restored = restored_overrides(wanted, live)
    overrides = restored or rules.over(overrides_by_place(scopes, scope_overrides))
    additions = AdditionPlanner(
        wanted,
        live,
        after,
        scopes,
        scope_overrides,
        overrides,
        hidden,
        plan.targets_removed,
        done,
        notes,
    ).plan()

    busy = {*plan.to_delete, *plan.to_detach, *additions.places, *done.given_up}
    states = {place: state_of(instance, live) for place, instance in live.instances.items() if place not in busy}
    updates = UpdatePlanner(wanted, live, after, states, done, notes)
    rolled_out, rollout_stages = updates.rollout(definition, additions.places)
    # One instance's overrides must not keep all the others from going back.
    if not wanted.is_going_back:
        check_overrides(wanted, live, rolled_out, hidden, notes)
    wanted_places = frozenset(restored) or rules.reach or places_in(scopes)
    overridden, override_batches = updates.overrides(overrides, wanted_places, hidden, rolled_out)
    to_update = {**rolled_out, **overridden}
    to_update.update({place: f"{rolled_out[place]}; {overridden[place]}" for place in rolled_out.keys() & overridden})
    updates.warn_of_rest(to_update, None if wanted.definition else plan.scope)
    _warn_of_hidden_parameters(definition, overrides, notes)
    passed_over = (InstanceState.UNREACHABLE, InstanceState.CREATION_FAILED)
    deployed = {place for place, state in states.items() if state not in passed_over}
    _check_kept_overrides(overrides, deployed | additions.places.keys(), wanted, live, notes)
    for values in {overrides[place] for place in additions.places.keys() & overrides.keys()}:
        secrets = no_echo_texts(dict(values))
        if secrets and not has_fingerprint(wanted, secrets):
            note_unverified("parameter_overrides", secrets, wanted, True, notes)

    # The definition goes first, retries of it too: an override needs its parameter in the instance's template.
    instance_stages = stages_for([*additions.batches, *override_batches], wanted.region_order, live.organization)
    stages = (*rollout_stages, *instance_stages)
    if restored and unfit_overrides(newly_constrained(wanted, live), live, rolled_out, hidden):
        # The old template would refuse the overrides that came with the new one.
        stages = (*instance_stages, *rollout_stages)
    action = "update" if definition.changes else "none"
    if wanted.definition is not None and live.stack_set is None:
        action = "create"
    return replace(
        plan,
        action=action,
        to_create=additions.places,
        to_update=to_update,
        wanted_places=wanted_places,
        overrides=overrides,
        targets_added=additions.targets,
        ous_for_accounts=additions.ous_for_accounts,
        finishes_rollout=updates.finished_rollout(definition, rolled_out),
        brought_along=updates.brought_along(definition),
        stages=(*plan.stages, *stages),
    )


def _warn_of_hidden_parameters(definition: DefinitionPlan, overrides: Mapping[Place, Overrides], notes: Notes) -> None:
    for name in sorted(definition.changed_parameters):
        places = sorted(place for place, values in overrides.items() if name in dict(values))
        if places:
            notes.warnings.append(f"parameters.{name} changes, but an override hides it for {listing(places)}.")


def _check_kept_overrides(
    overrides: Mapping[Place, Overrides], places: set[Place], wanted: Wanted, live: Live, notes: Notes
) -> None:
    """Where there is no override to keep, the set's own value applies. That must not be its secret."""
    lacking: dict[tuple[str, str, Value], list[Place]] = {}
    for place in places & overrides.keys():
        for name, value in overrides[place]:
            if value.text is None and name not in live.overrides.get(place, {}):
                option = f"{value.rule}.parameter_overrides" if value.rule else "parameter_overrides"
                lacking.setdefault((f"{option}.{key_name(name)}", name, value), []).append(place)
    for (option, name, value), where in sorted(lacking.items(), key=lambda item: item[0][0]):
        lack = f"there is no such override for {listing(sorted(where), 5)}, so the set's own value would apply there"
        if name in marked_hidden(wanted, live):
            raise nothing_to_keep(option, value, lack)
        notes.warnings.append(f"{option} is to keep its value, but {lack}. Give the value once.")


def _predicted(plan: Plan, live: Live) -> StackSet | None:
    """Return the set as it will be read back."""
    if plan.after is None or plan.action == "delete":
        return None
    if not plan.stages:
        return plan.after
    places = (live.instances.keys() - {*plan.to_delete, *plan.to_detach}) | plan.to_create.keys()
    targets = (live.targets - plan.targets_removed) | plan.targets_added
    ous = plan.after.ous - {target.ou for target in plan.targets_removed} | {target.ou for target in targets}
    return replace(plan.after, regions=frozenset(place.region for place in places), ous=ous)


def _with_notes(plan: Plan, live: Live, notes: Notes) -> Plan:
    if not plan.complete:
        notes.warnings.append(
            f"{live.organization_problem} The task works by OU alone: its plan cannot name every account, "
            "and an account that lacks its instance may go unnoticed."
        )
    return replace(
        plan,
        warnings=tuple(dict.fromkeys(notes.warnings)),
        unmet=tuple(dict.fromkeys(notes.unmet)),
        unverified_parameters=tuple(sorted(notes.unverified | notes.indirect)),
    )
