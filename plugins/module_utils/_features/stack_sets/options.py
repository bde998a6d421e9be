"""Reads `stack_sets`: each entry is the options of one cfn_stack_set task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from ..._approval.saved_plan import SavedPlan, read_saved_plan
from ..._model.errors import StackSetError, listing
from ..._model.text import option_stem
from ..._options import values
from ..._options.foreign_options import ON_STACK_SET, refuse_foreign
from ..._options.prepare import canonical_names, prepared, validated
from ..._options.shapes import shape_of
from ..._options.spec import SHARED, STACK_SET, Options, Spec
from ..._options.wanted import wanted_stack_set
from ..waves.options import read_rollout
from .entry import Entry, OutputReference

# What cfn_stack_sets and cfn_stack_set_waves have in common. The action plugin uses up `files_dir`.
APPROVAL_AND_FILES: Spec = {
    "expected_plans": {"type": "dict"},
    "require_approval": {"type": "bool", "default": False},
    "files_dir": {"type": "path"},
}

STACK_SETS: Spec = {
    "stack_sets": {"type": "list", "elements": "dict", "required": True},
    "state": STACK_SET["state"],
    "purge_instances": STACK_SET["purge_instances"],
    "override": {"type": "list", "elements": "dict"},
    "max_parallel": {"type": "int", "default": 20},
    "outputs_role_name": {"type": "str"},
    **APPROVAL_AND_FILES,
}

_ENTRY: Spec = {
    **SHARED,
    **STACK_SET,
    "after": {"type": "list", "elements": "str"},
    "saved_plan": {"type": "raw"},
}
# A wave is over only when AWS says so, and a rollout has its approval in its plan.
_IN_SAVED_WAVES = {"wait": True, "retry_outdated": True, "expected_plan": None}
_REFERENCE: Spec = {
    "stack_set": {"type": "str", "required": True},
    "output": {"type": "str", "required": True},
    "account": {"type": "raw"},
    "region": {"type": "str"},
}
_IDENTITY = frozenset(("profile", "access_key", "secret_key", "session_token"))


def read_entries(task: Options, check_mode: bool) -> list[Entry]:
    if not task["stack_sets"]:
        raise StackSetError("stack_sets is empty. List the sets, or skip the task with `when`.")
    if task["max_parallel"] < 1:
        raise StackSetError(f"max_parallel is {task['max_parallel']}. Give 1 or more.")
    values.role_name(task["outputs_role_name"], "outputs_role_name")
    entries = [read_entry(given, task, f"stack_sets[{index}]") for index, given in enumerate(task["stack_sets"])]
    return with_approvals(_with_keys(entries), task, check_mode)


def _with_keys(entries: list[Entry]) -> list[Entry]:
    """A name that several regions have stands for the set in the entry's own region."""
    regions: dict[str, list[str | None]] = {}
    for index, entry in enumerate(entries):
        own, others = entry.options["region"], regions.setdefault(entry.name, [])
        if others and (own is None or own in others or None in others):
            raise StackSetError(
                f"stack_sets[{index}]: {entry.name!r} is listed twice. Merge the entries, or give each its own region."
            )
        others.append(own)
    entries = [replace(entry, has_namesake=len(regions[entry.name]) > 1) for entry in entries]
    in_full = {entry.in_full: entry.name for entry in entries}
    nearby: dict[str | None, dict[str, str]] = {}
    for entry in entries:
        nearby.setdefault(entry.options["region"], dict(in_full))[entry.wanted.stack_set.name] = entry.name
    return [replace(entry, keys=nearby[entry.options["region"]]) for entry in entries]


def read_entry(given: Mapping[str, object], task: Options, option: str) -> Entry:
    try:
        refuse_foreign(given, ON_STACK_SET)
        options = _over_task(given, task)
        options["parameters"] = _with_references(options["parameters"], "parameters")
        for path, group in _groups_and_rules(options).items():
            group["parameter_overrides"] = _with_references(group["parameter_overrides"], f"{path}.parameter_overrides")
        saved = None
        if options["saved_plan"] is not None:
            saved = read_saved_plan(options["saved_plan"], "saved_plan").through(options["through_wave"])
            options.update(_IN_SAVED_WAVES if saved.waves else {}, through_wave=None)
        wanted = wanted_stack_set(options)
        wanted = replace(wanted, written_in=f"the entry of {wanted.stack_set.name}")
        if saved is None and wanted.expected_plan:
            saved = SavedPlan(wanted.expected_plan)
        rollout = read_rollout(options, wanted)
        if rollout and saved and saved.waves:
            raise StackSetError("waves is given beside a saved_plan that has its own. Leave one of them out.")
        return Entry(wanted, options, saved, tuple(options["after"] or ()), tuple(_implied_after(options)), rollout)
    except StackSetError as error:
        raise StackSetError(f"{labelled(option, given)}: {error.message}") from None


def overlaid(entry: Mapping[str, object], override: Mapping[str, object]) -> dict[str, object]:
    """An option replaces its aliases and its other sources too, and a null only removes."""
    names = canonical_names(_ENTRY)

    def family(key: str) -> str:
        stem = option_stem(key)
        return stem if stem.endswith(("template", "parameters_file")) else names.get(key, key)

    replaced = set(map(family, override))
    kept = {key: value for key, value in entry.items() if family(key) not in replaced}
    return {**kept, **{key: value for key, value in override.items() if value is not None}}


def labelled(option: str, given: Mapping[str, object]) -> str:
    name = given.get("name") or given.get("stack_set_name")
    return f"{option} ({name})" if isinstance(name, str) and not shape_of(name) else option


def with_approvals(entries: Sequence[Entry], task: Options, check_mode: bool) -> list[Entry]:
    """Checksums for some sets only would let the others through unseen, so any one demands them all."""
    approved = task["expected_plans"]
    if approved is None and (check_mode or not task["require_approval"]):
        return list(entries)
    cure = "Run in check mode again, and approve its checksums."
    strangers = sorted(set(approved or ()) - {entry.name for entry in entries})
    if strangers:
        raise StackSetError(f"expected_plans was approved for other sets: {listing(strangers)} is not listed. {cure}")
    checked = [_approved(entry, (approved or {}).get(entry.name)) for entry in entries]
    missing = [entry.name for entry in checked if not entry.saved_plan]
    if missing:
        raise StackSetError(f"Approval is required, and expected_plans has no checksum for {listing(missing)}. {cure}")
    return checked


def read_and_hide(options: Options, check_mode: bool, no_log_values: set[str]) -> list[Entry]:
    """Read the entries, and add their secrets to the values that Ansible masks."""
    entries = read_entries(options, check_mode)
    no_log_values.update(secrets_of(entries))
    return entries


def secrets_of(entries: Iterable[Entry]) -> set[str]:
    """Return the values that Ansible would mask by itself, were these the task's own options."""
    return {secret for entry in entries for secret in _no_log_values(entry.options, _ENTRY)}


def _no_log_values(options: Mapping[str, object], spec: Spec) -> Iterator[str]:
    for name, rules in spec.items():
        value = options[name]
        if isinstance(value, Mapping) and "options" in rules:
            yield from _no_log_values(value, rules["options"])
        elif value and rules.get("no_log"):
            yield str(value)


def _over_task(given: Mapping[str, object], task: Options) -> Options:
    names = canonical_names(_ENTRY)
    own = {names.get(key) for key in prepared(given, _ENTRY)}
    # Credentials go as a whole: an entry's keys are never paired with the task's token or profile.
    if own & _IDENTITY:
        own |= _IDENTITY
    options = {**validated(given, _ENTRY), **{name: task[name] for name in SHARED if name not in own}}
    if task.get("state") == "absent":
        options["state"] = "absent"
    if task.get("purge_instances") and options["state"] == "absent":
        options["purge_instances"] = True
    return options


def _approved(entry: Entry, approved: object) -> Entry:
    plan = approved if isinstance(approved, Mapping) else {"checksum": None if approved is None else str(approved)}
    if not str(plan.get("checksum") or "").strip():
        return entry
    saved = read_saved_plan(plan, f"expected_plans.{entry.name}")
    if entry.saved_plan and entry.saved_plan.checksum != saved.checksum:
        raise StackSetError(f"expected_plans.{entry.name} differs from that entry's own expected_plan. Keep one.")
    return entry if entry.saved_plan and entry.saved_plan.waves else replace(entry, saved_plan=saved)


def _groups_and_rules(options: Options) -> dict[str, Options]:
    lists = ("stack_instances", "override_rules")
    return {f"{name}[{index}]": item for name in lists for index, item in enumerate(options[name] or ())}


def _implied_after(options: Options) -> Iterator[str]:
    groups = _groups_and_rules(options).values()
    for given in (options["parameters"], *(group["parameter_overrides"] for group in groups)):
        yield from (value.stack_set for value in (given or {}).values() if isinstance(value, OutputReference))
    for reference in (options["auto_deployment"] or {}).get("depends_on") or ():
        yield values.stack_set_id(reference, "auto_deployment.depends_on").name


def _with_references(given: Mapping[str, object] | None, option: str) -> Mapping[str, object] | None:
    return given and {name: _reference(value, f"{option}.{name}") for name, value in given.items()}


def _reference(value: object, option: str) -> object:
    if not isinstance(value, Mapping) or not value.keys() & {"stack_set", "output"}:
        return value
    options = validated(value, _REFERENCE, f"{option}.")
    account, region = options["account"], options["region"]
    return OutputReference(
        options["stack_set"],
        options["output"],
        None if account is None else values.account_references([account], f"{option}.account")[0],
        None if region is None else values.regions([region], f"{option}.region")[0],
    )
