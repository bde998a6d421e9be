"""Reads documentation from the source. Unlike ansible-doc, this keeps the options in their authors' order."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

COLLECTION = "stacksets.aws"
CONNECTION_FRAGMENT = f"{COLLECTION}.connection"
SHARED_FRAGMENT = f"{COLLECTION}.shared"

Documentation = dict[str, Any]

_FOR_USERS = "This module is meant for users."
_FRONT = re.compile(rf"the (role|playbook) C\({re.escape(COLLECTION)}\.(\w+)\)")
_PLAYBOOK_HEADER = re.compile(r"---\n# (.+)\n# Its variables are documented in (.+)\.\n")


@dataclass(frozen=True)
class Plugin:
    """A module, a role, or a plugin that runs on the controller."""

    kind: str
    name: str
    source: Path
    documentation: Documentation
    examples: str
    returns: Documentation
    # The fragments whose options stand on another page: ours that many share, and Ansible's own.
    linked_fragments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Playbook:
    name: str
    job: str
    # The pages that document its variables, as paths from the collection's root.
    pages: tuple[str, ...]


def plugins(root: Path) -> list[Plugin]:
    return [
        *(_plugin(root, "module", path) for path in sorted(root.glob("plugins/modules/[!_]*.py"))),
        *(_role(root, path) for path in sorted(root.glob("roles/*/meta/argument_specs.yml"))),
        *(
            _plugin(root, kind, path)
            for kind in ("inventory", "lookup", "filter")
            for path in sorted(root.glob(f"plugins/{kind}/[!_]*.py"))
        ),
    ]


def playbooks(root: Path) -> list[Playbook]:
    return [_playbook(root, path) for path in sorted(root.glob("playbooks/*.yml"))]


def fronts(module: Plugin) -> list[tuple[str, str]]:
    """The kind and name of each role or playbook that a module stands behind. A module for users has none."""
    first = next(iter(as_list(module.documentation.get("description"))), "")
    found = _FRONT.findall(first) if first.startswith("This module stands behind ") else []
    if not found and first != _FOR_USERS:
        raise SystemExit(
            f'The description of {module.source} must begin with the paragraph "{_FOR_USERS}", '
            f'or with "This module stands behind the role C({COLLECTION}.NAME)", or the same for a playbook.'
        )
    return found


def fragment(root: Path, name: str) -> Documentation:
    """`name` is stacksets.aws.FILE or stacksets.aws.FILE.SECTION."""
    file, _, section = name.removeprefix(f"{COLLECTION}.").partition(".")
    texts = _texts(root / "plugins" / "doc_fragments" / f"{file}.py")
    return dict(yaml.safe_load(texts[section.upper() or "DOCUMENTATION"]))


def _plugin(root: Path, kind: str, path: Path) -> Plugin:
    texts = _texts(path)
    if "DOCUMENTATION" not in texts:
        raise SystemExit(f"{path.relative_to(root)} has no DOCUMENTATION.")
    documentation = yaml.safe_load(texts["DOCUMENTATION"])
    fragments = as_list(documentation.get("extends_documentation_fragment"))
    for name in fragments:
        if not _is_linked(name):
            documentation = _merged(documentation, fragment(root, name))
    return Plugin(
        kind=kind,
        name=path.stem,
        source=path.relative_to(root),
        documentation=documentation,
        examples=texts.get("EXAMPLES", ""),
        returns=yaml.safe_load(texts.get("RETURN", "")) or {},
        linked_fragments=tuple(filter(_is_linked, fragments)),
    )


def _is_linked(name: str) -> bool:
    return name in (CONNECTION_FRAGMENT, SHARED_FRAGMENT) or not name.startswith(f"{COLLECTION}.")


def _role(root: Path, path: Path) -> Plugin:
    main = yaml.safe_load(path.read_text(encoding="utf-8"))["argument_specs"]["main"]
    return Plugin("role", path.parents[1].name, path.relative_to(root), main, main.get("examples", ""), {})


def _playbook(root: Path, path: Path) -> Playbook:
    header = _PLAYBOOK_HEADER.match(path.read_text(encoding="utf-8"))
    if not header:
        raise SystemExit(
            f"{path.relative_to(root)} must begin with two lines of comment: what it does, "
            'and "Its variables are documented in PAGE and PAGE."'
        )
    return Playbook(path.stem, header[1], tuple(header[2].split(" and ")))


def as_list(value: Any) -> list[Any]:
    """Ansible takes one value wherever it takes a list of them."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _texts(path: Path) -> dict[str, str]:
    """The text constants that a file assigns, by name."""
    return {
        target.id: node.value.value
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
        for target in node.targets
        if isinstance(target, ast.Name)
    }


def _merged(own: Documentation, inherited: Documentation) -> Documentation:
    """What a plugin says itself comes first, and wins."""
    merged = dict(own)
    for key, value in inherited.items():
        if key not in own:
            merged[key] = value
        elif isinstance(value, dict):
            merged[key] = _merged(own[key], value)
        elif key in ("notes", "seealso", "requirements"):
            merged[key] = as_list(own[key]) + as_list(value)
    return merged
