"""What the launcher needs to find a module, and all that it imports, among the controller's files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from ansible import constants, release

LAUNCHER = "ansible.legacy.stacksets_launcher"
# The launcher returns only this key where it could not start the module.
NOT_LAUNCHED = "stacksets_not_launched"

_COLLECTION = "ansible_collections.stacksets.aws"


def launcher_folder() -> str:
    """Return a folder that holds the launcher under a module's name, with a first line for Ansible's interpreter."""
    folder = Path(constants.DEFAULT_LOCAL_TMP, f"stacksets-{os.getpid()}")
    folder.mkdir(exist_ok=True)
    script = Path(__file__).with_name("_launcher.py").read_bytes()
    (folder / f"{LAUNCHER.rpartition('.')[2]}.py").write_bytes(b"#!/usr/bin/python\n" + script)
    return str(folder)


def launch_arguments(module: str, arguments: dict[str, Any]) -> dict[str, Any]:
    root = Path(__file__).parents[2]
    packages = {
        "ansible": Path(release.__file__).parent,
        "ansible_collections": root.parents[1],
        "ansible_collections.stacksets": root.parent,
        _COLLECTION: root,
    }
    folders = {name: str(folder) for name, folder in packages.items()}
    launch = {"module": f"{_COLLECTION}.plugins.modules.{module}", "packages": folders, "refusal": NOT_LAUNCHED}
    return {**_with_dates_as_text(arguments), "_launch": launch}


def _with_dates_as_text(value: Any) -> Any:
    """ansible-core 2.16 does this for a packed module, and crashes on a date in the arguments of any other."""
    if isinstance(value, Mapping):
        return {key: _with_dates_as_text(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_with_dates_as_text(item) for item in value]
    return value.isoformat() if isinstance(value, date) else value
