"""Reads the options that say which accounts and regions a task is about."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._model.errors import StackSetError
from .._model.wanted import Group, Targets
from . import values
from .prepare import empty_error
from .spec import Options


def read_group(options: Options, path: str, absent: bool) -> Group:
    accounts, deployment = options["accounts"], options["deployment_targets"]
    if (accounts is None) == (deployment is None):
        problem = "Neither is given, and there is no default target" if accounts is None else "Both are given"
        raise StackSetError(f"{path}accounts, {path}deployment_targets: {problem}. Give exactly one of them.")
    if options["regions"] is None:
        raise StackSetError(
            f"{path}regions is missing. List the regions where the stacks go; region is where the set lives."
        )
    if accounts is None:
        targets = _deployment_targets(deployment, f"{path}deployment_targets")
    elif _means_all(accounts, f"{path}accounts", absent):
        targets = Targets(f"{path}accounts", all_accounts=True)
    else:
        targets = Targets(f"{path}accounts", accounts=values.account_references(accounts, f"{path}accounts"))
    targets = _with_regions(targets, options, path, absent)
    return Group(targets, options["parameter_overrides"], f"{path}parameter_overrides")


def _with_regions(targets: Targets, options: Options, path: str, absent: bool) -> Targets:
    option, excluded = f"{path}regions", values.regions(options["exclude_regions"], f"{path}exclude_regions")
    targets = replace(targets, excluded_regions=excluded)
    if _means_all(options["regions"], option, absent):
        return replace(targets, all_regions=True)
    if values.means_enabled(options["regions"], option):
        return replace(targets, enabled_regions=True)
    regions = tuple(region for region in values.regions(options["regions"], option) if region not in excluded)
    if not regions:
        raise StackSetError(f"{path}exclude_regions leaves none of {option}. Keep a region, or remove the group.")
    return replace(targets, regions=regions)


def read_wave(options: Options) -> Targets:
    return _narrowing(options, "update_targets")


def _narrowing(options: Options, option: str) -> Targets:
    """Read targets in which whatever is left out stands for all."""
    for name in ("accounts", "organizational_unit_ids"):
        if options[name] == []:
            raise empty_error(f"{option}.{name}", [])
    accounts = values.account_references(options["accounts"], f"{option}.accounts")
    ous = values.ou_references(options["organizational_unit_ids"], f"{option}.organizational_unit_ids")
    regions = values.regions(options["regions"], f"{option}.regions")
    return Targets(option, regions, ous, accounts, all_accounts=not (accounts or ous), all_regions=not regions)


def read_rules(rules: list[Options] | None) -> tuple[Group, ...] | None:
    if rules is None:
        return None
    return tuple(_rule(rule, f"override_rules[{index}]") for index, rule in enumerate(rules))


def _rule(options: Options, option: str) -> Group:
    if options["parameter_overrides"] is None:
        raise StackSetError(f"{option}.parameter_overrides is missing. Give the values that the rule sets.")
    tags = _account_tags(options["account_tags"] or {}, f"{option}.account_tags")
    targets = replace(_narrowing(options, option), account_tags=tags)
    return Group(targets, options["parameter_overrides"], f"{option}.parameter_overrides")


def _means_all(items: list[object], option: str, absent: bool) -> bool:
    if not items:
        raise empty_error(option, items)
    if not any(str(item).lower() == "all" for item in items):
        return False
    if not absent or len(items) > 1:
        raise StackSetError(f"{option} is {items!r}, and 'all' stands alone, with state: absent. List what you mean.")
    return True


def _deployment_targets(options: Options, option: str) -> Targets:
    ous = values.ou_references(options["organizational_unit_ids"], f"{option}.organizational_unit_ids")
    accounts = values.account_references(options["accounts"], f"{option}.accounts")
    url = options["accounts_url"]
    return Targets(
        option,
        ous=ous,
        accounts=accounts,
        accounts_url=url,
        account_filter=_account_filter(options, option, bool(ous), bool(accounts or url)),
        excluded_ous=values.ou_references(
            options["exclude_organizational_units"], f"{option}.exclude_organizational_units"
        ),
        excluded_accounts=values.account_references(options["exclude_accounts"], f"{option}.exclude_accounts"),
        account_tags=_account_tags(options["account_tags"] or {}, f"{option}.account_tags"),
        include_nested=options["include_nested"],
    )


def _account_filter(options: Options, option: str, has_ous: bool, has_accounts: bool) -> str:
    chosen: str | None = options["account_filter_type"]
    if options["organizational_unit_ids"] == [] and not (chosen == "UNION" and has_accounts):
        raise empty_error(f"{option}.organizational_unit_ids", [])
    if options["accounts"] == [] and not has_accounts and not (chosen in ("UNION", "DIFFERENCE") and has_ous):
        raise empty_error(f"{option}.accounts", [])
    if not has_ous:
        if not has_accounts or chosen in ("INTERSECTION", "DIFFERENCE"):
            lack = f", which account_filter_type {chosen} needs" if has_accounts else " and no account"
            raise StackSetError(
                f"{option} names no OU{lack}. Give organizational_unit_ids; / is the whole organization."
            )
        return "UNION"
    if has_accounts and chosen in (None, "NONE"):
        raise StackSetError(
            f"{option} has both OUs and accounts, and account_filter_type is {chosen or 'not given'}. Choose "
            "INTERSECTION (only these accounts), DIFFERENCE (all but these) or UNION (these as well)."
        )
    if not has_accounts and options["accounts"] is None and chosen in ("INTERSECTION", "DIFFERENCE"):
        raise StackSetError(
            f"{option}.account_filter_type is {chosen}, but there are no accounts to filter by. Give accounts."
        )
    return chosen if chosen and has_accounts else "NONE"


def _account_tags(given: Mapping[str, Any], option: str) -> dict[str, tuple[str, ...]]:
    tags = {}
    for key, value in given.items():
        allowed = value if isinstance(value, list) else [value]
        if not allowed:
            raise empty_error(f"{option}.{key}", allowed)
        tags[str(key)] = tuple(values.tag_text(item, f"{option}.{key}") for item in allowed)
    return tags
