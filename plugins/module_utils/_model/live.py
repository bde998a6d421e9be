"""What AWS holds, as it was read, and the record of the operations that a task started and how they went."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import NamedTuple

from .hints import Repair
from .organization import Organization, ous_above
from .regions import EnabledRegions
from .summary import Declaration, Summary
from .wanted import SELF_MANAGED, SERVICE_MANAGED

UNFINISHED = frozenset(("QUEUED", "RUNNING", "STOPPING"))
ROLLBACK_FAILED = "UPDATE_ROLLBACK_FAILED"
DETAILED_STATUSES = (
    "PENDING",
    "RUNNING",
    "SUCCEEDED",
    "FAILED",
    "CANCELLED",
    "INOPERABLE",
    "SKIPPED_SUSPENDED_ACCOUNT",
    "FAILED_IMPORT",
)


class Place(NamedTuple):
    """A place is where an instance is, or would be."""

    account: str
    region: str

    def __str__(self) -> str:
        return f"{self.account} in {self.region}"


class OuTarget(NamedTuple):
    """A target is an OU, or the root, that a service-managed set is deployed to in one region."""

    ou: str
    region: str

    def __str__(self) -> str:
        return f"{self.ou} in {self.region}"


def by_region(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    regions: dict[str, list[str]] = {}
    for subject, region in pairs:
        regions.setdefault(region, []).append(subject)
    return {region: sorted(regions[region]) for region in sorted(regions)}


def places_of(accounts_by_region: Mapping[str, Iterable[str]]) -> frozenset[Place]:
    return frozenset(Place(account, region) for region, accounts in accounts_by_region.items() for account in accounts)


def by_label(labels: Mapping[Place, str]) -> dict[str, dict[str, list[str]]]:
    places: dict[str, list[Place]] = {}
    for place, label in labels.items():
        places.setdefault(label, []).append(place)
    return {label: by_region(places[label]) for label in sorted(places)}


def labels_of(places_by_label: Mapping[str, Mapping[str, Iterable[str]]]) -> dict[Place, str]:
    return {place: label for label, places in places_by_label.items() for place in places_of(places)}


@dataclass(frozen=True)
class AutoDeployment:
    enabled: bool = False
    retain_stacks: bool = False
    depends_on: tuple[str, ...] = ()


@dataclass(frozen=True)
class StackSet:
    name: str
    stack_set_id: str | None = None
    arn: str | None = None
    status: str = "ACTIVE"
    description: str | None = None
    template: str | None = field(default=None, repr=False)
    parameters: Mapping[str, str] = field(default_factory=dict, repr=False)
    capabilities: frozenset[str] = frozenset()
    tags: Mapping[str, str] = field(default_factory=dict)
    permission_model: str = SELF_MANAGED
    administration_role_arn: str | None = None
    execution_role_name: str | None = None
    auto_deployment: AutoDeployment | None = None
    managed_execution: bool = False
    ous: frozenset[str] = frozenset()
    regions: frozenset[str] = frozenset()
    output_bucket_path: str | None = None
    # What the last completed drift detection found, and when.
    drift_status: str = "NOT_CHECKED"
    drift_checked: datetime | None = None

    @property
    def service_managed(self) -> bool:
        return self.permission_model == SERVICE_MANAGED

    @property
    def auto_deploys(self) -> bool:
        return self.auto_deployment is not None and self.auto_deployment.enabled

    @property
    def has_custom_role(self) -> bool:
        return (self.execution_role_name or "").startswith("stacksets-exec-custom-")


@dataclass(frozen=True, slots=True)
class Instance:
    place: Place
    status: str = "CURRENT"
    detailed_status: str = "SUCCEEDED"
    # The OU that it was deployed through, which need not be the account's parent, nor hold it still.
    ou: str | None = None
    stack_id: str | None = None
    reason: str | None = None
    drift_status: str | None = None
    last_operation_id: str | None = None

    @property
    def suspended(self) -> bool:
        return self.detailed_status == "SKIPPED_SUSPENDED_ACCOUNT"

    @property
    def inoperable(self) -> bool:
        return self.status == "INOPERABLE"


@dataclass(frozen=True)
class MemberStack:
    """This is an instance's stack as its own account shows it."""

    stack_id: str
    status: str
    parameters: Mapping[str, str] = field(default_factory=dict, repr=False)
    tags: Mapping[str, str] = field(default_factory=dict)
    capabilities: tuple[str, ...] = ()
    # The id of the last operation of each type, as far as AWS tells.
    last_operations: Mapping[str, str] = field(default_factory=dict)
    # It costs a call of its own, and is empty until that is made.
    template: str = field(default="", repr=False)

    @property
    def is_gone(self) -> bool:
        return self.status == "DELETE_COMPLETE"

    @property
    def is_sound(self) -> bool:
        """The stack runs its template, and takes an update."""
        return self.status.endswith("_COMPLETE") and self.status not in ("DELETE_COMPLETE", "ROLLBACK_COMPLETE")

    @property
    def is_busy(self) -> bool:
        return self.status.endswith("_IN_PROGRESS")

    @property
    def is_stuck(self) -> bool:
        return self.status == ROLLBACK_FAILED


class RootCause(NamedTuple):
    logical_id: str
    type: str
    reason: str
    stack_id: str

    @property
    def sentence(self) -> str:
        return f"The cause: {self.logical_id} ({self.type}): {self.reason.rstrip('. ')}."


class Insight(NamedTuple):
    """This is what a look at one failed instance has shown."""

    stack_id: str | None
    cause: RootCause | None = None
    # Its rollback has failed too.
    stuck: bool = False


@dataclass(frozen=True)
class Operation:
    operation_id: str
    action: str
    status: str
    created: datetime | None = None
    ended: datetime | None = None
    reason: str | None = None
    # Each count is None where AWS has not given it.
    failed_count: int | None = None
    # AWS counts an instance as done also where it has failed or was cancelled.
    done_count: int | None = None
    cancelled_count: int | None = None
    total_count: int | None = None
    # The accounts and OUs that it was sent to, where AWS tells.
    accounts: tuple[str, ...] = ()
    ous: tuple[str, ...] = ()

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


@dataclass(frozen=True)
class OperationResult:
    """A result tells how one operation went in one place."""

    place: Place
    status: str
    reason: str | None = None


@dataclass(frozen=True)
class Live:
    home_region: str
    stack_set: StackSet | None = None
    instances: Mapping[Place, Instance] = field(default_factory=dict)
    targets: frozenset[OuTarget] = frozenset()
    # OUs that are targets, in regions that AWS did not list.
    unlisted_ous: frozenset[str] = frozenset()
    # An earlier task has removed these targets, which only its mark shows.
    removed_targets: frozenset[OuTarget] = frozenset()
    operations: Mapping[str, Operation] = field(default_factory=dict)
    # They are read only where the task needs them, since each instance costs a call.
    overrides: Mapping[Place, Mapping[str, str]] = field(default_factory=dict, repr=False)
    # The operation that last set an instance's overrides, where it succeeded there.
    override_operations: Mapping[Place, str] = field(default_factory=dict)
    # Only the preview reads these, for the instances that are behind.
    stacks: Mapping[Place, MemberStack] = field(default_factory=dict)
    organization: Organization | None = None
    # Only `regions: enabled` needs these.
    enabled: EnabledRegions | None = None
    # Why an organization that was needed could not be read.
    organization_problem: str | None = None
    organization_failed_halfway: bool = False
    # Accounts that an operation skipped as suspended, and that Organizations now calls active.
    reopened: frozenset[str] = frozenset()
    # Accounts that Organizations calls suspended, for a task that has read only their states.
    closed: frozenset[str] = frozenset()
    # It describes the wanted template where there is one, and otherwise the set's.
    summary: Summary | None = None
    # The ARN of each `depends_on` set, or None where there is no such set.
    dependencies: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def declared(self) -> Mapping[str, Declaration]:
        """These are the template's parameters. Without a summary, none is known."""
        return self.summary.parameters if self.summary else {}

    @property
    def stored_parameters(self) -> Mapping[str, str]:
        return self.stack_set.parameters if self.stack_set else {}

    @property
    def unfinished(self) -> list[Operation]:
        return [operation for operation in self.operations.values() if not operation.finished]

    @property
    def unfinished_writes(self) -> list[Operation]:
        return [operation for operation in self.unfinished if operation.action != "DETECT_DRIFT"]

    def within(self, organization: Organization) -> Live:
        """Add the organization, and the targets that it reveals.

        An instance may report an OU below the target that deployed it, and only the tree shows which that is.
        """
        own = self.stack_set.ous if self.stack_set else frozenset()
        targets = set(self.targets)
        for ou, region in {(instance.ou, place.region) for place, instance in self.instances.items()}:
            above = [other for other in ous_above(organization, ou) if other in own]
            if above and ou not in own and not any(OuTarget(other, region) in targets for other in above):
                targets.add(OuTarget(above[-1], region))
        return replace(self, organization=organization, targets=frozenset(targets))

    @property
    def skipped_accounts(self) -> set[str]:
        """These were suspended when an operation last reached them, and may be active again by now."""
        return {place.account for place, instance in self.instances.items() if instance.suspended}

    def with_reopened(self, organization: Organization) -> Live:
        return replace(self, reopened=organization.surely_active & self.skipped_accounts)

    def is_suspended(self, place: Place) -> bool:
        instance = self.instances.get(place)
        if instance and instance.suspended and place.account not in self.reopened:
            return True
        return place.account in (self.organization.inactive if self.organization else self.closed)

    def is_unreachable(self, place: Place) -> bool:
        instance = self.instances.get(place)
        return bool(instance and instance.inoperable) or self.is_suspended(place)


def targets_above(organization: Organization | None, target: OuTarget) -> list[OuTarget]:
    """Return the OUs above a target, in its region, whether or not they are targets."""
    return [OuTarget(ou, target.region) for ou in ous_above(organization, target.ou)]


@dataclass
class Record:
    operations: dict[str, Operation] = field(default_factory=dict)
    # The failed results of each operation stand under its id.
    failed: dict[str, list[OperationResult]] = field(default_factory=dict)
    cancelled: int = 0
    # Places that failed only because the account is suspended. They are skipped, not failures.
    suspended: set[Place] = field(default_factory=set)
    # It maps account ids to names, and is None until something has failed or the organization has been read.
    account_names: Mapping[str, str] | None = None
    insights: dict[Place, Insight] = field(default_factory=dict)
    repair: Repair = field(default_factory=Repair)

    def is_suspension(self, result: OperationResult) -> bool:
        return result.place in self.suspended

    @property
    def failures(self) -> list[OperationResult]:
        by_place = {result.place: result for results in self.failed.values() for result in results}
        return [result for result in by_place.values() if not self.is_suspension(result)]

    @property
    def broken(self) -> list[Operation]:
        """These operations were stopped, failed, or count failures which AWS never listed."""
        return [
            operation for operation in self.operations.values() if operation.finished and self._is_broken(operation)
        ]

    def _is_broken(self, operation: Operation) -> bool:
        results = self.failed.get(operation.operation_id, [])
        if operation.status == "FAILED":
            return not (results and all(map(self.is_suspension, results)))
        return operation.status != "SUCCEEDED" or (bool(operation.failed_count) and not results)
