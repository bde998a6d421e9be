"""Reads the options that give a template."""

from __future__ import annotations

import json
from collections.abc import Mapping

from .._model.errors import StackSetError
from .._model.limits import MAX_BODY_BYTES, MAX_URL_LENGTH
from .._model.wanted import Template
from .._template import template
from .spec import Options


def read_template(options: Options, stem: str, bucket: str | None = None) -> Template | None:
    """Read `STEM`, `STEM_body` or `STEM_url`. The action plugin has put a file's text into `STEM_body`."""
    path, body, url = options[stem], options[f"{stem}_body"], options[f"{stem}_url"]
    if url is not None and (path is not None or body is not None):
        raise StackSetError(f"{stem}_url is given beside {stem if path else f'{stem}_body'}. Give only one of them.")
    if url is not None:
        if len(url) > MAX_URL_LENGTH:
            raise StackSetError(f"{stem}_url has {len(url):,} characters; AWS takes {MAX_URL_LENGTH:,}. Shorten it.")
        return Template(f"{stem}_url", url=url)
    if body is None:
        if path is not None:
            raise StackSetError(
                f"{stem}: {path!r} was not read. Only the module's action plugin reads files; use {stem}_body."
            )
        return None
    option = stem if path else f"{stem}_body"
    text = template.checked(_as_text(body, option), f"{option} {path!r}" if path else option)
    return Template(option, text, bucket=bucket)


def _as_text(body: object, option: str) -> str:
    if isinstance(body, str):
        return body
    if not isinstance(body, Mapping):
        raise StackSetError(f"{option} is a {type(body).__name__}. Give the template as text or as a mapping.")
    try:
        # Indented for the sake of the diff, unless that alone would make it too large.
        text = json.dumps(body, indent=2, allow_nan=False)
        return text if len(text) <= MAX_BODY_BYTES else json.dumps(body, separators=(",", ":"))
    except (RecursionError, TypeError, ValueError):
        raise StackSetError(
            f"{option} is nested too deeply, or holds a value that JSON lacks. Give it as text."
        ) from None
