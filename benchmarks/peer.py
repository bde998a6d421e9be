"""Finds community.aws, which is installed apart from our own environment."""

from __future__ import annotations

import json
from pathlib import Path

from . import ROOT
from .figures import BenchmarkError

MODULE = "community.aws.cloudformation_stack_set"


def collections() -> Path:
    found = _installed()
    if found is None:
        raise BenchmarkError("community.aws is not in .dev/clients. Run `make bench`, which installs it.")
    return found


def versions() -> dict[str, str]:
    found = _installed()
    if found is None:
        return {}
    manifests = {f"{space}.aws": found / space / "aws" / "MANIFEST.json" for space in ("community", "amazon")}
    return {name: json.loads(path.read_text())["collection_info"]["version"] for name, path in manifests.items()}


def _installed() -> Path | None:
    return next(ROOT.glob(".dev/clients/lib/python*/site-packages/ansible_collections"), None)
