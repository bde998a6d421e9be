"""Faults that pass, after which a task has to give the same answer as without them."""

import pytest

_KINDS = ("throttling", "server_error", "lost_response", "lost_request", "empty_page", "lagging_list")


def _fault(kind, skip):
    return pytest.param(lambda world: world.inject(kind, times=2, skip=skip), id=f"{kind}-after-{skip}")


# The test calls `fault(world)` just before its task.
under_each_fault = pytest.mark.parametrize("fault", [_fault(kind, skip) for kind in _KINDS for skip in (0, 1, 3, 6)])
