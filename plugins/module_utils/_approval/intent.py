"""What a task asks for, as the facts that a checksum covers. They stay the same as the work goes on."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .._model.live import Live
from .._model.parameters import Value, render_all
from .._model.plan import Notes
from .._model.regions import ENABLED
from .._model.secrets import marked_hidden
from .._model.settings import SETTINGS
from .._model.text import digest
from .._model.wanted import Definition, Targets, Template, Wanted
from .._planner.overrides import Rule, expand_rules, group_overrides
from .._planner.scopes import Scope, expand, expand_groups
from .._template import template


@dataclass(frozen=True)
class Intent:
    wanted: Wanted
    live: Live
    scopes: Sequence[Scope]
    parameters: Mapping[str, Value]
    overrides: Sequence[Mapping[str, Value] | None]
    hidden: frozenset[str]
    rules: Sequence[Rule]

    @classmethod
    def of(cls, wanted: Wanted, live: Live) -> Intent:
        hidden = marked_hidden(wanted, live)
        scopes = expand_groups(wanted, live)
        overrides = [None if group is None else dict(group) for group in group_overrides(wanted, live, Notes())]
        definition, given = wanted.definition, {}
        if definition and (live.stack_set or definition.template):
            given = render_all(definition.parameters or {}, live.declared, hidden, "parameters")
        rules = expand_rules(wanted, live, scopes, Notes()).in_order
        return cls(wanted, live, scopes, given, overrides, hidden, rules)

    @property
    def knows_what_is_secret(self) -> bool:
        """This is false in a dry run ahead of the template that declares an override."""
        declared = self.live.declared
        layers = (*self.overrides, *(dict(rule.values) for rule in self.rules))
        return all(name in declared for values in layers for name in values or ())

    def shows(self, name: str) -> bool:
        return name in self.live.declared and name not in self.hidden

    def asked(self, with_override_values: bool) -> str:
        """Digest the task itself, apart from the accounts that its OUs and tags stand for today."""
        wanted, update_targets = self.wanted, self._update_targets()
        groups = [
            [_as_written(scope), None if values is None else self._values(values, with_override_values)]
            for scope, values in zip(self.scopes, self.overrides, strict=True)
        ]
        facts = {
            "set": [wanted.stack_set.name, self.live.home_region],
            "groups": sorted(groups, key=json.dumps),
            "absent": wanted.set_absent or wanted.groups_absent,
            "purge_instances": wanted.purge_instances,
            "retain_stacks": wanted.retain_stacks,
            "force_update": wanted.force_update,
            "definition": wanted.definition and self._definition(wanted.definition),
            "wave": update_targets and _as_written(update_targets),
            "rollout": wanted.wave is not None,
            "detach_unreachable": wanted.detach_unreachable,
        }
        if wanted.rules is not None:
            rules = [
                [_as_written(rule.scope), self._values(dict(rule.values), with_override_values)] for rule in self.rules
            ]
            # An empty list is not nothing: it clears.
            facts["override_rules"] = {"in_order": rules}
        if wanted.wave and wanted.wave.backup:
            facts["definition"] = wanted.wave.backup.as_data()
        # Only what is set counts, so that an option added in a later release changes no checksum.
        return digest({key: value for key, value in facts.items() if value}, 20)

    def expanded(self) -> str:
        scopes = filter(None, (*self.scopes, self._update_targets()))
        # Any other rule stands for the accounts that it names, or for all.
        looked_up = [rule.scope for rule in self.rules if rule.scope.ous or rule.scope.targets.account_tags]
        matched = [sorted(scope.accounts) for scope in looked_up]
        return digest([*sorted(map(self._expansion, scopes), key=json.dumps), *matched], 10)

    def _update_targets(self) -> Scope | None:
        return expand(self.wanted.update_targets, self.live, True) if self.wanted.update_targets else None

    def _expansion(self, scope: Scope) -> list[object]:
        # What was worked out from the instances moves with progress, and so is left out.
        targets = scope.targets
        exact = not targets.all_accounts and (self.live.organization is not None or not scope.ous)
        by_name = not exact or targets.account_filter == "INTERSECTION"
        accounts = [sorted(scope.named), sorted(scope.excluded)] if by_name else sorted(scope.accounts)
        tagged = sorted(scope.accounts) if targets.account_tags else None
        regions = [scope.regions, sorted(scope.gaps)] if targets.enabled_regions else sorted(targets.regions)
        return [sorted(scope.ous), "all" if targets.all_accounts else accounts, regions, tagged]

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


def _as_written(scope: Scope) -> list[object]:
    targets = scope.targets
    return [
        sorted(scope.ous),
        "all" if targets.all_accounts else sorted(scope.named),
        sorted(targets.regions) or _open_regions(targets),
        targets.account_filter == "INTERSECTION",
        sorted(targets.accounts) if targets.account_filter == "DIFFERENCE" else [],
        sorted(targets.excluded_accounts),
        sorted(targets.excluded_ous),
        {key: sorted(values) for key, values in targets.account_tags.items()},
        targets.include_nested,
    ]


def _open_regions(targets: Targets) -> list[str]:
    return [*([ENABLED] * targets.enabled_regions), *sorted(targets.excluded_regions)]


def _source(source: Template | None) -> str | None:
    if source is None:
        return None
    return template.digest(source.text) if source.text else source.url
