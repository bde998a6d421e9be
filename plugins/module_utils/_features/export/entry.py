"""Turns one stack set into its entry of `deploy_stack_sets`, and proves that the entry changes nothing.

The set's template becomes the text of a file, without its secrets.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..._approval.digests import filled_in_by_aws
from ..._model.errors import StackSetError, counted, listing
from ..._model.ids import parse_id
from ..._model.limits import MAX_BODY_BYTES
from ..._model.parameters import Value
from ..._model.summary import Declaration
from ..._model.text import MASK, size_of
from ..._options.prepare import validated
from ..._options.spec import SHARED, STACK_SET
from ..._options.wanted import wanted_stack_set
from ..._planner.planner import make_plan
from ..._template.masking import without_defaults
from ..._template.template import checked, summary_if_readable
from .instances import instance_options
from .reading import FoundSet
from .tree import Tree
from .values import DAMAGE, Comments, ValueFilter, as_option, may_be_damaged


@dataclass(frozen=True)
class ExportedSet:
    options: dict[str, Any]
    notes: Comments
    template: TemplateFile | None


def entry_for(found: FoundSet, tree: Tree, stem: str, home_region: str) -> ExportedSet:
    """`home_region` is that of the variables file."""
    notes, stack_set = Comments(), found.stack_set
    template = template_file(found, stem, notes)
    options = {
        "name": stack_set.name,
        "region": None if found.live.home_region == home_region else found.live.home_region,
        "description": _description(found, notes),
        "template": template.name if template and template.exact else None,
        "parameters": _parameters(found, notes),
        "no_log_parameters": sorted(found.hiding.named),
        "capabilities": sorted(stack_set.capabilities),
        "permission_model": stack_set.permission_model if stack_set.service_managed else None,
        **_roles(found, notes),
        "auto_deployment": _auto_deployment(found, notes),
        "managed_execution": stack_set.managed_execution,
    }
    given = {option: value for option, value in options.items() if value}
    entry = ExportedSet({**given, **_tags(found, notes), **instance_options(found, tree, notes)}, notes, template)
    if difference := _difference(entry, found):
        notes.warn("name", f"This entry does not match the set exactly. {found.hiding.secrets.scrub(difference)}")
    guarded = replace(entry, options={**entry.options, "purge_instances": True, "max_deletions": 0})
    if "stack_instances" not in entry.options:
        return entry
    if cause := _why_not_whole(found, bool(difference or _difference(guarded, found))):
        notes.explain(
            "stack_instances",
            f"This entry has no purge_instances and max_deletions, because {cause}. So a target that you delete "
            "here keeps its stacks, and a plan calls them uncovered.",
        )
        return entry
    return guarded


def _why_not_whole(found: FoundSet, differs: bool) -> str | None:
    """Whatever the entry lacks, a purge would take for something to remove."""
    if found.live.unfinished_writes:
        return "an operation was under way"
    if found.stack_set.service_managed and found.live.organization is None:
        return "the organization could not be read"
    return "its targets do not describe all that the set has" if differs else None


def _description(found: FoundSet, notes: Comments) -> str | None:
    text = found.stack_set.description or ""
    if found.hiding.secrets.scrub(text) != text:
        notes.warn("description", "The description repeats a NoEcho value, and is missing here. Deploy keeps it.")
        return None
    if may_be_damaged(text):
        notes.warn("description", f"The description holds '?', and is missing here. {DAMAGE} Deploy keeps it.")
        return None
    return text


def _parameters(found: FoundSet, notes: Comments) -> dict[str, object]:
    values, declared = ValueFilter(found), found.summary.parameters
    # Deploy asks AWS for the defaults of a small template, and reads those of a large one itself.
    as_read = summary_if_readable(found.template).parameters
    chosen = [
        (name, text)
        for name, text in found.stack_set.parameters.items()
        if name in declared
        and (
            name in found.hiding.names
            or not (_is_default(text, declared[name]) and _is_default(text, as_read.get(name)))
        )
    ]
    written = values.writable(chosen)
    values.add_notes(notes, "parameters", "parameter")
    return as_option(written)


def _is_default(text: str, declaration: Declaration | None) -> bool:
    if declaration is None or declaration.default is None or declaration.no_echo:
        return False
    return Value(declaration.default, is_list=declaration.is_list).matches(text)


def _tags(found: FoundSet, notes: Comments) -> dict[str, object]:
    own = {key: text for key, text in sorted(found.stack_set.tags.items()) if not key.lower().startswith("aws:")}
    scrub = found.hiding.secrets.scrub
    tags = {key: text for key, text in own.items() if text and (scrub(key), scrub(text)) == (key, text)}
    tags = {key: text for key, text in tags.items() if not (may_be_damaged(key) or may_be_damaged(text))}
    options: dict[str, object] = {"tags": tags} if tags else {}
    if tags != own:
        missing = scrub(listing(key for key in own if key not in tags))
        notes.warn(
            "tags",
            f"The tag {missing} is missing here, because it is empty, repeats a hidden value, or holds a '?' that may "
            "stand for a character outside ASCII. Deploy keeps it.",
        )
        options["purge_tags"] = False
    return options


def _roles(found: FoundSet, notes: Comments) -> dict[str, str | None]:
    stack_set = found.stack_set
    if stack_set.service_managed and stack_set.has_custom_role:
        notes.warn(
            "execution_role_name",
            "AWS does not show the template of a custom execution role. Deploy keeps the role, and needs your own "
            "copy in execution_role_template to make the set again.",
        )
    defaults = filled_in_by_aws(stack_set)
    options = ("administration_role_arn", "execution_role_name")
    return {option: getattr(stack_set, option) for option in options if option not in defaults}


def _auto_deployment(found: FoundSet, notes: Comments) -> dict[str, object]:
    auto = found.stack_set.auto_deployment
    if auto is None or not auto.enabled:
        return {}
    names = {arn: parse_id(arn).name for arn in auto.depends_on}
    gone = sorted(name for arn, name in names.items() if found.live.dependencies.get(name) != arn)
    if gone:
        notes.warn(
            "auto_deployment",
            f"Auto-deployment depends on {listing(gone)}, which is deleted or may not be read. So depends_on is "
            "missing here, and deploy leaves it as it is.",
        )
    options = {
        "enabled": True,
        "retain_stacks_on_account_removal": auto.retain_stacks,
        "depends_on": [] if gone else sorted(names.values()),
    }
    return {option: value for option, value in options.items() if value}


def _difference(entry: ExportedSet, found: FoundSet) -> str | None:
    """Plan the entry against what was read. That costs no call."""
    options = dict(entry.options)
    if entry.template and entry.template.exact:
        options["template_body"] = entry.template.text
    try:
        plan = make_plan(wanted_stack_set(validated(options, {**SHARED, **STACK_SET})), found.live)
    except StackSetError as error:
        return f"Deploy would refuse it: {error.message}"
    if not plan.stages:
        return None
    touched = counted(len(plan.to_create) + len(plan.to_update), "instance")
    return f"Deploy would change {listing([*plan.changes, touched])}, so read its plan first."


FOLDER = "files"


class TemplateFile(NamedTuple):
    name: str
    text: str
    # A copy with masked secrets or lost characters is not the set's template, so the entry does not name it.
    exact: bool


def file_stems(names: Iterable[str]) -> dict[str, str]:
    """macOS and Windows take names that differ only by case for one file. No set's name holds an underscore."""
    stems, seen = {}, dict[str, int]()
    for name in sorted(names):
        count, stem = seen.get(name.lower(), 0) + 1, name.replace("@", ".")
        seen[name.lower()], stems[name] = count, stem if count == 1 else f"{stem}_{count}"
    return stems


def template_file(found: FoundSet, stem: str, notes: Comments) -> TemplateFile | None:
    text = found.template
    hidden = found.hiding.names | {name for name, item in found.summary.parameters.items() if item.no_echo}
    masked = without_defaults(text, hidden) if _is_template(text) else None
    if masked is None:
        notes.warn(
            "template",
            "The template is not exported, because AWS shows none that can be parsed. Deploy leaves it as it is. "
            "Give your own copy in template.",
        )
        return None
    masked = found.hiding.secrets.scrub(masked)
    suffix = "json" if text.lstrip("\ufeff \t\r\n").startswith("{") else "yml"
    file = TemplateFile(f"{stem}.{suffix}", masked, masked == text and not may_be_damaged(text))
    _add_notes(file, masked != text, notes)
    return file


def _is_template(text: str) -> bool:
    try:
        checked(text, "template")
    except StackSetError:
        return False
    return True


def _add_notes(file: TemplateFile, is_masked: bool, notes: Comments) -> None:
    path = f"{FOLDER}/{file.name}"
    if is_masked:
        notes.warn(
            "template",
            f"The template holds the default or the value of a NoEcho parameter, and {path} has {MASK} in its place. "
            f"Deploy leaves the template as it is until you mend that file and add template: {file.name}.",
        )
    if may_be_damaged(file.text):
        lines = [number for number, line in enumerate(file.text.split("\n"), 1) if may_be_damaged(line)]
        notes.warn(
            "template",
            f"{path} holds '?' in line {listing(lines)}. {DAMAGE} Deploy leaves the template as it is until "
            f"you have compared that file with your own copy, and added template: {file.name}.",
        )
    if size_of(file.text) > MAX_BODY_BYTES:
        notes.explain(
            "template",
            f"The template has more than {MAX_BODY_BYTES:,} bytes. To change it, name an S3 bucket in template_bucket.",
        )
