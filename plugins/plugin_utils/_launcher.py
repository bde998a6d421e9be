"""Runs a module from the controller's own files. Ansible copies this script as it is, because of the word WANT_JSON.

A packed module costs most of a second more: Ansible zips it with all that it imports, and Python then compiles each
of those files twice. On disk they have their bytecode.
"""

from __future__ import annotations

import importlib
import json
import sys
from types import ModuleType


def main() -> None:
    with open(sys.argv[1], "r+", encoding="utf-8") as file:
        arguments = json.load(file)
        launch = arguments.pop("_launch")
        # The form in which Ansible documents a module's arguments for a run by hand.
        file.seek(0)
        json.dump({"ANSIBLE_MODULE_ARGS": arguments}, file)
        file.truncate()
    # Only these packages: the rest of the controller's libraries may be for another Python.
    for name, folder in launch["packages"].items():
        sys.modules[name] = package = ModuleType(name)
        package.__path__, package.__file__ = [folder], f"{folder}/__init__.py"
    importlib.import_module(launch["module"]).main()


if __name__ == "__main__":
    main()
