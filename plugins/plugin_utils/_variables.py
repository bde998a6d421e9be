"""Finds the variables that look like those of the playbooks, and would have no effect."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path

import yaml

from ..module_utils._model.errors import key_name
from ..module_utils._options.prepare import canonical_names
from ..module_utils._options.spec import SHARED, STACK_SET

_ROOT = Path(__file__).parents[2]
_OF_PLAYBOOKS = (
    "apply_approved_by", "apply_plan_file", "apply_record", "apply_rollback", "apply_through_wave", "drift_fail",
    "drift_max_age", "drift_regions", "drift_stack_sets", "export_dest", "export_force", "export_no_log_parameters",
    "export_regions", "export_stack_sets", "plan_dir",
    "plan_fail_on_changes", "repair_accounts", "repair_fix", "repair_journal_path",
    "repair_max_repairs", "repair_regions", "repair_skip_resources", "repair_stack_set", "stacksets_revision",
)  # fmt: skip
_PREFIX = re.compile(r"^(stack_?sets?|deploy|rollout|plan|apply|export|drift|repair|report|bootstrap)_")
_ONLY_FOR_A_ROLLOUT = ("rollout_waves", "rollout_rollback")
_NEAR = 0.9


def idle_variables(names: Collection[str], text: str, deploys: bool) -> Iterator[str]:
    """`text` is the file that sets these variables, and `deploys` says that it is given to plan, apply or deploy."""
    own = _used_in(text)
    for name in names:
        if name in own:
            continue
        if name in _ONLY_FOR_A_ROLLOUT and deploys and "rollout_stack_set" not in names:
            yield (
                f"{name} has no effect on plan, apply or deploy, which would update every instance at once. Give "
                f"{name.removeprefix('rollout_')} in the entry of each set instead."
            )
        elif cure := _cure_for(name):
            yield f"{key_name(name)} has no effect. {cure}"


def misspelt_settings(names: Iterable[str], text: str) -> Iterator[str]:
    """Outside the file, only a name with the prefix of the shared options is sure to be meant for the playbooks."""
    own = _used_in(text)
    for name in names:
        if name.lower().startswith(("stacksets_", "stackset_")) and name not in own and (cure := _cure_for(name)):
            yield f"The variable {name} has no effect. {cure}"


def _used_in(text: str) -> set[str]:
    """A variable that the file itself uses, in Jinja or through a YAML alias, is the user's own."""
    jinja = " ".join(re.findall(r"\{\{.*?\}\}|\{%.*?%\}", re.sub(r"(?m)^ *#.*|\n", " ", text)))
    anchors = re.findall(r"(?m)^(\w+): *&(\S+)", text)
    return {*re.findall(r"(?<![\w.])\w+", jinja), *(name for name, anchor in anchors if f"*{anchor}" in text)}


def _cure_for(written: str) -> str | None:
    known, name = _known(), written.lower().replace("-", "_")
    if written in known or written in _named_in("playbooks/**/*.yml"):
        return None
    stem = _PREFIX.sub("", name)
    # A word such as `regions` or `deploy_tags` is more likely the user's own than a slip.
    is_telling = "_" in stem or (stem in SHARED and (stem == name or name.startswith("stack")))
    options = {**canonical_names(STACK_SET), **canonical_names(SHARED), "assume_role": "role_arn"}
    stems = {_PREFIX.sub("", other): other for other in sorted(known, key=_by_preference)}
    meant = _closest(name, known) if stem != name else None
    if meant is None and (is_telling or stem == "waves") and (option := _closest(stem, {*options, *stems})):
        meant = stems.get(options.get(option, option))
        if meant is None or option in STACK_SET:
            return f"Give {options[option]} in the entry of each set, or rename it if it is your own."
    return meant and f"Write {meant}, or rename it if it is your own."


def _closest(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name, sorted(known), 1, _NEAR)), None)


def _by_preference(name: str) -> tuple[bool, bool, str]:
    """Of the variables that differ only in their prefix, the one that comes last is offered."""
    return name.startswith("stacksets_"), name.startswith("deploy_"), name


@cache
def _known() -> frozenset[str]:
    """Return the variables that are meant for users."""
    specs = (yaml.safe_load(path.read_bytes()) for path in _ROOT.glob("roles/*/meta/argument_specs.yml"))
    of_roles = (name for spec in specs for name in spec["argument_specs"]["main"]["options"])
    return frozenset((*_OF_PLAYBOOKS, *of_roles, *_named_in("playbooks/vars/shared.yml")))


@cache
def _named_in(files: str) -> frozenset[str]:
    texts = (path.read_text(encoding="utf-8") for path in _ROOT.glob(files))
    return frozenset(name for text in texts for name in re.findall(r"stacksets_\w+", text))
