"""Saves what a set and its instances had before a change, without any secret, and says where that cannot be done."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import listing
from ..._model.live import Place, StackSet, by_region, places_of
from ..._model.operation_ids import DEFINING, Baseline, Kind
from ..._model.parameters import Value
from ..._model.secrets import hidden_for, marked_hidden
from ..._model.stored import MAX_BYTES, DefinitionBackup, OverrideChange, read_backup, texts_in
from ..._model.text import MASK
from ..._planner.baseline import (
    Facts,
    backup_from,
    digests_of,
    facts_of,
    next_baseline,
    no_way_back,
    recorded_baseline,
    restoring,
)
from ..._planner.overrides import differences
from ..._template import template
from ..._template.masking import without_defaults
from ..._template.template import Likeness
from ..files.store import Location, Store, store_at
from ..files.writing import json_text, parsed_json

Values = Mapping[str, str]


@dataclass(frozen=True)
class Origin:
    """The origin is what is known of the definition that the instances outside the waves run."""

    baseline: Baseline | None
    # The definition itself, where the set or a backup still has it.
    saved: DefinitionBackup | None = None
    # Whether the set still has it, so that `saved` was read from the set just now.
    is_present: bool = False


@dataclass(frozen=True)
class BackupFile:
    store: Store
    name: str

    @classmethod
    def of(cls, context: Context, location: Location, stack_set: StackSet) -> BackupFile:
        """The set's id names the file, so sets of one name in several accounts or regions can share a location."""
        name = f"{(stack_set.stack_set_id or '').replace(':', '-')}.json"
        return cls(store_at(context.aws, location), name)

    def read(self) -> DefinitionBackup | None:
        content = self.store.read(self.name, MAX_BYTES)
        return None if content is None else read_backup(parsed_json(content), self.store.label(self.name))

    def write(self, saved: DefinitionBackup) -> None:
        self.store.write(self.name, json_text(saved.as_data(), indent=2).encode())


def saved_facts(saved: DefinitionBackup, hidden: Collection[str]) -> Facts:
    return facts_of(StackSet("", template=saved.template, parameters=saved.parameters, tags=saved.tags), hidden)


def baseline_of(found: DryRun) -> Baseline | None:
    """Return the baseline of the definition that the plan stores, whether or not it goes out in waves."""
    update = next((call for call in found.plan.calls if call.kind in DEFINING), None)
    if update is None or found.live.stack_set is None:
        return None
    hidden = marked_hidden(found.wanted, found.live)
    return update.baseline or next_baseline(found.live, found.live.stack_set, hidden, secrets_differ=False)


def origin_of(found: DryRun, baseline: Baseline | None, stored: Iterable[DefinitionBackup]) -> Origin:
    """Look for the definition that the baseline stands for, first on the set and then in what earlier runs stored."""
    stack_set, hidden = found.live.stack_set, marked_hidden(found.wanted, found.live)
    if baseline is None or stack_set is None:
        return Origin(None)
    if digests_of(facts_of(stack_set, hidden)) == baseline.parts:
        return Origin(baseline, backup_from(stack_set, hidden_for(found.wanted, found.live)), is_present=True)
    candidates = (completed(saved, found) for saved in stored if saved.stack_set_id == stack_set.stack_set_id)
    return Origin(
        baseline, next((one for one in candidates if digests_of(saved_facts(one, hidden)) == baseline.parts), None)
    )


def origin_before(
    context: Context, found: DryRun, file: BackupFile | None, earlier_plan: DefinitionBackup | None, defines: bool
) -> Origin:
    """Return what to go back to after this plan. Unless it `defines`, only overrides are at stake."""
    stack_set, changes = found.live.stack_set, _override_changes(context, found)
    baseline = baseline_of(found) or recorded_baseline(found.live)
    # The first run of a new definition has no use for an old backup, and so is not held up by a damaged one.
    is_needed = changes or (defines and baseline and not origin_of(found, baseline, ()).is_present)
    stored = [saved for saved in (file.read() if file and is_needed else None, earlier_plan) if saved]
    stored = [saved for saved in stored if stack_set and saved.stack_set_id == stack_set.stack_set_id]
    if defines:
        origin = origin_of(found, baseline, stored)
    elif changes and stack_set:
        origin = Origin(None, backup_from(stack_set, hidden_for(found.wanted, found.live)), is_present=True)
    else:
        return Origin(None)
    if origin.saved is None:
        return origin
    # The waves of an earlier run have changed these overrides, where this plan goes on with its work.
    earlier = _by_place(origin.saved.overrides)
    for recorded in (_by_place(saved.overrides) for saved in stored):
        if any(recorded.get(place) == change for place, change in changes.items()):
            earlier.update(recorded)
    for place, (old, new) in changes.items():
        earlier[place] = (earlier[place][0] if place in earlier and has(old, earlier[place][1]) else old, new)
    return replace(origin, saved=replace(origin.saved, overrides=_grouped(earlier)))


def has(stored: Values, values: Values) -> bool:
    """Say whether an instance has these overrides, as far as AWS shows."""
    wanted = tuple((name, Value(None if text == MASK else text, is_list=True)) for name, text in values.items())
    return not differences(wanted, stored, frozenset())


def checked_way_back(context: Context, found: DryRun, origin: Origin) -> DefinitionBackup:
    """What cannot be brought back must show before the first write. What is returned may be stored and shown."""
    saved, present, changed = origin.saved, found.live.stack_set, found.plan.after
    if not (saved and present and changed):
        raise no_way_back("An earlier run has stored the change, so AWS no longer shows the old definition.")
    restored = restoring(saved, changed, found.wanted).template
    pairs = {f"parameters.{name}": (text, changed.parameters.get(name)) for name, text in saved.parameters.items()}
    for change in saved.overrides:
        pairs.update(
            {f"override {name}": (text, change.new.get(name)) for name, text in change.old.items() if "?" in text}
        )
    pairs.update({"template": (saved.template, changed.template)} if restored else {})
    damaged = [option for call in found.plan.calls for option in call.blurred] or [
        option
        for option, (old, new) in pairs.items()
        if "?" in old and not (new or "").removeprefix("\ufeff").isascii()
    ]
    if damaged:
        raise no_way_back(
            f"AWS may give characters outside ASCII back as '?'. The new {listing(damaged)} has such characters and "
            "the old one has a '?', so it may be damaged."
        )
    text = restored.text if restored else changed.template
    if origin.is_present and text and template.compare(text, present.template or "") is Likeness.DIFFERENT:
        raise no_way_back("The defaults of hidden parameters cannot be saved, and the change alters one.")

    def is_secret(text: str) -> bool:
        return context.secrets.scrub(text) != text

    # A text with a secret in it is left out, where the set keeps it anyway.
    kept = {
        name: MASK
        for name, text in saved.parameters.items()
        if is_secret(text) and text == changed.parameters.get(name)
    }
    saved = replace(saved, parameters={**saved.parameters, **kept})
    if restored is None and is_secret(saved.template):
        saved = replace(saved, template="")
    if saved.description == changed.description and is_secret(saved.description or ""):
        saved = replace(saved, description=None)
    if any(map(is_secret, texts_in(saved))):
        raise no_way_back("The old definition repeats a hidden value, which cannot be saved.")
    return saved


def completed(saved: DefinitionBackup, found: DryRun) -> DefinitionBackup:
    """Fill in what a backup has left out because the set keeps it."""
    hidden, present = hidden_for(found.wanted, found.live), found.live.stored_parameters
    kept = {
        name: present.get(name, MASK) for name, text in saved.parameters.items() if text == MASK and name not in hidden
    }
    stack_set = found.live.stack_set
    text = saved.template or (stack_set and without_defaults(stack_set.template or "", hidden)) or ""
    return replace(saved, template=text, parameters={**saved.parameters, **kept})


def _override_changes(context: Context, found: DryRun) -> dict[Place, tuple[Values, Values]]:
    plan, live, hidden = found.plan, found.live, hidden_for(found.wanted, found.live)
    sent = {
        place: call.parameters
        for call in plan.calls
        for place in call.places
        if call.kind is Kind.OVERRIDE and call.parameters is not None
    }
    stored = {place: live.overrides.get(place, {}) for place in sent}
    declared = plan.after.parameters.keys() if plan.after else set[str]()
    if live.stored_parameters.keys() - declared:
        # AWS drops the overrides of a parameter that the new template lacks.
        api = context.api(found.wanted.stack_set, found.wanted.call_as)
        read = context.aws.each(api.instance, sorted(plan.to_update.keys() - stored.keys()))
        stored.update({place: described[1] for place, described in read.items() if described})
    changes: dict[Place, tuple[Values, Values]] = {}
    for place, values in stored.items():
        after = {name: values.get(name) if text is None else text for name, text in sent.get(place, values).items()}
        old = {name: MASK if name in hidden else text for name, text in values.items()}
        new = {
            name: MASK if name in hidden else text
            for name, text in after.items()
            if text is not None and name in declared
        }
        if old != new:
            changes[place] = (old, new)
    return changes


def _by_place(changes: Iterable[OverrideChange]) -> dict[Place, tuple[Values, Values]]:
    return {place: (change.old, change.new) for change in changes for place in places_of(change.instances)}


def _grouped(changes: Mapping[Place, tuple[Values, Values]]) -> tuple[OverrideChange, ...]:
    groups: dict[str, list[Place]] = {}
    for place in sorted(changes):
        groups.setdefault(json.dumps(changes[place], sort_keys=True), []).append(place)
    return tuple(OverrideChange(*changes[places[0]], by_region(places)) for places in groups.values())
