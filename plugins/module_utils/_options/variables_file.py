"""Reads a variables file as it is written, without running its Jinja. No error quotes it, since it may hold secrets."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .._model.errors import StackSetError

_IDENTITY = {"name": ("name", "stack_set_name"), "region": ("region", "aws_region"), "call_as": ("call_as",)}
_ANSIBLE_TAGS = ("!unsafe", "!vault", "!vault-encrypted")


def load_variables(text: str, at_fault: str) -> dict[str, Any]:
    try:
        import yaml
    except ImportError:
        raise StackSetError(f"{at_fault} is YAML, and PyYAML is missing. Install it: pip install PyYAML") from None

    class Loader(yaml.SafeLoader):
        """Ansible's own tags stand for nothing here."""

    for tag in _ANSIBLE_TAGS:
        Loader.add_constructor(tag, lambda _loader, _node: None)
    try:
        # JSON may be indented with tabs, and YAML may not.
        data = yaml.load(text.replace("\t", " ") if text.lstrip().startswith("{") else text, Loader)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        # An unquoted password that starts with * or ! reads as an alias or a tag, which the problem then names.
        problem = re.sub(r"""(['"]).{3,}\1""", "...", getattr(error, "problem", None) or "it cannot be read")
        raise StackSetError(
            f"{at_fault} is not valid YAML{where}: {problem}. Check the indentation, and put a value in quotes if it "
            "starts with a sign such as {, * or !, or holds a colon."
        ) from None
    if not isinstance(data, dict | None):
        raise StackSetError(f"{at_fault} is not a mapping. Give variables by name, such as deploy_stack_sets.")
    return {str(name): value for name, value in (data or {}).items()}


def listed_sets(variables: dict[str, Any], evaluate: Callable[[Any], Any]) -> list[dict[str, str]]:
    """Return the name of each set that the file keeps, and its region and call_as where the entry has its own.

    `evaluate` runs the Jinja in these values alone, so that a job which only reads needs none of the file's secrets.
    """

    def resolved(value: Any) -> Any:
        return evaluate(value) if isinstance(value, str) else value

    entries = resolved(variables.get("deploy_stack_sets"))
    found = []
    for entry in map(resolved, entries if isinstance(entries, list) else [entries]):
        if isinstance(entry, dict) and str(resolved(entry.get("state"))).strip().lower() != "absent":
            given = {key: next(filter(None, map(entry.get, names)), None) for key, names in _IDENTITY.items()}
            own = {key: str(resolved(value) or "").strip() for key, value in given.items()}
            found.append({key: text for key, text in own.items() if text})
    return [entry for entry in found if "name" in entry]


def no_log_names(variables: dict[str, Any]) -> dict[str, list[str]]:
    """Return the `no_log_parameters` of each entry that has some, by the name of its set."""
    entries = variables.get("deploy_stack_sets")
    found: dict[str, set[str]] = {}
    for entry in (*(entries if isinstance(entries, list) else [entries]), variables.get("rollout_stack_set")):
        if isinstance(entry, dict) and (given := entry.get("no_log_parameters")):
            items = given if isinstance(given, list) else [given]
            names = " ".join(item for item in items if isinstance(item, str)).replace(",", " ").split()
            found.setdefault(str(entry.get("name") or entry.get("stack_set_name")), set()).update(names)
    return {stack_set: sorted(names) for stack_set, names in found.items()}
