"""Holds a parameter's value against what its template allows. AWS does that only in each account, while it deploys."""

from __future__ import annotations

import re
from decimal import Decimal, InvalidOperation

from .errors import listing
from .patterns import surely_fails
from .summary import Declaration

# Each constraint, with the types that AWS applies it to.
CONSTRAINTS = {
    "MinLength": ("String",),
    "MaxLength": ("String",),
    "MinValue": ("Number",),
    "MaxValue": ("Number",),
    "AllowedPattern": ("String", "CommaDelimitedList"),
}


def violation(text: str, declaration: Declaration, shown: bool) -> str | None:
    """Say what is wrong and how to mend it, in words that go on from the value and a comma."""
    if "{{resolve:" in text or declaration.type.startswith("AWS::SSM::"):
        return None
    items = [item.strip() for item in text.split(",")] if declaration.is_list else [text]
    allowed = declaration.allowed_values
    if allowed and text not in allowed and not set(items) <= set(allowed):
        cure = f"Use one of {listing(map(repr, allowed), 20)}." if shown else "Use one of its AllowedValues."
        return f"which the template does not allow. {cure}"
    if declaration.is_list and not text:
        return None
    if declaration.is_numeric and None in map(_number, items):
        return (
            f"but the template declares a {declaration.type}. Give {'numbers' if declaration.is_list else 'a number'}."
        )
    for name, bound in declaration.constraints:
        if declaration.type in CONSTRAINTS[name] and any(_breaks(name, bound, item) for item in items):
            # A pattern can spell a secret out.
            rule = f"{name} {bound[:300]}" if shown or name != "AllowedPattern" else name
            return f"which breaks the template's {rule}. Give a value that keeps to it."
    return None


def _breaks(name: str, bound: str, text: str) -> bool:
    if name == "AllowedPattern":
        return surely_fails(bound, text)
    # Java counts a character outside the basic plane twice, so each bound gets the count that is kinder to it.
    lengths = {"MinLength": len(text.encode("utf-16-le", "replace")) // 2, "MaxLength": len(text)}
    size, limit = lengths.get(name, _number(text)), _number(bound)
    if size is None or limit is None:
        return False
    return size < limit if name.startswith("Min") else size > limit


def _number(text: str) -> Decimal | None:
    try:
        return None if re.search("[_nN]", text) else Decimal(text)
    except InvalidOperation:
        return None
