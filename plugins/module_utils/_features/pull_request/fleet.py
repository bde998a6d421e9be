"""What `cfn_stack_sets_plan` and `cfn_stack_sets_apply` have in common.

That is their options, what they need to know of their sets (the entries, their homes, the names of accounts), and how
they write their files.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from ..._aws.organizations import OrganizationReader, SharedReads
from ..._documents.naming import Names
from ..._documents.review import Provenance, Review
from ..._engine.context import Context, SystemClock
from ..._model.errors import StackSetError
from ..._model.organization import Organization
from ..._options.spec import Options, Spec
from ..stack_sets.entry import Entry
from ..stack_sets.options import STACK_SETS
from ..stack_sets.run import Fleet
from .plan_file import Home

_OF_DEPLOY = ("state", "purge_instances", "max_parallel", "outputs_role_name", "files_dir")
_SETS: Spec = {
    "stack_sets": {"type": "list", "elements": "dict"},
    **{option: STACK_SETS[option] for option in _OF_DEPLOY},
    "error": {"type": "str"},
    "revision": {"type": "str"},
}
PLAN: Spec = {
    **_SETS,
    "plan_dir": {"type": "path", "default": "stacksets-plan"},
    "fail_on_changes": {"type": "bool", "default": False},
}
APPLY: Spec = {
    **_SETS,
    "plan_file": {"type": "path", "required": True},
    "through_wave": {"type": "int"},
    "rollback": {"type": "bool", "default": False},
    "approved_by": {"type": "str"},
    "record": {"type": "str"},
}


ReadEntries = Callable[[Options], list[Entry]]
Connect = Callable[[Options], Context]


def listed_entries(task: Options, read_entries: ReadEntries) -> list[Entry]:
    if task["error"]:
        raise StackSetError(task["error"])
    return read_entries({**task, "expected_plans": None, "require_approval": False})


def homes_of(fleet: Fleet) -> dict[str, Home]:
    return {
        name: Home(_caller(fleet, name).split(":")[4], context.aws.region) for name, context in fleet.contexts.items()
    }


def provenance_of(task: Options, fleet: Fleet | None) -> Provenance:
    """Where the sets have several callers, that of the first stands for the run."""
    name = fleet.entries[0].name if fleet else ""
    now = (fleet.contexts[name].deadline.clock if fleet else SystemClock()).now()
    made_at = datetime.fromtimestamp(now, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    regions = sorted({context.aws.region for context in fleet.contexts.values()}) if fleet else ()
    return Provenance(made_at, _caller(fleet, name) if fleet else None, task["revision"], tuple(regions))


def _caller(fleet: Fleet, name: str) -> str:
    return fleet.shared[name].once("caller", fleet.contexts[name].aws.caller_arn)


def with_names(review: Review, fleet: Fleet) -> Review:
    organizations: dict[SharedReads, Organization | None] = {}
    for item in review.sets:
        shared = fleet.shared[item.name]
        if shared not in organizations and (item.changed or item.leftovers.uncovered):
            reader = OrganizationReader(fleet.contexts[item.name].aws, shared)
            # After an error, accounts go by their ids, as they do for a caller outside any organization.
            organizations[shared], _error = reader.named(item.names.organization)
    sets = []
    for item in review.sets:
        organization = organizations.get(fleet.shared[item.name]) or item.names.organization
        sets.append(replace(item, names=Names(organization, item.names.everywhere)))
    return replace(review, sets=sets)


def write_files(folder: Path, texts: Mapping[str, str], option: str) -> None:
    """The old files go first, so that no plan stays beside the comment on another, or beside another's result."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in {*texts, "result.md", "result.json"}:
            (folder / name).unlink(missing_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise StackSetError(
            f"{option}: could not write into {str(folder)!r}: {error.strerror}. Name a writable folder."
        ) from None
