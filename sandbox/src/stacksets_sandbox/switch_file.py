"""The file of switches that the probe writes, and `--switches` loads."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import yaml

from . import checks
from .errors import SandboxError
from .switches import SwitchValue, checked_value

_VERSION = 1


def switches_text(values: Mapping[str, SwitchValue]) -> str:
    return yaml.safe_dump({"version": _VERSION, "switches": dict(values)}, sort_keys=False)


def load_switches(path: str) -> dict[str, SwitchValue]:
    try:
        top = checks.mapping("the file", yaml.safe_load(Path(path).read_bytes()), ("version", "switches"))
        if top.get("version", _VERSION) != _VERSION:
            raise SandboxError(f"version is {top['version']!r}: upgrade stacksets-sandbox, which reads {_VERSION}")
        given = checks.mapping("switches", top.get("switches") or {})
        return {name: checked_value(name, value) for name, value in given.items()}
    except OSError as error:
        raise SandboxError(f"--switches {path} cannot be read: {error.strerror}; check the path") from None
    except (SandboxError, yaml.YAMLError, RecursionError, ValueError) as error:
        raise SandboxError(f"--switches {path}: {' '.join(str(error).split())}") from None
