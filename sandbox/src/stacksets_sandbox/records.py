"""What the service remembers: stack sets, instances, stacks and operations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .regions import partition_of
from .templates import Template

Key = tuple[str, str]  # account, region
Params = Mapping[str, Any]
Json = dict[str, Any]
Kind = Literal["create", "update_set", "update_instances", "delete", "drift", "import"]

DEFAULT_ADMINISTRATION_ROLE = "AWSCloudFormationStackSetAdministrationRole"
DEFAULT_EXECUTION_ROLE = "AWSCloudFormationStackSetExecutionRole"
_ACTIONS = {"create": "CREATE", "import": "CREATE", "delete": "DELETE", "drift": "DETECT_DRIFT"}


@dataclass(frozen=True)
class AutoDeployment:
    enabled: bool
    retain: bool = False
    depends_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class Definition:
    """Everything about a set that UpdateStackSet can change."""

    template: Template
    parameters: dict[str, str]
    capabilities: tuple[str, ...]
    tags: dict[str, str]
    description: str | None
    service_managed: bool
    administration_role_arn: str
    execution_role_name: str
    auto_deployment: AutoDeployment | None
    managed_execution: bool
    role_template: str | None
    output_bucket: str | None
    revision: int  # rises whenever a template or parameters are sent

    @property
    def permission_model(self) -> str:
        return "SERVICE_MANAGED" if self.service_managed else "SELF_MANAGED"


class Difference(NamedTuple):
    resource: str
    property_path: str | None  # None: the resource is gone
    expected: str | None
    actual: str | None


class Mishap(NamedTuple):
    """What went wrong inside a stack."""

    cause: str
    path: tuple[str, ...]  # the logical ids of the nested stacks on the way, and then the resource's
    message: str
    rollback_fails: bool = False


class Run(NamedTuple):
    """One operation on one stack. Its events are worked out when someone asks for them."""

    type: Literal["CREATE_STACK", "UPDATE_STACK", "DELETE_STACK", "CONTINUE_ROLLBACK"]
    time: float
    template: Template
    status: str  # the one that it left the stack in
    mishap: Mishap | None = None


@dataclass(eq=False)
class ChangeSet:
    id: str
    name: str
    created: float
    ready: float
    parameters: dict[str, str]
    changes: list[Json]
    repairs: list[tuple[Stack, Difference]]
    runs_before: int  # a later run of the stack makes it obsolete
    execution: str = "AVAILABLE"
    nested: dict[str, ChangeSet] = field(default_factory=dict)  # by id, at any depth


@dataclass(slots=True, eq=False)
class Stack:
    id: str
    account: str
    region: str
    template: Template
    parameters: dict[str, str]
    tags: dict[str, str]
    created: float
    stack_set: str | None = None  # the name of the set that holds it, or held it last
    definition: Definition | None = None
    # CloudFormation itself discards a stack whose creation has failed. A nested one shares its root's fate.
    fate: Literal["managed", "retained", "deleted", "discarded", "nested"] = "managed"
    status: str = "CREATE_COMPLETE"
    runs: tuple[Run, ...] = ()
    parent: Stack | None = None
    children: Mapping[str, Stack] = field(default_factory=dict)  # those that a failure or drift has reached
    change_sets: tuple[ChangeSet, ...] = ()
    rolled_back: bool = False  # its creation failed, so nothing is deployed
    deployments: int = 0
    changes: int = 0
    protected: bool = False
    differences: tuple[Difference, ...] = ()

    @property
    def name(self) -> str:
        return self.id.split("/")[1]

    @property
    def root(self) -> Stack:
        return self.parent.root if self.parent else self

    @property
    def is_gone(self) -> bool:
        return self.root.fate in ("deleted", "discarded")

    @property
    def takes_updates(self) -> bool:
        return not self.status.endswith(("_IN_PROGRESS", "_FAILED"))


@dataclass(slots=True)
class Instance:
    account: str
    region: str
    target: str  # the OU named in the call that made it; empty when self-managed
    parent: str  # the account's own OU at that time
    overrides: dict[str, str] = field(default_factory=dict)
    stack: Stack | None = None
    status: str = "OUTDATED"
    detailed_status: str = "PENDING"
    reason: str | None = None
    last_operation_id: str | None = None
    drift_status: str = "NOT_CHECKED"
    drift_checked: float | None = None

    def mark(self, status: str, detailed_status: str, reason: str | None = None) -> None:
        self.status, self.detailed_status, self.reason = status, detailed_status, reason


class Outcome(NamedTuple):
    status: str  # a result's status, or SKIPPED
    reason: str | None = None


class DriftFinding(NamedTuple):
    stack_id: str
    resources: dict[str, str]
    differences: tuple[Difference, ...]
    time: float


@dataclass(eq=False)
class Operation:
    id: str
    kind: Kind
    request: Params
    created: float
    targets: dict[Key, str] | None  # each instance's OU; None is every instance, resolved at the start
    regions: list[str] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    filtered: bool = False
    origin: Literal["api", "auto_deployment", "foreign"] = "api"
    seconds: float | None = None  # a length of its own, in place of the configured speed
    definition: Definition | None = None  # what it deploys
    imports: dict[Key, Stack] = field(default_factory=dict)
    after: list[Operation] = field(default_factory=list)
    status: str = "QUEUED"
    reason: str | None = None
    started: float | None = None
    ended: float | None = None
    results: dict[Key, Outcome] = field(default_factory=dict)
    result_keys: list[Key] = field(default_factory=list)
    account_count: int = 0
    tallies: dict[str, Counter[str]] = field(default_factory=dict)  # by region, so that a poll is cheap
    before: dict[Key, Instance | None] = field(default_factory=dict)  # what a lagging read still sees
    findings: dict[Key, DriftFinding] = field(default_factory=dict)

    @property
    def action(self) -> str:
        return _ACTIONS.get(self.kind, "UPDATE")

    @property
    def preferences(self) -> Params:
        preferences: Params = self.request.get("OperationPreferences", {})
        return preferences

    def record(self, key: Key, outcome: Outcome) -> None:
        tally = self.tallies.get(key[1])
        if tally is None:
            tally = self.tallies[key[1]] = Counter()
        if key in self.results:
            tally[self.results[key].status] -= 1
        else:
            self.result_keys.append(key)
        self.results[key] = outcome
        tally[outcome.status] += 1

    def tally(self) -> Counter[str]:
        return sum(self.tallies.values(), Counter())


@dataclass(eq=False)
class StackSet:
    name: str
    id: str
    owner: str
    region: str
    definition: Definition
    request: Params
    deleted: bool = False
    instances: dict[Key, Instance] = field(default_factory=dict)
    targets: dict[Key, bool] = field(default_factory=dict)  # (OU, region) -> whether only filtered creates named it
    operations: dict[str, Operation] = field(default_factory=dict)
    unfinished: list[Operation] = field(default_factory=list)
    last_finished: Operation | None = None
    last_drift: Operation | None = None
    _sorted_keys: list[Key] | None = None

    @property
    def arn(self) -> str:
        return f"arn:{partition_of(self.region)}:cloudformation:{self.region}:{self.owner}:stackset/{self.id}"

    @property
    def newest_definition(self) -> Definition:
        """The definition once the queue has run: what `previous` means to a new request."""
        queued = [op.definition for op in self.unfinished if op.kind == "update_set" and op.definition]
        return queued[-1] if queued else self.definition

    def add(self, instance: Instance) -> None:
        self.instances[instance.account, instance.region] = instance
        self._sorted_keys = None

    def remove(self, key: Key) -> None:
        del self.instances[key]
        self._sorted_keys = None

    def sorted_keys(self) -> list[Key]:
        if self._sorted_keys is None:
            self._sorted_keys = sorted(self.instances)
        return self._sorted_keys


@dataclass
class Alarm:
    name: str
    type: str
    state: str
    reason: str
