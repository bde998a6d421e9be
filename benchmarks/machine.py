"""What the figures were measured on."""

from __future__ import annotations

import os
import platform
import re
import textwrap
from datetime import date
from importlib.metadata import version
from pathlib import Path

from . import peer


def load() -> float:
    return os.getloadavg()[0]


def description(load_before: float, seconds: float) -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    versions = {
        "Python": platform.python_version(),
        **{package: version(package) for package in ("ansible-core", "boto3")},
        **peer.versions(),
    }
    return textwrap.fill(
        f"Measured by `make bench` on {date.today()}, in {seconds:.0f} s, against the sandbox. "
        f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}; "
        f"load average {load_before:.1f} at the start. "
        f"{', '.join(f'{name} {number}' for name, number in versions.items())}.",
        width=120,
        break_on_hyphens=False,
    )


def _processor() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"^model name\s*: (.+)$", details.read_text(), re.MULTILINE) if details.exists() else None
    return model[1] if model else platform.processor() or "Unknown processor"
