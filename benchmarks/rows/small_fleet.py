"""30 accounts in 3 regions, beside community.aws and beside the smallest possible module."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from .. import tasks
from ..figures import Figure, at_least, at_most, exactly, require
from ..fleet import NAME, REGIONS, TEMPLATE, Fleet, organization
from ..playbook import Run, interleaved, play, play_idle, typical, typical_task

_ACCOUNTS = 30
_OPERATION_SECONDS = 5
_NEW_TEMPLATE = TEMPLATE.replace("Resources:\n", "Resources:\n  Findings:\n    Type: AWS::SQS::Queue\n")


def idle() -> list[Figure]:
    with _fleet() as fleet:
        ours = [play_idle(fleet, tasks.ours(fleet)) for _repeat in range(3)]
        theirs = play(fleet, tasks.community_aws(fleet))
        ours += [play_idle(fleet, tasks.ours(fleet)) for _repeat in range(2)]
        packed = [play_idle(fleet, tasks.ours(fleet), packed=True) for _repeat in range(3)]
    return [
        exactly("Nothing to do, 30 accounts x 3 regions", max(run.writes for run in ours), 0, "writes",
                f"community.aws: {theirs.writes}"),
        at_most("The same", max(len(run.calls) for run in ours), 4, "calls", f"community.aws: {len(theirs.calls)}"),
        _speed_up("The same, beside community.aws; operations of 5 s", ours, theirs, 12, packed),
    ]  # fmt: skip


def beside_one_call() -> list[Figure]:
    with _fleet() as fleet:
        ours, least = interleaved(
            11,
            partial(play_idle, fleet, tasks.ours(fleet)),
            partial(play_idle, fleet, {"one_boto3_call": {"name": NAME}}),
        )
        packed, least_packed = interleaved(
            5,
            partial(play_idle, fleet, tasks.ours(fleet), packed=True),
            partial(play_idle, fleet, {"one_boto3_call": {"name": NAME}}, packed=True),
        )
    require(all(len(run.calls) == 1 for run in least), "the module to compare with did not make exactly one call")
    detail = (
        f"{typical(ours):.2f} s against {typical(least):.2f} s; "
        f"the task alone {typical_task(ours):.2f} s against {typical_task(least):.2f} s; "
        f"packed: {typical(packed) / typical(least_packed):.2f} times, "
        f"{typical(packed):.2f} s against {typical(least_packed):.2f} s"
    )
    work = "Nothing to do, beside a module that makes one boto3 call"
    return [at_most(work, typical(ours) / typical(least), 1.25, "times its time", detail)]


def new_template() -> list[Figure]:
    def rolled_out(by_us: bool) -> Run:
        with _fleet() as fleet:
            run = play(fleet, (tasks.ours if by_us else tasks.community_aws)(fleet, _NEW_TEMPLATE))
            fleet.require_deployed(_ACCOUNTS * len(REGIONS), template=_NEW_TEMPLATE)
            return run

    first, theirs, *others = (rolled_out(by_us) for by_us in (True, False, True, True))
    ours = [first, *others]
    return [
        exactly("A new template, 30 accounts x 3 regions", max(run.operations for run in ours), 1, "operation",
                f"community.aws: {theirs.operations}"),
        _speed_up("The same, beside community.aws; operations of 5 s", ours, theirs, 3.5),
    ]  # fmt: skip


@contextmanager
def _fleet() -> Iterator[Fleet]:
    with organization(_ACCOUNTS) as fleet:
        fleet.deploy_everywhere()
        fleet.world.configure(operation_seconds=_OPERATION_SECONDS)
        yield fleet


def _speed_up(work: str, ours: list[Run], theirs: Run, target: float, packed: Sequence[Run] = ()) -> Figure:
    detail = f"{typical(ours):.2f} s against {theirs.seconds:.1f} s"
    if packed:
        detail += f"; packed: {theirs.seconds / typical(packed):.2f} times, {typical(packed):.2f} s"
    return at_least(work, theirs.seconds / typical(ours), target, "times faster", detail)
