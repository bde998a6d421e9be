"""What `regions: enabled` asks of Account Management."""

from __future__ import annotations

from collections import Counter

from ansible_collections.stacksets.aws.plugins.module_utils._model.limits import DEFAULT_REGIONS

from .. import tasks
from ..figures import Figure, at_most, exactly
from ..fleet import REGIONS, organization
from ..playbook import Run, play_idle

_OPT_IN = "af-south-1"


def enabled_regions() -> list[Figure]:
    names = [f"set-{number}" for number in range(20)]
    with organization(1_000) as fleet:
        for name in names:
            fleet.create_service_managed_set(name)
            everyone = {"OrganizationalUnitIds": fleet.units}
            fleet.create_instances(StackSetName=name, DeploymentTargets=everyone, Regions=REGIONS[:1])
        listed = [tasks.on_units(name, fleet.units, REGIONS[:1]) for name in names]
        enabled = {"regions": "enabled", "exclude_regions": sorted(DEFAULT_REGIONS - {REGIONS[0]})}
        sets = [{**entry, "stack_instances": [{**entry["stack_instances"][0], **enabled}]} for entry in listed]
        plain = play_idle(fleet, tasks.role("deploy", deploy_stack_sets=listed))
        without = play_idle(fleet, tasks.role("deploy", deploy_stack_sets=sets))
        fleet.world.call("organizations", "EnableAWSServiceAccess", {"ServicePrincipal": "account.amazonaws.com"})
        fleet.world.set_region("111111111111", _OPT_IN)
        fleet.world.configure(account_rate_limit=50)
        asked = _asked(play_idle(fleet, tasks.role("deploy", deploy_stack_sets=sets)))
    work = "`deploy`, 20 idle sets with `regions: enabled` on 1,000 accounts"
    members = sum(count for account, count in _asked(without).items() if account)
    return [
        at_most(work, max(asked.values()), 1, "ListRegions for each account", f"{asked.total()} in all"),
        exactly("The same where the administrator has no opt-in region", members, 0, "ListRegions for members"),
        exactly("The same with a list of default regions", plain.count("ListRegions"), 0, "ListRegions"),
    ]


def _asked(run: Run) -> Counter[str | None]:
    answered = (call for call in run.calls if call["action"] == "ListRegions" and not call["error"])
    return Counter(call["params"].get("AccountId") for call in answered)
