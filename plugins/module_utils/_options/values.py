"""Checks of single values. Each error names the option, the value and the cure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from .._model.errors import StackSetError
from .._model.ids import ACCOUNT_ID, OU_ID, REGION, ParsedId, parse_id
from .._model.regions import ENABLED
from .._model.text import ROLE_ARN, ROLE_NAME
from .shapes import check_item, quoted, shape_of

# This is text of only digits and separators, or a number as a spreadsheet shortens it.
_MEANT_AS_ID = re.compile(r"[\d\s.-]+|[\d.]+[eE]\+\d+")
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def account_id(value: object, option: str) -> str:
    check_item(value, option)
    text = str(value)
    if ACCOUNT_ID.fullmatch(text) and not isinstance(value, float):
        return text
    if isinstance(value, str):
        raise StackSetError(
            f"{option}: {value!r} is not an account id. Give exactly 12 digits, leading zeros included."
        )
    raise StackSetError(
        f"{option}: {value} arrived as a number and does not have 12 digits. YAML changes an unquoted id that "
        "starts with 0, so put the account id in quotes."
    )


def account_ids(values: Iterable[object] | None, option: str) -> tuple[str, ...]:
    return _unique(account_id(value, option) for value in values or ())


def account_references(values: Iterable[object] | None, option: str) -> tuple[str, ...]:
    """Check account ids and names."""
    return _unique(_account_reference(value, option) for value in values or ())


def _account_reference(value: object, option: str) -> str:
    if isinstance(value, str) and not _MEANT_AS_ID.fullmatch(value):
        return value
    return account_id(value, option)


def ou_references(values: Iterable[object] | None, option: str) -> tuple[str, ...]:
    """Check OU ids and paths."""
    ous = []
    for value in map(str, values or ()):
        if not value.startswith("/") and not OU_ID.fullmatch(value):
            raise StackSetError(
                f"{option}: {value!r} is not an OU. Give an id such as ou-ab12-11111111 or r-ab12, "
                "or a path such as /Workloads/Prod."
            )
        ous.append(value.rstrip("/") or "/")
    return _unique(ous)


def regions(values: Iterable[object] | None, option: str) -> tuple[str, ...]:
    for value in values or ():
        if not REGION.fullmatch(str(value).lower()):
            raise StackSetError(f"{option}: {value!r} is not a region. Give its code, such as us-east-1.")
    return _unique(str(value).lower() for value in values or ())


def means_enabled(given: Sequence[object], option: str) -> bool:
    if not any(str(item).lower() == ENABLED for item in given):
        return False
    if len(given) > 1:
        raise StackSetError(f"{option} is {list(given)!r}, and {ENABLED!r} stands alone. Give that, or list regions.")
    return True


def stack_set_id(text: str, option: str) -> ParsedId:
    parsed = parse_id(text, option)
    if parsed.regions:
        raise StackSetError(
            f"{option}: {text!r} is the ID of an instance. Give the stack set's name ({parsed.name}) here; "
            "cfn_stack_set_instance takes the whole of it as id."
        )
    return parsed


def boolean(value: object, option: str) -> bool:
    if str(value).strip().lower() not in _TRUTH:
        raise StackSetError(f"{option} is {quoted(value)}. Give true or false.")
    return _TRUTH[str(value).strip().lower()]


def tag_text(value: object, option: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, (str, int)):
        raise StackSetError(f"{option} is {quoted(value)}, and a tag's value is text. Put it in quotes.")
    return str(value)


def tags(given: Mapping[object, object], option: str) -> dict[str, str]:
    result = {str(key): tag_text(value, f"{option}.{key}") for key, value in given.items()}
    for key, value in result.items():
        if key.lower().startswith("aws:") or not 1 <= len(key) <= 128:
            raise StackSetError(
                f"{option}: {key!r} cannot be a tag's key. Use 1 to 128 characters, not starting with aws:."
            )
        if not 1 <= len(value) <= 256:
            raise StackSetError(
                f"{option}.{key} is {quoted(value)}. CloudFormation takes 1 to 256 characters as a tag's value."
            )
    return result


def matching(value: str | None, pattern: str, option: str, cure: str) -> str | None:
    if value is not None and not re.fullmatch(pattern, value, re.DOTALL):
        shown = shape_of(value) or repr(value[:100] + "..." * (len(value) > 100))
        raise StackSetError(f"{option} is {shown}. {cure}")
    return value


def role_arn(value: str | None, option: str) -> str | None:
    return matching(value, ROLE_ARN.pattern, option, ROLE_ARN.cure)


def role_name(value: str | None, option: str) -> str | None:
    return matching(value, ROLE_NAME.pattern, option, ROLE_NAME.cure)


def _unique(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
