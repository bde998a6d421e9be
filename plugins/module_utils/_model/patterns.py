"""Matches an AllowedPattern, which is written for Java, as far as Python reads it in the same way.

This is the one file of the model that starts a process: Python cannot interrupt a match, so a pattern that may run for
long is matched in a child that has a time limit. The child gets the pattern and the text, and touches nothing else.
"""

from __future__ import annotations

import json
import re
import subprocess
import sys
from functools import lru_cache

_CLASS = r"\[\^?(?:\\.|[^\\\[\]])+\]"
# Escapes, flags and counts that mean something else in Java, and a bracket that opens no plain class.
_JAVAS_OWN = re.compile(r"\\[^\WdDsSwWtnrfux_A]|\(\?[^:=!<i]|\(\?i[^:)]|\{,|\[")
_MATCH = "import json, re, sys; print(bool(re.fullmatch(*json.load(sys.stdin), re.ASCII)))"
_SECONDS = 2


@lru_cache(maxsize=4096)
def surely_fails(pattern: str, text: str) -> bool:
    """In any doubt the answer is no, and AWS decides."""
    if not _is_portable(pattern) or (not text.isascii() and "?" in pattern):
        # A question mark may stand for a character that AWS did not give back.
        return False
    repeats_a_group = re.search(r"\)[*+{]", pattern)
    repeats = sum(map(pattern.count, "*+{"))
    if not repeats_a_group and repeats <= 2:
        return re.fullmatch(pattern, text, re.ASCII) is None
    return _fails_in_child_process(pattern, text)


def _fails_in_child_process(pattern: str, text: str) -> bool:
    """Repeats within repeats can take years to fail, and only another process can be stopped."""
    command, question = [sys.executable, "-I", "-S", "-c", _MATCH], json.dumps([pattern, text])
    try:
        answer = subprocess.run(command, input=question, capture_output=True, text=True, timeout=_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return answer.stdout.strip() == "False"


def _is_portable(pattern: str) -> bool:
    for token in re.findall(rf"\\.|{_CLASS}|\(\?i?.|\{{,|.", pattern, re.DOTALL):
        is_class = len(token) > 1 and token.startswith("[")
        if is_class and re.search(r"&&|--|~~|\|\|", token):
            return False
        if any(map(_JAVAS_OWN.fullmatch, re.findall(r"\\.", token) if is_class else [token])):
            return False
    try:
        re.compile(pattern, re.ASCII)
    except (re.error, RecursionError, OverflowError, ValueError):
        return False
    return True
