"""What the probe has found, as a page that names no account."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import NamedTuple

from ..switches import SWITCHES, SwitchValue

_PRIVATE = re.compile(
    r"(?P<account>(?<!\d)\d{12}(?!\d))|(?P<ou>\bou-\w+-\w+|\br-[0-9a-z]{4,32}\b)|(?P<organization>\bo-\w{10,32})"
    r"|(?P<principal>(?:assumed-role|federated-user|user|role)/\S+)|(?P<url>https?://\S+)"
)


class Finding(NamedTuple):
    answer: SwitchValue = None
    # It says why there is no answer.
    doubt: str | None = None


def page(switches: Mapping[str, Finding], claims: Mapping[str, Finding], region: str) -> str:
    settled = {name: found.answer for name, found in switches.items() if found.doubt is None}
    differing = [name for name in settled if settled[name] != SWITCHES[name].default]
    broken = [text for text, found in claims.items() if found.doubt is None and not found.answer]
    doubts = {**{f"`{name}`": found for name, found in switches.items()}, **claims}
    sections = {
        "Relied on, and not so": broken,
        "Differs from the sandbox's default": [
            f"`{name}` is `{settled[name]}`, and not `{SWITCHES[name].default}`. {SWITCHES[name].description}"
            for name in differing
        ],
        "Not settled": [f"{subject} {_as_code(found.doubt)}" for subject, found in doubts.items() if found.doubt],
        "As the sandbox's default": [f"`{name}` is `{settled[name]}`." for name in settled if name not in differing],
        "Relied on, and so": [text for text, found in claims.items() if found.answer],
    }
    lines = [
        "# What the probe has found",
        "",
        f"It has settled {len(settled)} of {len(switches)} switches, of which {len(differing)} "
        "differ from the default. "
        f"It has checked {len(claims)} of the things that are relied on, of which {len(broken)} do not hold.",
        "",
        f"Region {region}, stacksets-sandbox {version('stacksets-sandbox')}, botocore {version('botocore')}.",
        *(line for title, items in sections.items() if items for line in _section(title, items)),
    ]
    return "\n".join(lines) + "\n"


def _section(title: str, items: Iterable[str]) -> list[str]:
    return ["", f"## {title}", "", *(f"- {item}" for item in items)]


def _as_code(text: str) -> str:
    """A doubt may quote AWS."""
    anonymous = _PRIVATE.sub(lambda found: f"<{found.lastgroup}>", " ".join(text.replace("`", "'").split()))
    return f"`{anonymous[:600]}`"
