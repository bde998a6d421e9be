"""Reads the files of templates and parameters on the controller, for the module to get as text."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._model.errors import StackSetError
from ..module_utils._model.limits import MAX_TEMPLATE_BYTES
from ..module_utils._options.shapes import shape_of

_FILE_OPTIONS = {"template": "a template", "execution_role_template": "a template", "parameters_file": "parameters"}


def with_files(arguments: Mapping[str, Any], locate: Callable[[str], str]) -> dict[str, Any]:
    """Each file's text goes into the option's `_body` twin. The path stays, for errors to name."""
    result = dict(arguments)
    for option, content in _FILE_OPTIONS.items():
        path = arguments.get(option)
        if path is None or (isinstance(path, str) and not path.strip()):
            continue
        if arguments.get(f"{option}_body") is not None:
            raise StackSetError(f"{option} is given beside {option}_body. Give only one of them.")
        if not isinstance(path, str) or "\n" in path or shape_of(path):
            raise StackSetError(f"{option} holds {content}, where a file's path belongs. Use {option}_body for that.")
        result[f"{option}_body"] = _read(path, option, locate)
    return result


def cause_of(error: Exception) -> str:
    """Say in one line why a file was not found or read. Ansible's last line is advice on the copy module."""
    return " ".join(str(error).partition("\nIf you are using a module")[0].split())


def _read(path: str, option: str, locate: Callable[[str], str]) -> str:
    at_fault = f"{option} {path!r}"
    try:
        found = locate(path)
        if os.path.getsize(found) > MAX_TEMPLATE_BYTES:
            raise StackSetError(
                f"{at_fault} has {os.path.getsize(found):,} bytes, and AWS takes 1 MB at most. "
                "Split it into several stack sets."
            )
        with open(found, "rb") as file:
            text = file.read().decode("utf-8")
    except (AnsibleError, OSError) as error:
        raise StackSetError(f"{at_fault} cannot be read. Correct the path. {cause_of(error)}") from None
    except UnicodeDecodeError as error:
        raise StackSetError(f"{at_fault} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None
    if "\0" in text or not text.strip():
        raise StackSetError(f"{at_fault} is empty, or not UTF-8 text. Save it as UTF-8.")
    return text


def read_variables_file(loader: Any, path: str, at_fault: str) -> str:
    found = None
    try:
        found = loader.get_real_file(str(Path(path).expanduser().absolute()))
        return Path(found).read_text(encoding="utf-8-sig")
    except (AnsibleError, OSError) as error:
        raise StackSetError(f"{at_fault} cannot be read. {cause_of(error)}") from None
    except UnicodeDecodeError:
        raise StackSetError(f"{at_fault} is not UTF-8 text. Save it as UTF-8.") from None
    finally:
        loader.cleanup_tmp_file(found)
