"""The inventory of a large organization."""

from __future__ import annotations

import json
import sys
import tempfile
from collections import Counter
from math import ceil
from pathlib import Path

from ..figures import Figure, at_most, exactly, require
from ..fleet import NAME, REGIONS, Fleet, organization
from ..playbook import environment, timed

_ACCOUNTS, _UNITS, _A_PAGE = 10_000, 50, 20


def large_organization() -> list[Figure]:
    with organization(_ACCOUNTS, _UNITS) as fleet, tempfile.TemporaryDirectory(prefix="stacksets-bench-") as name:
        fleet.create_service_managed_set()
        fleet.create_instances(DeploymentTargets={"OrganizationalUnitIds": fleet.units})
        folder = Path(name)
        cache = {"cache": True, "cache_plugin": "ansible.builtin.jsonfile", "cache_connection": str(folder / "cache")}
        spared, spared_seconds = _listed(fleet, folder, read_account_tags=False)
        whole, whole_seconds = _listed(fleet, folder, **cache)
        cached, cached_seconds = _listed(fleet, folder, **cache)
    # The management account is listed too.
    hosts = _ACCOUNTS + 1
    return [
        exactly(
            "`ansible-inventory --list` on 10,000 accounts in 50 OUs, with a set in 3 regions, without tags",
            spared["ListAccounts"],
            ceil(hosts / _A_PAGE),
            "ListAccounts",
            f"{spared.total()} calls in all, {spared_seconds:.1f} s",
        ),
        exactly(
            "The same with tags",
            whole["ListTagsForResource"],
            hosts,
            "ListTagsForResource",
            f"{whole.total()} calls in all, {whole_seconds:.1f} s",
        ),
        at_most("The same from the cache", cached.total(), 1, "call", f"{cached_seconds:.1f} s"),
    ]


def _listed(fleet: Fleet, folder: Path, **options: object) -> tuple[Counter[str], float]:
    """Run ansible-inventory, and return its calls by action and its time."""
    source, listing = folder / "stacksets_accounts.yml", folder / "listing.json"
    source.write_text(json.dumps({"plugin": "stacksets.aws.accounts", **options}), encoding="utf-8")
    (folder / "ansible.cfg").write_text("[inventory]\nany_unparsed_is_failed = true\n", encoding="utf-8")
    command = [str(Path(sys.executable).with_name("ansible-inventory")), "-i", str(source), "--list"]
    fleet.world.clear_calls()
    seconds, _output = timed([*command, "--output", str(listing)], folder, environment(fleet, folder, {}))
    listed = json.loads(listing.read_text(encoding="utf-8"))
    hosts = listed["_meta"]["hostvars"]
    complete = [
        host for host in listed[f"stack_set_{NAME}"]["hosts"] if len(hosts[host]["stack_sets"][NAME]) == len(REGIONS)
    ]
    require(len(complete) == _ACCOUNTS, f"only {len(complete)} hosts have all their instances")
    return Counter(call["action"] for call in fleet.world.calls()), seconds
