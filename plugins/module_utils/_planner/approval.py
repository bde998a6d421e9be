"""The guards before any write: `max_deletions`, and a plan's checksum against `expected_plan`.

Version 1 of the checksum is `v1-INTENT`, and `v1-INTENT-COUNT-SIEVE` where the plan removes something.
Checksums that users have stored must stay readable in every later release.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .._model.errors import StackSetError, counted, listing
from .._model.live import Live
from .._model.parameters import Value
from .._model.plan import Done
from .._model.settings import SETTINGS
from .._model.wanted import Definition, Template, Wanted
from .._template import template
from .removals import Removals
from .scopes import Scope, expand

CHECKSUM = re.compile(r"v1-([0-9a-f]{32})(?:-([0-9]{1,9})-([0-9a-f]{1,64}))?")


@dataclass(frozen=True)
class Intent:
    """The intent is what a task asks for, with its targets expanded. It stays the same as the work goes on."""

    wanted: Wanted
    live: Live
    scopes: Sequence[Scope]
    parameters: Mapping[str, Value]
    overrides: Sequence[Mapping[str, Value] | None]
    hidden: frozenset[str]

    def digest(self, with_override_values: bool) -> str:
        wanted = self.wanted
        wave = expand(wanted.wave, self.live, True) if wanted.wave else None
        groups = [
            [self._where(scope), None if values is None else self._values(values, with_override_values)]
            for scope, values in zip(self.scopes, self.overrides, strict=True)
        ]
        # Only what is set counts, so that an option added in a later release changes no checksum.
        facts = {
            "set": [wanted.stack_set.name, self.live.home_region],
            "groups": sorted(groups, key=json.dumps),
            "wave": wave and self._where(wave),
            "absent": wanted.set_absent or wanted.groups_absent,
            "purge_instances": wanted.purge_instances,
            "retain_stacks": wanted.retain_stacks,
            "force_update": wanted.force_update,
            "definition": wanted.definition and self._definition(wanted.definition),
        }
        text = json.dumps({key: value for key, value in facts.items() if value}, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:32]

    @property
    def knows_what_is_secret(self) -> bool:
        """This is false in a dry run ahead of the template that declares an override."""
        declared = self.live.summary.parameters if self.live.summary else {}
        return all(name in declared for values in self.overrides for name in values or ())

    def _where(self, scope: Scope) -> list[object]:
        # What was worked out from the instances moves with progress, and so is left out.
        targets = scope.targets
        exact = not targets.all_accounts and (self.live.organization is not None or not scope.units)
        by_name = not exact or targets.account_filter == "INTERSECTION"
        accounts = [sorted(scope.named), sorted(scope.excluded)] if by_name else sorted(scope.accounts)
        return [sorted(scope.units), "all" if targets.all_accounts else accounts, sorted(targets.regions)]

    def _values(self, values: Mapping[str, Value], with_text: bool = True) -> list[list[str | None]]:
        def covered(name: str) -> str | None:
            return values[name].source or (values[name].text if with_text and name not in self.hidden else None)

        return [[name, covered(name)] for name in sorted(values)]

    def _definition(self, definition: Definition) -> dict[str, object]:
        settings = {option: SETTINGS[option].in_checksum(value) for option, value in definition.settings.items()}
        if "tags" in settings:
            settings["tags"] = [settings["tags"], definition.purge_tags]
        parameters = [self._values(self.parameters), definition.purge_parameters]
        facts = {
            "template": _source(definition.template),
            "parameters": None if definition.parameters is None else parameters,
            **settings,
            "default_tags": dict(definition.default_tags) or None,
            "role_template": _source(definition.role_template),
            "use_admin_execution_role": definition.use_admin_execution_role or None,
            "output_bucket": definition.output_bucket,
        }
        return {key: value for key, value in facts.items() if value is not None}


def checksum(intent: Intent, removals: Removals) -> str:
    gone = _removed(removals)
    return f"v1-{intent.digest(intent.knows_what_is_secret)}" + (f"-{len(gone)}-{_sieve(gone):x}" if gone else "")


def check_expected_plan(expected: str, intent: Intent, removals: Removals) -> None:
    match = CHECKSUM.fullmatch(expected)
    cure = "Run the task in check mode again, and approve its plan.checksum."
    if match is None or match[1] not in (intent.digest(True), intent.digest(False)):
        raise StackSetError(
            f"expected_plan {expected!r} was approved for something else: the definition, or the accounts "
            f"and regions that the targets expand to, have changed since. {cure}"
        )
    gone = _removed(removals)
    if len(gone) > int(match[2] or 0) or _sieve(gone) & ~int(match[3] or "0", 16):
        raise StackSetError(
            f"expected_plan {expected!r} approved {counted(int(match[2] or 0), 'removal')}, and the task would now "
            f"remove more, or others: {listing(gone)}. {cure}"
        )


def check_max_deletions(limit: int, removals: Removals, live: Live, done: Done) -> None:
    certain = removals.places | done.removed
    at_risk = set(certain)
    if live.organization is None:
        # Without the tree, any instance in an OU target's region may lie under it.
        regions = {target.region for target in removals.targets}
        at_risk.update(place for place in live.instances if place.region in regions)
    if 0 <= limit < len(at_risk):
        raise StackSetError(
            f"max_deletions is {limit}, and the plan removes {'' if at_risk == certain else 'up to '}"
            f"{counted(len(at_risk), 'instance')}: {listing(sorted(at_risk))}. "
            "Correct the targets, or raise max_deletions."
        )


def _source(source: Template | None) -> str | None:
    if source is None:
        return None
    return template.digest(source.text) if source.text else source.url


def _removed(removals: Removals) -> list[str]:
    return sorted(map(str, (*removals.places, *removals.targets)))


def _sieve(items: Iterable[str]) -> int:
    """A Bloom filter of 256 bits: a subset of the approved removals passes, and a stranger most likely does not."""
    bits = 0
    for item in items:
        for position in hashlib.sha256(item.encode()).digest()[:3]:
            bits |= 1 << position
    return bits
