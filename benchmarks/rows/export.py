"""The export of a whole organization."""

from __future__ import annotations

import tempfile
from collections import Counter
from pathlib import Path

from .. import tasks
from ..figures import Figure, at_most, exactly, require
from ..fleet import REGIONS, organization
from ..playbook import play, play_idle

_SETS, _ACCOUNTS, _UNITS = 12, 1_000, 10


def twelve_sets() -> list[Figure]:
    with organization(_ACCOUNTS, _UNITS) as fleet, tempfile.TemporaryDirectory(prefix="stacksets-bench-") as folder:
        overrides = [{"ParameterKey": "RetentionDays", "ParameterValue": "365"}]
        first = {"OrganizationalUnitIds": fleet.units[:1]}
        rest = {"OrganizationalUnitIds": fleet.units[1:], "Accounts": fleet.accounts[-1:]}
        for name in (f"set-{number}" for number in range(_SETS)):
            fleet.create_service_managed_set(name)
            where = {"StackSetName": name, "Regions": REGIONS[:1]}
            fleet.create_instances(**where, DeploymentTargets=first, ParameterOverrides=overrides)
            fleet.create_instances(**where, DeploymentTargets={**rest, "AccountFilterType": "DIFFERENCE"})
        run = play(fleet, {tasks.IMPORT_PLAYBOOK: "stacksets.aws.export", "vars": {"export_dest": folder}})
        path = Path(folder, "stacksets.yml")
        lines = len(path.read_text(encoding="utf-8").splitlines())
        play_idle(fleet, {tasks.IMPORT_PLAYBOOK: "stacksets.aws.deploy", "vars": {"stacksets_vars_file": str(path)}})
    require(run.writes == 0, "the export wrote to AWS")
    asked = Counter(repr((call["action"], call["params"])) for call in run.calls if call["service"] == "organizations")
    detail = f"{asked.total()} of {len(run.calls)} calls, {run.seconds:.0f} s"
    work = "`export`, 12 sets on 1,000 accounts, each with an exclusion and an override"
    return [
        exactly(work, max(asked.values()), 1, "read of the organization", detail),
        at_most("The same, its variables file, which `deploy` finds idle", lines, 60 * _SETS, "lines"),
    ]
