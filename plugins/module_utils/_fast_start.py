"""Shortens a module's start. Every module imports this first; nothing depends on it but time."""

from __future__ import annotations

import gc
import os
import sys

# Set by the action plugin where the module runs on the controller, to the folder that its payload was packed from.
SOURCE_VARIABLE = "STACKSETS_MODULE_UTILS"


def _speed_up() -> None:
    # Loading boto3 and its models makes a million objects and no garbage to look for.
    gc.set_threshold(200_000)
    # From Ansible's zip, Python compiles every file twice in each task. On disk, the same files have their bytecode.
    folder = os.environ.get(SOURCE_VARIABLE)
    if folder and os.access(folder, os.R_OK | os.X_OK):
        sys.modules[__name__.rpartition(".")[0]].__path__.insert(0, folder)


if not os.path.isfile(__file__):
    _speed_up()
