"""Reads the options of `cfn_stack_set_repair`."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..._model.errors import StackSetError
from ..._model.wanted import Group, Targets, Wanted
from ..._options import values
from ..._options.prepare import empty_error
from ..._options.spec import LIST, STACK_SET, Options, Spec
from ..._options.wanted import call_as_of
from ..move.options import chosen_places, journal_path_of

# They run in this order, since a stack whose rollback has failed takes neither an import nor a change set.
FIXES = ("rollback", "inoperable", "drift")
REPAIR: Spec = {
    "name": STACK_SET["name"],
    "fix": {"type": "list", "elements": "str", "choices": list(FIXES), "required": True},
    "accounts": LIST,
    "regions": LIST,
    "max_repairs": {"type": "int", "default": 20},
    "skip_resources": {"type": "list", "elements": "str"},
    "journal_path": {"type": "path"},
    "no_log_parameters": STACK_SET["no_log_parameters"],
}


@dataclass(frozen=True)
class WantedRepair:
    # The set is read as by a task that detaches instances anywhere in it.
    reading: Wanted
    fixes: tuple[str, ...]
    chosen: Targets
    max_repairs: int
    skip_resources: frozenset[str]
    # It is None where the user has named none.
    journal_path: Path | None


def wanted_repair(options: Options) -> WantedRepair:
    parsed = values.stack_set_id(options["name"], "name")
    fixes = tuple(fix for fix in FIXES if fix in options["fix"])
    if not fixes:
        raise StackSetError(f"fix is empty, and empty never means all. List any of {', '.join(FIXES)}.")
    if not options["member_role_name"]:
        raise StackSetError(
            "member_role_name is not set, and only its own account can see or mend a stack. Name a role there, such as "
            "OrganizationAccountAccessRole. In a playbook, that is stacksets_member_role_name."
        )
    if options["max_repairs"] < 1:
        raise StackSetError(f"max_repairs is {options['max_repairs']}. Give 1 or more.")
    skipped = frozenset(options["skip_resources"] or ())
    for name in sorted(skipped):
        cure = "Give a logical id, or Child/Name for a resource in the nested stack Child."
        values.matching(name, r"[A-Za-z0-9]{1,255}(/[A-Za-z0-9]{1,255})*", "skip_resources", cure)
    if skipped and "rollback" not in fixes:
        raise StackSetError("skip_resources has no effect without rollback in fix. Add that, or leave the option out.")
    for option in ("accounts", "regions"):
        if options[option] == []:
            raise empty_error(option, [])
    chosen = chosen_places(options)
    everywhere = Group(Targets("accounts", accounts=chosen.accounts, all_regions=True))
    hidden = frozenset(options["no_log_parameters"] or ())
    reading = Wanted(
        parsed, call_as_of(options, parsed), groups=(everywhere,), retain_stacks=True, no_log_parameters=hidden
    )
    journal = options["journal_path"] and journal_path_of(options["journal_path"])
    return WantedRepair(reading, fixes, chosen, options["max_repairs"], skipped, journal or None)
