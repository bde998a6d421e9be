"""What a task asks for. `None` always means "leave it as it is"."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from .ids import ParsedId
from .stored import DefinitionBackup

SELF_MANAGED = "SELF_MANAGED"
SERVICE_MANAGED = "SERVICE_MANAGED"


@dataclass(frozen=True)
class Targets:
    """Targets say where stacks go, as the user wrote it: OUs by id or path, and accounts by id or name."""

    option: str
    regions: tuple[str, ...] = ()
    ous: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    accounts_url: str | None = None
    # Accounts without OUs are a UNION with nothing.
    account_filter: str = "UNION"
    excluded_ous: tuple[str, ...] = ()
    excluded_accounts: tuple[str, ...] = ()
    account_tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    include_nested: bool = True
    all_accounts: bool = False
    all_regions: bool = False
    enabled_regions: bool = False
    # A list of regions comes without these already.
    excluded_regions: tuple[str, ...] = ()

    @property
    def narrowed(self) -> bool:
        """Say whether some account under the OUs, today's or a future one, is left out."""
        filtered = self.account_filter in ("INTERSECTION", "DIFFERENCE")
        return filtered or bool(self.excluded_accounts) or self.narrowed_by_organization

    @property
    def narrowed_by_organization(self) -> bool:
        return bool(self.excluded_ous or self.account_tags) or not self.include_nested


@dataclass(frozen=True)
class Group:
    targets: Targets
    overrides: Mapping[str, object] | None = field(default=None, repr=False)
    overrides_option: str = "parameter_overrides"


@dataclass(frozen=True)
class Template:
    option: str
    # None for a URL that has not been, or cannot be, read.
    text: str | None = field(default=None, repr=False)
    url: str | None = None
    bucket: str | None = None


@dataclass(frozen=True)
class WantedAutoDeployment:
    enabled: bool | None = None
    retain_stacks: bool | None = None
    depends_on: tuple[str, ...] | None = None


@dataclass(frozen=True)
class ParametersFile:
    option: str
    values: Mapping[str, object] = field(repr=False)
    tags: Mapping[str, str] = field(default_factory=dict)
    # A deployment file of Git sync names its template too.
    template_path: str | None = None
    has_stack_policy: bool = False


@dataclass(frozen=True)
class Definition:
    template: Template | None = None
    # These include the values of the file.
    parameters: Mapping[str, object] | None = field(default=None, repr=False)
    # It holds only the values that the option `parameters` does not cover.
    parameters_file: ParametersFile | None = None
    purge_parameters: bool = True
    # The values that the task gives for options in the table of `settings.py`.
    settings: Mapping[str, Any] = field(default_factory=dict)
    default_tags: Mapping[str, str] = field(default_factory=dict)
    purge_tags: bool = True
    role_template: Template | None = None
    use_admin_execution_role: bool = False
    output_bucket: str | None = None
    template_bucket: str | None = None


class WavePart(NamedTuple):
    """A part is what one wave adds: some accounts in some regions, where None stands for all."""

    accounts: frozenset[str] | None
    regions: frozenset[str] | None
    without: Set[tuple[str, str]]

    @classmethod
    def of(cls, places: Set[tuple[str, str]]) -> WavePart:
        accounts, regions = (frozenset(place[index] for place in places) for index in (0, 1))
        return cls(accounts, regions, frozenset(product(accounts, regions)) - places)

    def holds(self, place: tuple[str, str]) -> bool:
        named = all(names is None or name in names for name, names in zip(place, self[:2], strict=True))
        return named and place not in self.without


@dataclass(frozen=True)
class WaveScope:
    """The scope is a task's part in a rollout: the whole plan, the plan up to one wave, or the way back."""

    # These get the definition now. None stands for all that is left to do.
    parts: tuple[WavePart, ...] | None = None
    # Whether a wave also creates and overrides its own instances.
    covers_instances: bool = False
    going_back: bool = False
    # It takes the place of the task's own definition.
    backup: DefinitionBackup | None = None
    # Going back after a failure is marked as a task of the rollout's dry run, whose approval then stays good.
    dry_run: str | None = None
    # The same run has made these resources, so going back may delete them under protect_resources: updates.
    made: tuple[str, ...] = ()
    # Going back restores these first: the instances that have the change, or may have it.
    changed: WavePart | None = None
    # It is counted from 1, and tells a gate which wave lies ahead.
    number: int = 0

    @property
    def adds_nothing(self) -> bool:
        return bool(self.parts and self.parts[-1].regions == frozenset())

    def holds(self, place: tuple[str, str]) -> bool:
        return self.parts is None or any(part.holds(place) for part in self.parts)


@dataclass(frozen=True)
class Wanted:
    stack_set: ParsedId
    call_as: str = "SELF"
    # None for a task that has no opinion on the definition.
    definition: Definition | None = None
    groups: tuple[Group, ...] = ()
    # The targets of a rule only narrow: an account must fit all that they give.
    rules: tuple[Group, ...] | None = None
    set_absent: bool = False
    groups_absent: bool = False
    purge_instances: bool = False
    retain_stacks: bool = False
    detach_unreachable: bool = False
    max_deletions: int | None = None
    retry_outdated: bool = True
    force_update: bool = False
    acknowledge_auto_deployment: bool = False
    no_log_parameters: frozenset[str] = frozenset()
    fingerprint_key: str | None = field(default=None, repr=False)
    # It is false under update_no_echo: on_create.
    updates_no_echo: bool = True
    update_targets: Targets | None = None
    expected_plan: str | None = None
    # It is empty where regions run in parallel.
    region_order: tuple[str, ...] = ()
    wave: WaveScope | None = None
    # It is true under waves: none.
    may_finish_rollout: bool = False
    # An error names this as the place for the line that cures it.
    written_in: str = "the task"

    @property
    def leaves_work_for_later(self) -> bool:
        """This is true in every wave of a rollout but the last."""
        return self.wave is not None and self.wave.parts is not None and not self.wave.going_back

    @property
    def is_going_back(self) -> bool:
        return self.wave is not None and self.wave.going_back

    @property
    def may_remove(self) -> bool:
        return self.groups_absent or self.purge_instances

    def defers(self, place: tuple[str, str]) -> bool:
        """Say whether creating or overriding this instance is left to a later wave."""
        if self.wave is None or not self.leaves_work_for_later:
            return False
        return not (self.wave.covers_instances and self.wave.holds(place))

    @property
    def owns_rollout(self) -> bool:
        """Say whether it is this task's business that instances run the set's current definition."""
        definition = self.definition
        if definition is None:
            return False
        return (
            definition.template is not None
            or definition.parameters is not None
            or bool(self.update_targets or self.wave)
        )

    @property
    def all_targets(self) -> tuple[Targets, ...]:
        return (
            *(group.targets for group in self.groups_and_rules),
            *((self.update_targets,) if self.update_targets else ()),
        )

    @property
    def groups_and_rules(self) -> tuple[Group, ...]:
        return (*self.groups, *(self.rules or ()))

    @property
    def gives_overrides(self) -> bool:
        return any(group.overrides for group in self.groups_and_rules)

    @property
    def given_values(self) -> list[tuple[str, object]]:
        """These are the names and values of all parameters and overrides, as the task wrote them."""
        parameters = self.definition.parameters if self.definition else None
        mappings = (parameters, *(group.overrides for group in self.groups_and_rules))
        return [item for mapping in mappings for item in (mapping or {}).items()]
