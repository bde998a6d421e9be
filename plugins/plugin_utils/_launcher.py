"""Runs a module from the controller's own files. Ansible copies this script as it is, because of the word WANT_JSON.

A packed module costs most of a second more: Ansible zips it with all that it imports, and Python then compiles each
of those files twice. On disk they have their bytecode.
"""

from __future__ import annotations

import gc
import importlib
import io
import json
import os
import sys
from contextlib import redirect_stdout
from types import ModuleType


def main() -> None:
    path = sys.argv.pop()
    with open(path, encoding="utf-8") as file:
        # The arguments hold secrets, and a run that is stopped does not clean up.
        os.unlink(path)
        arguments = json.load(file)
    launch = arguments.pop("_launch")
    # This is how Ansible documents a run by hand: without a file's name, a module reads its standard input.
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps({"ANSIBLE_MODULE_ARGS": arguments}).encode()), encoding="utf-8")
    # Only these packages: the rest of the controller's libraries may be for another Python.
    for name, folder in launch["packages"].items():
        sys.modules[name] = package = ModuleType(name)
        package.__path__, package.__file__ = [folder], f"{folder}/__init__.py"
    # What the imports build lives until the end, so searching it for garbage only costs time.
    gc.disable()
    try:
        module = importlib.import_module(launch["module"])
        with redirect_stdout(io.StringIO()):
            importlib.import_module("ansible.module_utils.basic")._load_params()
    except (Exception, SystemExit):
        # This Ansible cannot run a module that way. Nothing has happened yet, so the action plugin packs it instead.
        sys.stdout.write(json.dumps({launch["refusal"]: True}))
        return
    gc.freeze()
    gc.enable()
    module.main()


if __name__ == "__main__":
    main()
