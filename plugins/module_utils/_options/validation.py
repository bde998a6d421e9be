"""Ansible's own validation, for options that do not come as a module's arguments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._model.errors import StackSetError
from .prepare import prepared
from .spec import Options, Spec


def validated(arguments: Mapping[str, Any], spec: Spec, path: str = "") -> Options:
    """Return what a module's `params` would be, for options that come inside another option or from a test."""
    result = ArgumentSpecValidator(spec).validate(prepared(arguments, spec, path))
    if result.error_messages:
        raise StackSetError(f"{path.rstrip('.')}: {result.error_messages[0]}" if path else result.error_messages[0])
    options: Options = result.validated_parameters
    return options
