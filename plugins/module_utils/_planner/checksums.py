"""Works out a plan's checksum: what the task asks for, what it found, and what it would do."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._model.checksum import CHANGE_DIGITS, NO_SET, Anchor, Checksum, Reach, digest
from .._model.live import Live, Place, StackSet
from .._model.operation_ids import Kind, newest, sent_role_template
from .._model.plan import Plan
from .._model.settings import SETTINGS
from .._model.text import MASK, as_read_back
from .._model.wanted import Definition
from .instance_state import InstanceState, state_of
from .intent import Intent
from .subsets import digest_of

# AWS may fill these in by itself: the description from a new template, and the roles for a new set or model.
_NONE: tuple[str, ...] = ()
_DESCRIPTION = ("description",)
_ROLES_TOO = ("description", "administration_role_arn", "execution_role_name")


def checksum_of(intent: Intent, plan: Plan, anchor: Anchor) -> Checksum:
    live, work = intent.live, work_of(plan)
    if intent.wanted.step:
        # A rollout lists the instances at work in its waves, since they may yet fail.
        at_work = {place for place, item in live.instances.items() if state_of(item, live) is InstanceState.IN_FLIGHT}
        work[Reach.CREATE] |= at_work
    work[Reach.OVERRIDE] |= work[Reach.CREATE]
    work[Reach.UPDATE] |= work[Reach.OVERRIDE]
    return Checksum(
        asked=intent.asked(intent.knows_what_is_secret),
        expanded=intent.expanded(),
        identity=identity_of(live),
        anchor=anchor,
        kept=_kept(intent, plan, _left_to_aws(intent, plan)),
        targets=targets_of(live),
        changes=frozenset(changes_of(intent, plan).values()),
        work={reach: digest_of(places) for reach, places in work.items()},
        changes_targets=bool(plan.targets_added or plan.targets_removed),
    )


def work_of(plan: Plan) -> dict[Reach, set[Place]]:
    return {
        Reach.CREATE: set(plan.to_create),
        Reach.OVERRIDE: {place for call in plan.calls if call.kind is Kind.OVERRIDE for place in call.places},
        Reach.UPDATE: set(plan.to_update),
        Reach.REMOVE: {*plan.to_delete, *plan.to_detach},
    }


def identity_of(live: Live) -> str:
    return digest(live.stack_set.stack_set_id, 8) if live.stack_set else NO_SET


def targets_of(live: Live) -> str:
    return digest([sorted(live.targets), sorted(live.unlisted_units)], 8)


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
    options = {option.removesuffix("_body").removesuffix("_url") for option in plan.changes} - {"force_update"}
    return {option: digest([option, old[option]], CHANGE_DIGITS) for option in sorted(options)}


def kept_variants(intent: Intent, plan: Plan) -> set[str]:
    return {_kept(intent, plan, ignored) for ignored in (_NONE, _DESCRIPTION, _ROLES_TOO)}


def visible_parameters(stack_set: StackSet, hidden: Collection[str]) -> dict[str, str]:
    return {name: MASK if name in hidden else as_read_back(value) for name, value in stack_set.parameters.items()}


def _left_to_aws(intent: Intent, plan: Plan) -> tuple[str, ...]:
    definition = intent.wanted.definition or Definition()
    if plan.before is None or "permission_model" in plan.changes or definition.use_admin_execution_role:
        return _ROLES_TOO
    return _DESCRIPTION if definition.template and plan.changes and not plan.before.description else _NONE


def _kept(intent: Intent, plan: Plan, ignored: Collection[str]) -> str:
    """Digest what the task does not give. An update sends that to every instance along with the change."""
    stack_set, step = plan.after or plan.before, intent.wanted.step
    if stack_set is None:
        return digest(None, 10)
    definition = intent.wanted.definition or Definition()
    given_parameters = {name for name, value in intent.parameters.items() if value.text is not None}
    given_tags = {*definition.default_tags, *definition.settings.get("tags", {})}
    state = _state(stack_set, intent.hidden)
    state["parameters"] = _without(visible_parameters(stack_set, intent.hidden), given_parameters)
    state["tags"] = _without(stack_set.tags, {*given_tags, *(key for key in stack_set.tags if key.startswith("aws:"))})
    given = {*ignored, *definition.settings.keys() - {"tags"}}
    if definition.template:
        given.add("template")
    if step and step.saved:
        given.update(("template", "parameters"))
    if not stack_set.auto_deploys:
        given.add("auto_deployment")
    # What is unset is left out, so that a setting added in a later release changes no checksum.
    return digest({option: value for option, value in state.items() if value and option not in given}, 10)


def _state(stack_set: StackSet, hidden: Collection[str]) -> dict[str, object]:
    state: dict[str, object] = {"template": stack_set.template, "parameters": visible_parameters(stack_set, hidden)}
    for option, setting in SETTINGS.items():
        value = getattr(stack_set, option)
        state[option] = None if value is None else setting.in_result(value)
    return state


def _without(values: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    # AWS trims the items of a list.
    return {name: "".join(value.split()) for name, value in values.items() if name not in names}
