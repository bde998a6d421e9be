"""The plan: what would change, why, and the calls that do it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from .live import OuTarget, Place, StackSet
from .operation_ids import Baseline, Kind
from .parameters import Overrides
from .preview import ResourcePreview
from .wanted import Template

# One piece of work: a kind of call on an instance, on an OU target, or (None) on the set itself.
Work = tuple[Kind, "Place | OuTarget | None"]


@dataclass(frozen=True)
class Address:
    """An address is accounts times regions, in the words that AWS takes."""

    regions: tuple[str, ...]
    accounts: tuple[str, ...] = ()
    ous: tuple[str, ...] = ()
    account_filter: str | None = None


@dataclass(frozen=True)
class Call:
    kind: Kind
    # None reaches the whole set.
    address: Address | None = None
    places: frozenset[Place] = frozenset()
    targets: frozenset[OuTarget] = frozenset()
    # The set's parameters or an instance's overrides. A value of None keeps the stored one.
    parameters: Mapping[str, str | None] | None = field(default=None, repr=False)
    no_echo_values: Mapping[str, str] = field(default_factory=dict, repr=False)
    retain_stacks: bool = False
    # One of two ways to address these instances. If it does not reach them, the next plan takes the other.
    tentative: bool = False
    # The settings to send, for a call on the set.
    settings: StackSet | None = None
    template: Template | None = None
    role_template: Template | None = None
    role_digest: str | None = None
    use_admin_execution_role: bool = False
    output_bucket: str | None = None
    changes_permission_model: bool = False
    # Only a new definition that goes out in waves has a baseline.
    baseline: Baseline | None = None
    # It is true for the update of a task that gives neither template nor parameters.
    settings_only: bool = False
    # These options are sent only because AWS shows their characters outside ASCII as question marks.
    blurred: tuple[str, ...] = ()
    # It leaves a mark on a new set, which is needless where AWS turns out to show every character.
    only_if_blurred: bool = False

    @property
    def work(self) -> set[Work]:
        subjects: list[Place | OuTarget | None] = [*self.places, *self.targets]
        if self.settings and self.kind is not Kind.RETRY:
            subjects.append(None)
        return {(self.kind, subject) for subject in subjects}


# Calls that touch different instances, and so may run at the same time.
Stage = tuple[Call, ...]


@dataclass(frozen=True)
class Done:
    """The task has done this already, so planning again must neither repeat nor force it."""

    definition: bool = False
    # An earlier wave has done its work, and so has stored the definition.
    earlier_wave: bool = False
    places: frozenset[Place] = frozenset()
    targets: frozenset[OuTarget] = frozenset()
    removed: frozenset[Place] = frozenset()
    # Those of the removed that were suspended or INOPERABLE, and whose stacks were retained.
    detached: frozenset[Place] = frozenset()
    # These have failed within the tolerance, and are not tried again.
    given_up: frozenset[Place] = frozenset()
    # The OUs through which the task set out to create instances. Its own work must not change that choice.
    routes: frozenset[OuTarget] = frozenset()
    # The marks showed these targets to be gone. The task's own operations can make a later read doubt those marks.
    targets_gone: frozenset[OuTarget] = frozenset()


class Unmet(Enum):
    STACK_SET = auto()
    PARAMETER = auto()
    INSTANCE = auto()
    DEPENDENCY = auto()
    BUCKET = auto()


class Need(NamedTuple):
    """Something is missing that an earlier task may yet supply. Check mode warns of it, and a real run fails."""

    kind: Unmet
    message: str

    def __str__(self) -> str:
        return self.message


@dataclass
class Notes:
    """The notes hold what the planner has to say beside the plan."""

    warnings: list[str] = field(default_factory=list)
    unmet: list[Need] = field(default_factory=list)
    unverified: set[str] = field(default_factory=set)
    # The parameters whose value only points to one in Parameter Store or Secrets Manager.
    indirect: set[str] = field(default_factory=set)

    def lacks(self, kind: Unmet, message: str) -> None:
        self.unmet.append(Need(kind, message))


@dataclass(frozen=True)
class Plan:
    action: str = "none"
    changes: tuple[str, ...] = ()
    before: StackSet | None = None
    after: StackSet | None = None
    # Each place with the reason why it is touched.
    to_create: Mapping[Place, str] = field(default_factory=dict)
    to_update: Mapping[Place, str] = field(default_factory=dict)
    to_delete: Mapping[Place, str] = field(default_factory=dict)
    to_detach: Mapping[Place, str] = field(default_factory=dict)
    targets_added: frozenset[OuTarget] = frozenset()
    targets_removed: frozenset[OuTarget] = frozenset()
    # Each account that is named outside the task's OUs has the OU here that may have to become a target for it.
    ous_for_accounts: Mapping[str, str] = field(default_factory=dict)
    # How many of the instances to update were left out by someone's canary or wave.
    finishes_rollout: int = 0
    # Each wave has the instances here that it creates or updates. A plan that goes out at once has no wave.
    waves: tuple[frozenset[Place], ...] = ()
    # The task gives neither template nor parameters, and its update would bring these instances someone else's.
    brought_along: frozenset[Place] = frozenset()
    # The account_tags of these options match no account.
    unmatched_tags: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    complete: bool = True
    checksum: str = ""
    # Where the task's own instances are; None for the whole set.
    scope: frozenset[Place] | None = None
    wanted_places: frozenset[Place] = frozenset()
    # Each place is to have these overrides, where the task manages them.
    overrides: Mapping[Place, Overrides] = field(default_factory=dict, repr=False)
    # Each instance whose overrides the plan writes has a digest here of those that it has now.
    old_overrides: Mapping[Place, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    unmet: tuple[Need, ...] = ()
    unverified_parameters: tuple[str, ...] = ()
    preview: ResourcePreview = field(default_factory=ResourcePreview)

    @property
    def calls(self) -> list[Call]:
        return [call for stage in self.stages for call in stage]

    @property
    def work(self) -> set[Work]:
        return {item for call in self.calls for item in call.work}


@dataclass(frozen=True)
class Leftovers:
    """A plan leaves these instances as they are, though someone should look at them."""

    # The task's targets do not cover these.
    uncovered: frozenset[Place] = frozenset()
    behind: int = 0
    inoperable: int = 0
    drifted: int = 0
    # These are up to date now, and the plan's canary leaves them behind.
    passed_by: int = 0

    @property
    def attention(self) -> dict[str, int]:
        return {"behind": self.behind, "inoperable": self.inoperable, "drifted": self.drifted}


def merged(first: Plan, later: Plan) -> Plan:
    """Add to the first plan whatever a plan that was made partway through it holds beyond it."""
    known = {*first.to_create, *first.to_update}
    deleted = {**later.to_delete, **first.to_delete}
    return replace(
        first,
        action=later.action if first.action == "none" else first.action,
        changes=first.changes if first.action == "create" else tuple(sorted({*first.changes, *later.changes})),
        to_create={**later.to_create, **first.to_create},
        to_update={**{place: why for place, why in later.to_update.items() if place not in known}, **first.to_update},
        to_delete={place: why for place, why in deleted.items() if place not in later.to_detach},
        to_detach={**later.to_detach, **first.to_detach},
        targets_added=first.targets_added | later.targets_added,
        targets_removed=first.targets_removed | later.targets_removed,
        complete=first.complete and later.complete,
        scope=None if first.scope is None or later.scope is None else first.scope | later.scope,
    )
