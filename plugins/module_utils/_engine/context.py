"""What every step of a task shares, real time included."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._aws.connection import Clients, Connection
from .._aws.gateway import Gateway, Role
from .._aws.lifeline import Lifeline, Underway
from .._aws.members import Members
from .._aws.organizations import SharedReads
from .._aws.regions import RegionReader
from .._aws.registry import Registry
from .._aws.stack_sets import StackSetApi
from .._model.clock import Clock, Deadline
from .._model.controller import PROGRESS_VARIABLE
from .._model.errors import Failure, StackSetError, listing
from .._model.hints import Repair
from .._model.ids import ParsedId
from .._model.plan import Need, Unmet
from .._model.preferences import Preferences
from .._model.preview import Protection
from .._model.secrets import Secrets
from .._options import values
from .._options.shared import read_preferences, read_protection
from .._options.spec import Options
from .._results.progress import Progress

_MISSING = {Unmet.STACK_SET: Failure.MISSING_SET, Unmet.INSTANCE: Failure.MISSING_INSTANCE}


class SystemClock:
    """This clock counts the seconds since the epoch, and never runs backwards."""

    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()

    def now(self) -> float:
        return self._offset + time.monotonic()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


@dataclass(frozen=True)
class Context:
    aws: Gateway
    secrets: Secrets
    preferences: Preferences
    warn: Callable[[str], None]
    progress: Progress
    protection: Protection
    registry: Registry
    members: Members
    check_mode: bool = False
    diff: bool = False
    wait: bool = True
    ignore_failed_instances: bool = False
    return_instances: bool = False
    ignore_alarms: bool = False
    # A dry run among other sets has these, and so have the waves of a set. Whatever else writes reads for itself.
    shared: SharedReads | None = None
    # These hold for a whole task, with all its sets.
    known_regions: SharedReads = field(default_factory=SharedReads)

    @property
    def deadline(self) -> Deadline:
        return self.aws.deadline

    @property
    def regions(self) -> RegionReader:
        return RegionReader(self.aws, self.known_regions)

    def in_region(self, region: str) -> Context:
        """Return the context for the sets that live there."""
        if region == self.aws.region:
            return self
        aws = self.aws.in_region(region)
        return replace(self, aws=aws, registry=Registry(aws))

    @property
    def member_role_name(self) -> str | None:
        return self.members.role_name

    def repair_of(self, name: str, call_as: str) -> Repair:
        return Repair(name, self.aws.region, call_as, self.member_role_name)

    def report_unmet(self, needs: Sequence[object]) -> None:
        """Fail for what is missing. Check mode only warns, since it has not run the tasks that may supply it."""
        if needs and not self.check_mode:
            kind = _MISSING.get(needs[0].kind) if isinstance(needs[0], Need) else None
            raise StackSetError(" ".join(map(str, needs)), kind or Failure.OTHER)
        for need in needs:
            self.warn(f"{need} A real run fails here unless an earlier task supplies this.")

    def api(self, stack_set: ParsedId, call_as: str) -> StackSetApi:
        if stack_set.home_region not in (None, self.aws.region):
            raise StackSetError(
                f"The ARN of {stack_set.name} is in {stack_set.home_region}, but region is {self.aws.region}. "
                f"Set region: {stack_set.home_region}."
            )
        return StackSetApi(self.aws, stack_set.reference, call_as)


def make_context(
    options: Options,
    warn: Callable[[str], None],
    check_mode: bool = False,
    diff: bool = False,
    clients: Clients | None = None,
    clock: Clock | None = None,
    workers: int = 4,
    lifeline: Lifeline | None = None,
) -> Context:
    """Build the context from the shared options. Tests replace `clients` and `clock`, and keep to one worker."""
    if options["wait_timeout"] < 1:
        raise StackSetError(
            f"wait_timeout is {options['wait_timeout']}. Give 1 second or more; wait: false does not wait."
        )
    preferences = read_preferences(options["operation_preferences"])
    protection = read_protection(options)
    allowed = values.account_ids(options["allowed_caller_account_ids"], "allowed_caller_account_ids")
    secrets, clock = Secrets(), clock or SystemClock()
    progress = Progress(os.environ.get(PROGRESS_VARIABLE), clock, secrets)
    lifeline = lifeline or Lifeline({})
    deadline = Deadline(clock, options["wait_timeout"], progress.waiting, lifeline.check)
    aws = Gateway(clients or Connection(options), deadline, secrets, Underway(lifeline, progress.started), workers)
    if options["assume_role"]:
        aws = aws.assuming(_role(options["assume_role"]))
    if allowed and (caller := aws.caller_account()) not in allowed:
        raise StackSetError(
            f"allowed_caller_account_ids is {listing(allowed)}, but these credentials belong to account {caller}. "
            "Use another profile, keys or assume_role."
        )
    return Context(
        aws=aws,
        secrets=secrets,
        preferences=preferences,
        warn=warn,
        progress=progress,
        protection=protection,
        registry=Registry(aws),
        members=Members(aws, values.role_name(options["member_role_name"], "member_role_name")),
        check_mode=check_mode,
        diff=diff,
        wait=options["wait"],
        ignore_failed_instances=options["ignore_failed_instances"],
        return_instances=options["return_instances"],
        ignore_alarms=options["ignore_alarms"],
    )


def _role(options: Options) -> Role:
    values.role_arn(options["role_arn"], "assume_role.role_arn")
    cure = "Use 2 to 64 letters, digits and characters of _+=,.@-."
    values.matching(options["session_name"], r"[a-zA-Z_0-9+=,.@-]{2,64}", "assume_role.session_name", cure)
    return Role(options["role_arn"], options["session_name"], options["external_id"])
