"""What a task means, worked out apart from the planner: from the documented rules and the sandbox's own truth."""

from dataclasses import dataclass, field

from support.scenarios import MANAGEMENT, REGIONS, ROOT, env_of, name_of

DEFAULTS = {"Size": "s", "Secret": "none"}


def instances_of(snapshot):
    return {(row["account"], row["region"]): row for row in (snapshot["instances"] if snapshot else ())}


@dataclass
class Expectation:
    # Places that must have an instance, each with its overrides (None: as they were).
    wanted: dict = field(default_factory=dict)
    doomed: set = field(default_factory=set)
    # Places that must run the task's definition; the only others that may be deployed to are the wanted ones.
    rolled_out: set = field(default_factory=set)
    may_go: set = field(default_factory=set)


def _account_ids(tree, references):
    return {key for key in tree.accounts if key in references or name_of(key) in references}


def _unit_ids(tree, references):
    return {key for key in (ROOT, *tree.units) if key in references or tree.path(key) in references}


def _under(tree, references, nested=True):
    units = _unit_ids(tree, references)
    return {key for key in tree.accounts if units.intersection(tree.above(key)[: None if nested else 1])}


def accounts_of(tree, group):
    if "accounts" in group:
        return set(tree.accounts) if group["accounts"] == "all" else _account_ids(tree, group["accounts"])
    targets = group["deployment_targets"]
    accounts = _under(tree, targets["organizational_unit_ids"], targets.get("include_nested", True))
    listed = _account_ids(tree, targets.get("accounts", ()))
    accounts = {"UNION": accounts | listed, "DIFFERENCE": accounts - listed, "INTERSECTION": accounts & listed}.get(
        targets.get("account_filter_type"), accounts
    )
    accounts -= _account_ids(tree, targets.get("exclude_accounts", ()))
    accounts -= _under(tree, targets.get("exclude_organizational_units", ()))
    return {key for key in accounts if "account_tags" not in targets or env_of(key) == "prod"}


def places_of(tree, group):
    regions = REGIONS if group["regions"] == "all" else group["regions"]
    return {(account, region) for account in accounts_of(tree, group) for region in regions}


def _named_and_moved_away(tree, group, existing):
    """Accounts in an INTERSECTION that are no longer under its OUs, which may have deployed to them."""
    targets = group.get("deployment_targets", {})
    if targets.get("account_filter_type") != "INTERSECTION":
        return set()
    accounts = _account_ids(tree, targets["accounts"]) - _under(tree, targets["organizational_unit_ids"])
    return {place for place in places_of(tree, {**group, "accounts": accounts & tree.moved}) if place in existing}


def expect(tree, module, arguments, existing, service_managed):
    if arguments.get("state") == "absent":
        if module == "stack_set":
            return Expectation(doomed=set(existing))
        doomed = places_of(tree, arguments) & set(existing)
        return Expectation(doomed=doomed, may_go=_named_and_moved_away(tree, arguments, existing))
    wanted = {}
    for group in [arguments] if module == "instances" else arguments.get("stack_instances", ()):
        for place in places_of(tree, group):
            if wanted.get(place) is None and not (service_managed and place[0] == MANAGEMENT):
                wanted[place] = group.get("parameter_overrides")
    doomed = set(existing) - set(wanted) if arguments.get("purge_instances") else set()
    rolled_out = set(existing) - doomed if "template_body" in arguments else set()
    wave = arguments.get("update_targets")
    if wave:
        named = _account_ids(tree, wave.get("accounts", ())) | _under(tree, wave.get("organizational_unit_ids", ()))
        accounts = set(tree.accounts) if list(wave) == ["regions"] else named
        rolled_out &= {(account, region) for account in accounts for region in wave.get("regions", REGIONS)}
    return Expectation(wanted, doomed, rolled_out)


def parameters_after(arguments, before):
    """Unlisted parameters go back to their defaults, except that a NoEcho one keeps its value."""
    stored = before["parameters"] if before else DEFAULTS
    if "parameters" not in arguments:
        return stored
    return {**DEFAULTS, "Secret": stored["Secret"], **arguments["parameters"]}
