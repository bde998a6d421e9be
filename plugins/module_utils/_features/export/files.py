"""Compares the export with what its folder holds, and writes it without losing a file.

People put secrets into the old files, so the diff shows only what cannot be one.
"""

from __future__ import annotations

import difflib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..._model.errors import StackSetError
from ..._model.secrets import Secrets, hidden_names
from ..._model.text import without_controls
from ..._options.variables_file import load_variables, no_log_names
from ..._results.budget import Diff, fitted_diff
from ..._template.masking import composed, defaults_of, without_defaults
from ..._template.template import checked, summary_if_readable
from ..._template.tree import normalized, parse
from ..files.writing import AtomicMove, replace_files
from .reading import FoundSet


class FileChange(NamedTuple):
    path: Path
    # None where there is no such file yet.
    before: bytes | None
    after: bytes


def changes_in(folder: Path, texts: Mapping[str, str]) -> list[FileChange]:
    _check_links(folder, texts)
    changes = [FileChange(folder / name, _read(folder / name), text.encode("utf-8")) for name, text in texts.items()]
    # Git on Windows checks files out with other line ends, which change neither a template nor a variable.
    return [item for item in changes if item.before is None or _unix(item.before) != _unix(item.after)]


def hidden_in_file(path: Path) -> dict[str, list[str]]:
    """What the old variables file hides stays hidden in the new one."""
    text = (_read(path) or b"").decode("utf-8-sig", "replace")
    try:
        return no_log_names(load_variables(text, "dest")) if "no_log_parameters" in text else {}
    except StackSetError as error:
        raise error.reworded(f"{error.message} The export needs the no_log_parameters in {path.name}.") from None


def write(changes: Sequence[FileChange], move: AtomicMove) -> None:
    try:
        replace_files({change.path: change.after for change in changes}, move)
    except OSError as error:
        raise StackSetError(
            f"dest: could not write {error.filename!r}: {error.strerror}. Give a folder that this user may write to."
        ) from None


def _check_links(folder: Path, texts: Mapping[str, str]) -> None:
    """Through links, one set's template could overwrite another's."""
    first: dict[str, str] = {}
    for name, text in texts.items():
        other = first.setdefault(os.path.realpath(folder / name), name)
        if texts[other] != text:
            raise StackSetError(
                f"dest: {other} and {name} in {str(folder)!r} lead to one file, and the export has different texts "
                "for them. Remove the link, or give another folder."
            )


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StackSetError(
            f"dest: could not read {str(path)!r}: {error.strerror}. Move what is in the way, or give another folder."
        ) from None


def _unix(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


_WITHHELD = "(withheld, since it may hold a secret)"
_LONGEST_LINE = 300
_PARAMETERS = ("parameters", "parameter_overrides")
_STRUCTURES = ("deploy_stack_sets", "stack_instances", "deployment_targets", "override_rules", "auto_deployment")
_PUBLIC = frozenset((
    "stacksets_region", "stacksets_call_as", "stacksets_allowed_caller_account_ids", "name", "description", "template",
    "capabilities", "permission_model", "administration_role_arn", "execution_role_name", "enabled", "depends_on",
    "retain_stacks_on_account_removal", "managed_execution", "purge_tags", "organizational_unit_ids", "accounts",
    "exclude_organizational_units", "exclude_accounts", "account_filter_type", "regions", "retry_outdated",
    "no_log_parameters", "region",
))  # fmt: skip


def export_diff(
    changes: Sequence[FileChange], variables_file: Path, sets: Sequence[FoundSet], secrets: Secrets
) -> Diff:
    hidden = {name for found in sets for name in found.hiding.names}
    public: dict[str, set[str]] = {}
    for found in sets:
        # Of two sets with one name, either may hide a parameter.
        own = found.summary.parameters.keys() - found.hiding.names
        public[found.stack_set.name] = own & public.get(found.stack_set.name, own)
    parts = {}
    for change in changes:
        before = normalized(change.before.decode("utf-8", "replace")) if change.before else ""
        new = normalized(change.after.decode("utf-8")).split("\n")[:-1]
        old = _variables(before, new, public) if change.path == variables_file else _template(before, hidden)
        parts[str(change.path)] = [{"prepared": _compared(old, new, str(change.path), secrets)}]
    return fitted_diff(parts)


def _compared(old: list[str], new: list[str], path: str, secrets: Secrets) -> str:
    lines = difflib.unified_diff(old, new, f"before: {path}", f"after: {path}", lineterm="")
    shown = (secrets.scrub(line) if line.startswith("-") and not line.startswith("---") else line for line in lines)
    text = "".join(f"{without_controls(line[:_LONGEST_LINE])}\n" for line in shown)
    return text or f"{path}: changed where this diff cannot show it\n"


def _template(text: str, hidden: Collection[str]) -> list[str]:
    if not text:
        return []
    try:
        hidden = hidden_names(hidden, summary_if_readable(checked(text, "dest")), None)
    except StackSetError:
        return [_WITHHELD]
    secrets = Secrets()
    secrets.add(defaults_of(text, hidden))
    return secrets.scrub(without_defaults(text, hidden) or _WITHHELD).splitlines()


def _variables(text: str, new: list[str], public: Mapping[str, Collection[str]]) -> list[str]:
    lines, known, root = text.splitlines(), set(new), _nodes(text)
    doubtful = set(_doubtful_lines(root, public, ()) if root else range(len(lines)))
    return [
        line if line in known or not (number in doubtful or "#" in line) else _WITHHELD
        for number, line in enumerate(lines)
    ]


def _nodes(text: str) -> Any:
    """Return None for a file that cannot be walked, such as one with aliases or endless nesting."""
    try:
        import yaml
    except ImportError:
        return None
    try:
        parse(text)
        return composed(text)
    except (StackSetError, yaml.YAMLError):
        return None


def _doubtful_lines(node: Any, public: Mapping[str, Collection[str]], parameters: Collection[str]) -> Iterator[int]:
    """Yield the lines with anything that an export would not write. `parameters` are the public ones of this set."""
    if node.id == "scalar":
        yield from _lines(node, node)
    for item in node.value if node.id == "sequence" else ():
        yield from _doubtful_lines(item, public, parameters)
    pairs = node.value if node.id == "mapping" else ()
    for key, value in pairs:
        if key.value == "name" and value.id == "scalar":
            parameters = public.get(value.value, ())
    for key, value in pairs:
        if key.value in _STRUCTURES:
            yield from _doubtful_lines(value, public, parameters)
        elif key.value in (*_PARAMETERS, "tags") and value.id == "mapping":
            for name, given in value.value:
                if not (_is_flat(name, given) and (key.value == "tags" or name.value in parameters)):
                    yield from _lines(name, given)
        elif not (_is_flat(key, value) and key.value in _PUBLIC):
            yield from _lines(key, value)


def _is_flat(key: Any, value: Any) -> bool:
    return all(node.id == "scalar" for node in (key, *(value.value if value.id == "sequence" else [value])))


def _lines(first: Any, last: Any) -> range:
    return range(first.start_mark.line, last.end_mark.line + 1)
