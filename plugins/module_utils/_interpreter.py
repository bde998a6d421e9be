"""Ends a module with the cure where Python is too old. Every module imports this first, ahead of what would break."""

from __future__ import annotations

import json
import sys

_OLDEST = (3, 10)

if sys.version_info[:2] < _OLDEST:
    _MESSAGE = (
        f"stacksets.aws needs Python 3.10 or later, and {sys.executable} is {sys.version.split()[0]}. "
        "Set ansible_python_interpreter to a newer one that has boto3."
    )
    # Without an invocation of ours, Ansible would echo the parameters.
    sys.stdout.write(json.dumps({"failed": True, "msg": _MESSAGE, "invocation": {"module_args": {}}}))
    raise SystemExit(1)
