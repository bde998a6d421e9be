"""Reads the stack sets, and writes the variables file and the templates where they differ."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from ..._engine.context import Context
from ..._model.errors import StackSetError, counted, listing
from ..._results.views import View
from ..files.writing import AtomicMove
from .document import YamlWriter, comment
from .entry import FOLDER, ExportedSet, entry_for, file_stems
from .files import changes_in, export_diff, hidden_in_file, write
from .reading import ExportRequest, Found, read_all
from .tree import Tree

VARIABLES_FILE = "stacksets.yml"
_MAX_WARNINGS = 200
_HEADING = (
    "These stack sets were exported from AWS. To see what deploy would change, run:",
    f"ansible-playbook stacksets.aws.plan -e stacksets_vars_file={VARIABLES_FILE}",
)


def export_sets(context: Context, request: ExportRequest, move: AtomicMove) -> View:
    folder = Path(request.dest)
    found = read_all(context, request, hidden_in_file(folder / VARIABLES_FILE))
    tree, stems = Tree(found.organization), file_stems(found.keys)
    home = context.aws.region if context.aws.region in found.regions else found.regions[0]
    entries = [entry_for(item, tree, stems[key], home) for key, item in zip(found.keys, found.sets, strict=True)]
    _warn(context, found, entries)
    templates = {f"{FOLDER}/{entry.template.name}": entry.template.text for entry in entries if entry.template}
    # The variables file comes last, so that it never names a template that is not there yet.
    texts = {**templates, VARIABLES_FILE: _variables(context, request, found, entries, tree, home)} if entries else {}
    if not entries:
        context.report_unmet([_nothing_found(request, found)])
    changes = changes_in(folder, texts)
    result = {
        "changed": bool(changes),
        "path": str(folder / VARIABLES_FILE),
        "files": sorted(texts),
        "stack_sets": found.keys,
        "skipped_stack_sets": found.control_tower,
    }
    if context.diff and changes:
        result["diff"] = export_diff(changes, folder / VARIABLES_FILE, found.sets, context.secrets)
    differing = [change.path.relative_to(folder) for change in changes if change.before is not None]
    if differing and not request.force:
        raise StackSetError(
            f"dest: {request.dest!r} has {counted(len(differing), 'file')} that the export would overwrite: "
            f"{listing(differing)}. Nothing was written. Give another folder, or set force (export_force in "
            "the playbook) to true. With --check --diff, that shows what would be lost."
        )
    if changes and not context.check_mode:
        context.deadline.check_stop()
        write(changes, move)
    return result


def _warn(context: Context, found: Found, entries: Sequence[ExportedSet]) -> None:
    of_sets = [
        f"{key}: {text}" for key, entry in zip(found.keys, entries, strict=True) for text in entry.notes.warnings
    ]
    warnings = [*found.warnings, *of_sets]
    for warning in warnings[:_MAX_WARNINGS]:
        context.warn(warning)
    if len(warnings) > _MAX_WARNINGS:
        context.warn(f"{VARIABLES_FILE} has {counted(len(warnings) - _MAX_WARNINGS, 'more warning')} in its comments.")


def _nothing_found(request: ExportRequest, found: Found) -> str:
    others = f" Name Control Tower's in stack_sets: {listing(found.control_tower, 3)}." if found.control_tower else ""
    return (
        f"There is no stack set to export in {listing(found.regions)} for call_as {request.call_as}. "
        f"Check region, call_as and the credentials.{others}"
    )


def _variables(
    context: Context, request: ExportRequest, found: Found, entries: Sequence[ExportedSet], tree: Tree, home: str
) -> str:
    writer = YamlWriter(tree.unusable_names)
    remarks = [*_HEADING, *(f"WARNING: {warning}" for warning in found.warnings)]
    if len(found.regions) > 1:
        remarks.append(f"The export has read the sets in {', '.join(found.regions)}.")
    if found.control_tower:
        remarks.append(f"Control Tower manages {counted(len(found.control_tower), 'more set')}.")
    lines = ["---", *(line for remark in remarks for line in comment(remark))]
    lines += writer.pair("stacksets_region", home)
    if request.call_as != "SELF":
        lines += writer.pair("stacksets_call_as", request.call_as)
    # With another account's credentials, deploy would find none of the sets, and create them all.
    lines += YamlWriter({}).pair("stacksets_allowed_caller_account_ids", [context.aws.caller_account()])
    items = ("\n".join(writer.item(entry.options, "  ", entry.notes.comments)) for entry in entries)
    return "\n".join([*lines, "", "deploy_stack_sets:", "\n\n".join(items), ""])
