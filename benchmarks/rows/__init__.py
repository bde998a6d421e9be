"""The rows of the table, by the names that pick them."""

from __future__ import annotations

from collections.abc import Callable

from ..figures import Figure
from . import (
    calls,
    concurrency,
    export,
    inventory,
    members,
    preview,
    regions,
    results,
    scale,
    secrets,
    small_fleet,
    waiting,
    waves,
)

ROWS: dict[str, Callable[[], list[Figure]]] = {
    "idle": small_fleet.idle,
    "one-call": small_fleet.beside_one_call,
    "new-template": small_fleet.new_template,
    "accounts": scale.accounts,
    "ous": scale.organizational_units,
    "overrides": scale.throttled_overrides,
    "marks": calls.marked_overrides,
    "secrets": secrets.without_a_key,
    "one-account": calls.one_account,
    "shared": calls.shared_organization,
    "regions": regions.enabled_regions,
    "operations": calls.many_operations,
    "many-sets": calls.many_sets,
    "inventory": inventory.large_organization,
    "export": export.twelve_sets,
    "results": results.sizes,
    "preview": preview.beside_none,
    "preview-growth": preview.growth,
    "root-cause": members.root_cause,
    "behind": members.exact_preview,
    "waiting": waiting.noticing_the_end,
    "groups": concurrency.groups,
    "sets": concurrency.sets,
    "waves": waves.in_waves,
}
