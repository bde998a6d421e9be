"""Works out a plan's checksum: what the task asks for, what it found, what it would do, and the losses it shows."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Kind, newest, sent_role_template
from .._model.plan import Plan
from .._model.preview import Affected, Reason
from .._model.settings import settings_in_result
from .._model.text import MASK, as_read_back, digest, option_stem, same_text
from .._model.wanted import Definition, Wanted
from .._planner.instance_state import InstanceState, places_in_state
from .._template.tree import parse
from .checksum import CHANGE_DIGITS, NO_SET, VIA_DIGITS, Checksum, HistoryCursor, InstanceAction, digest_of
from .intent import Intent

_DEFAULT_ROLES = {
    "administration_role_arn": ":role/AWSCloudFormationStackSetAdministrationRole",
    "execution_role_name": "AWSCloudFormationStackSetExecutionRole",
}


def checksum_of(intent: Intent, plan: Plan, cursor: HistoryCursor) -> Checksum:
    live, work = intent.live, approvable_work(plan, intent.wanted, intent.live)
    return Checksum(
        asked=intent.asked(intent.knows_what_is_secret),
        expanded=intent.expanded(),
        identity=identity_of(live),
        cursor=cursor,
        kept=_kept(intent, plan.after or plan.before),
        targets=targets_of(live),
        changes=frozenset(changes_of(intent, plan).values()),
        work={action: digest_of(places) for action, places in work.items()},
        losses=None if plan.preview.skipped else losses_of(plan),
        changes_targets=bool(plan.targets_added or plan.targets_removed),
        via=via_of(plan),
        old_overrides=joined_overrides(plan.old_overrides),
    )


def approvable_work(plan: Plan, wanted: Wanted, live: Live) -> dict[InstanceAction, set[Place]]:
    """Return all the instances for which the plan's approval allows each action."""
    work = work_of(plan, wanted)
    if wanted.wave:
        # A rollout lists the instances at work in its waves, since they may yet fail.
        work[InstanceAction.CREATE] |= places_in_state(live, InstanceState.IN_FLIGHT)
    work[InstanceAction.OVERRIDE] |= work[InstanceAction.CREATE]
    work[InstanceAction.UPDATE] |= work[InstanceAction.OVERRIDE]
    return work


def work_of(plan: Plan, wanted: Wanted) -> dict[InstanceAction, set[Place]]:
    return {
        InstanceAction.CREATE: set(plan.to_create),
        InstanceAction.OVERRIDE: {place for call in plan.calls if call.kind is Kind.OVERRIDE for place in call.places},
        InstanceAction.UPDATE: set(plan.to_update),
        InstanceAction.REMOVE: {*plan.to_delete, *plan.to_detach},
        InstanceAction.DELETE: set(plan.to_delete if wanted.detach_unreachable else ()),
    }


def old_overrides_of(intent: Intent, plan: Plan) -> dict[Place, str]:
    """Digest the overrides that the plan replaces, without hidden values. An instance that has none gets no digest."""
    found = {}
    for place in work_of(plan, intent.wanted)[InstanceAction.OVERRIDE]:
        stored = intent.live.overrides.get(place, {})
        visible = {name: text if intent.shows(name) else MASK for name, text in stored.items()}
        found[place] = digest(visible, CHANGE_DIGITS) if visible else ""
    return found


def joined_overrides(old_overrides: Mapping[Place, str]) -> str:
    return digest(sorted(item for item in old_overrides.items() if item[1]), CHANGE_DIGITS) if old_overrides else ""


def identity_of(live: Live) -> str:
    return digest(live.stack_set.stack_set_id, 8) if live.stack_set else NO_SET


def targets_of(live: Live) -> str:
    return digest([sorted(live.targets), sorted(live.unlisted_ous)], 8)


def via_of(plan: Plan) -> str:
    return digest(sorted(plan.ous_for_accounts.items()), VIA_DIGITS) if plan.ous_for_accounts else ""


def changes_of(intent: Intent, plan: Plan) -> dict[str, str]:
    """Return a digest for each option that the plan changes, over the value that it replaces."""
    if plan.before is None or plan.action != "update":
        return {} if plan.action == "none" else {plan.action: digest(plan.action, CHANGE_DIGITS)}
    role = newest(intent.live.operations.values(), sent_role_template)
    old = {
        **_state(plan.before, intent.hidden),
        "execution_role_template": role and role.operation_id,
        "output_bucket": plan.before.output_bucket_path,
    }
    options = {option_stem(option) for option in plan.changes} - {"force_update"}
    return {option: digest([option, old[option]], CHANGE_DIGITS) for option in sorted(options)}


def kept_variants(intent: Intent, plan: Plan) -> set[str]:
    """A set without a description may come to show that of the template which the task has sent."""
    stack_set, definition = plan.after or plan.before, intent.wanted.definition
    text = definition.template.text if definition and definition.template else None
    described = parse(text).entries().get("Description") if text else None
    if stack_set and described and same_text(described.text, stack_set.description):
        return {_kept(intent, stack_set), _kept(intent, replace(stack_set, description=None))}
    return {_kept(intent, stack_set)}


def visible_parameters(stack_set: StackSet, hidden: Collection[str]) -> dict[str, str]:
    return {name: MASK if name in hidden else as_read_back(value) for name, value in stack_set.parameters.items()}


def filled_in_by_aws(stack_set: StackSet) -> set[str]:
    """A dry run ahead of a new set or permission model cannot know these settings."""
    if stack_set.service_managed:
        return {"administration_role_arn"} if stack_set.has_custom_role else set(_DEFAULT_ROLES)
    return {option for option, end in _DEFAULT_ROLES.items() if (getattr(stack_set, option) or "").endswith(end)}


def _kept(intent: Intent, stack_set: StackSet | None) -> str:
    """Digest what the task does not give. An update sends that to every instance along with the change."""
    if stack_set is None:
        return digest(None, 10)
    wave = intent.wanted.wave
    definition = intent.wanted.definition or Definition()
    given_parameters = {
        name for name, value in intent.parameters.items() if value.text is not None or value.accidental_blank
    }
    given_tags = {*definition.default_tags, *definition.settings.get("tags", {})}
    state = _state(stack_set, intent.hidden)
    state["parameters"] = _without(visible_parameters(stack_set, intent.hidden), given_parameters)
    state["tags"] = _without(stack_set.tags, {*given_tags, *(key for key in stack_set.tags if key.startswith("aws:"))})
    given = {*filled_in_by_aws(stack_set), *definition.settings.keys() - {"tags"}}
    if definition.template:
        given.add("template")
    if wave and wave.backup:
        given.update(("template", "parameters", *(["description"] if wave.backup.description else ())))
    if not stack_set.auto_deploys:
        given.add("auto_deployment")
    # What is unset is left out, so that a setting added in a later release changes no checksum.
    return digest({option: value for option, value in state.items() if value and option not in given}, 10)


def _state(stack_set: StackSet, hidden: Collection[str]) -> dict[str, object]:
    parameters = visible_parameters(stack_set, hidden)
    return {"template": stack_set.template, "parameters": parameters, **settings_in_result(stack_set)}


def _without(values: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    # AWS trims the items of a list.
    return {name: "".join(value.split()) for name, value in values.items() if name not in names}


# A checksum has room for this many digests of changes, losses and the OUs for named accounts together.
_MAX_DIGESTS = 13
_EVERYWHERE = "all"


def losses_of(plan: Plan) -> frozenset[str]:
    """Return a digest for each lost resource, or one for all of them where there are too many."""
    digests = _each(plan)
    room = max(1, _MAX_DIGESTS - len(plan.changes) - bool(plan.ous_for_accounts))
    return digests if len(digests) <= room else frozenset((_together(digests),))


def not_shown(plan: Plan, approved: Collection[str]) -> list[Affected]:
    """Return the losses of this plan that the approved one is not known to have had."""
    if _together(_each(plan)) in approved:
        return []
    return [loss for loss in _losses(plan) if all(_digest(loss, where) not in approved for where in _extents(loss))]


def _each(plan: Plan) -> frozenset[str]:
    """A loss in every instance is written so, and then still covers the rest when some instances are done."""
    deleted, deployed = set(plan.to_delete), {*plan.to_update, *plan.to_create}

    @cache
    def extent(places: frozenset[Place]) -> object:
        return _EVERYWHERE if places in (deleted, deployed) else digest_of(places)

    return frozenset(_digest(loss, extent(loss.places)) for loss in _losses(plan))


def _losses(plan: Plan) -> Iterator[Affected]:
    """Yield each lost resource once for the instances that are removed, and once for those that stay."""

    # Most resources are lost in the very same instances.
    @cache
    def split(places: frozenset[Place]) -> dict[bool, frozenset[Place]]:
        return {True: places.intersection(plan.to_delete), False: places.difference(plan.to_delete)}

    merged: dict[tuple[str, str, bool], Affected] = {}
    for change, places in plan.preview.resources:
        if not change.loses or change.reason is Reason.BEHIND_GUARDED:
            continue
        for goes, part in split(places).items():
            key = (change.logical_id, change.type, goes)
            whole = part | merged[key].places if key in merged else part
            merged[key] = Affected(change._replace(reason=Reason.INSTANCE if goes else None), whole)
    return (loss for loss in merged.values() if loss.places)


def _extents(loss: Affected) -> tuple[object, ...]:
    return _EVERYWHERE, digest_of(loss.places)


def _digest(loss: Affected, where: object) -> str:
    change = loss.change
    return digest([change.logical_id, change.type, change.reason is Reason.INSTANCE, where], CHANGE_DIGITS)


def _together(digests: Collection[str]) -> str:
    return digest(sorted(digests), CHANGE_DIGITS)
