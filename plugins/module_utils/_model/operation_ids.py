"""Marks: operation ids that say what the operation did. They are the only notes that we can leave in AWS.

Those that users' sets hold must stay readable in every later release. A task writes the first of these forms that has
all the parts which it needs. The spaces are no part of it.

    ansible-v1-KIND-NONCE[-kFINGERPRINT] [-rROLE_DIGEST] [-tTARGET_REGIONS]
    ansible-v2-KIND-NONCE[-aSTAMP] [-bBASELINE] [-kFINGERPRINT] [-rROLE_DIGEST] [-tTARGET_REGIONS] [-oOVERRIDES]
        [-gPASSED]
    ansible-v3-KIND-NONCE[-aSTAMP] [-bBASELINE] [-kFINGERPRINT] [-rROLE_DIGEST] [-xTEMPLATE] [-yVALUES]
        [-tTARGET_REGIONS] [-oOVERRIDES] [-gPASSED|-uPASSED]

- `KIND`: What the operation did. `create`, `override` and `delete` act on instances. `update` sends a new definition
  and keeps every NoEcho value, `secrets` sends one that may set such a value, and `retry` sends the stored definition
  to instances that lack it. `execution` changes managed execution, `autodeploy` changes auto-deployment, `drift`
  detects drift, and `import` imports stacks.
- `NONCE`: Random hex digits, so that two marks of the same secret do not look alike. Some digits have a meaning.
- `STAMP`: A digest of 10 digits for the approved checksum, and one of 8 digits for its dry run. A rerun recognizes its
  own operations by them.
- `BASELINE`: The definition that the set had before a rollout, without hidden values. The template, the parameters and
  the tags each have a digest of 6 digits. One more digit is the sum of 1 if a hidden value may have changed, 2 if some
  instances were out of date already, 4 if this operation is the rollback, and 8 if the change goes out in waves. Only
  version 3 has the 8, and so a new mark with a baseline has that version. In version 2, a `STAMP` stands for it.
- `FINGERPRINT`: The fingerprint of the NoEcho values. It is the first 32 hex digits, or 16 in version 3, of the
  HMAC-SHA-256 of the JSON list `["v1", NONCE, sorted [name, value] pairs]`. The key is `no_echo_fingerprint_key`, or
  else the hex form of an scrypt (N=2^15, r=8, p=1, 64 bytes) of those pairs as JSON, salted with the set's id.
- `ROLE_DIGEST`: 16 hex digits, or 8 in version 3, of a hash without a key of the custom execution role's template. AWS
  does not show that template either.
- `TEMPLATE`, `VALUES`: Digests of 8 digits for the template, and for the parameters, overrides, tags and description,
  that hold a `?` or a character outside ASCII, since AWS may show the one as the other. Hidden values are left out.
- `TARGET_REGIONS`: The regions in which the operation added or removed OU targets. It is a hex number with one bit for
  each region of `limits.REGIONS`.
- `OVERRIDES`: The overrides that the operation set, as a digest of 12 digits of the JSON list `[NONCE, sorted [name,
  value] pairs]`. A NoEcho value counts as `****`, and needs a `FINGERPRINT` in the same mark. If the overrides hold any
  other hidden value, this part is left out.
- `PASSED`: The operation passed the check of `protect_resources`: after `u` at the level `updates`, and after `g` at a
  stricter one. The first hex digit is the sum of 1 if the level was `all`, 2 if a protected resource left the template
  under a `Retain` policy, 4 if one got such a policy, and 8 if one changed its type. Each pair of base-36 digits after
  it is a resource that the update adds, given as its position among the sorted logical ids. The mark lists as many of
  them as fit into AWS's 128 characters.

The nonce has 32 digits in version 1. In later versions it has 12, or 13 where it needs the 13th.

- The 13th in version 1, the first in later ones, `4`: This is the ordinary value.
- The same, `0`: The operation is the update of a task that gave only settings, such as tags.
- The 13th in all versions, `8`: The update's template declares the same parameters as the one before.
- The same, `9`: The update's template adds parameters, and drops none.

AWS drops the overrides of a parameter that a template no longer declares, so `8` and `9` show that the overrides have
survived an update. A task writes them only if the set's history has a mark with `OVERRIDES`, or is so long that it may
have one.

When a move releases stacks from their old set, its mark has the kind `delete`. The last 12 digits of that nonce are a
digest of the id's beginning and of the new set's id.
"""

from __future__ import annotations

import hashlib
import hmac
import json
import re
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from .limits import REGIONS
from .live import Operation
from .preview import PASSED_PATTERN, Passed, read_passed
from .text import digest


class Kind(str, Enum):
    CREATE = "create"
    OVERRIDE = "override"
    DELETE = "delete"
    # A new definition that kept every NoEcho value, and one that may have set some.
    UPDATE = "update"
    SECRETS = "secrets"
    # The stored definition, sent to instances that are behind.
    RETRY = "retry"
    MANAGED_EXECUTION = "execution"
    AUTO_DEPLOYMENT = "autodeploy"
    DRIFT = "drift"
    IMPORT = "import"
    # These two are no operations in AWS, and leave no mark.
    CREATE_SET = "createset"
    DELETE_SET = "deleteset"


# A call of one of these kinds stores a definition.
DEFINING = (Kind.CREATE_SET, Kind.UPDATE, Kind.SECRETS)


class Declares(str, Enum):
    """An update says here how its template's parameters compare with those before. AWS drops a lost one's overrides.

    This is the nonce's 13th digit, which is 4 or absent where the update says nothing.
    """

    SAME = "8"
    MORE = "9"


_MAX_LENGTH = 128
_DECLARES_DIGIT = 12
_NONCE_DIGITS = {"1": (32,), "2": (12, 13), "3": (12, 13)}
# This digit of the nonce is a UUID's version, and so 4, except where a 0 marks an update of settings alone.
_SETTINGS_DIGIT = {"1": 12, "2": 0, "3": 0}
_MARK = re.compile(
    rf"ansible-v(?P<version>[123])-(?P<kind>{'|'.join(kind.value for kind in Kind)})"
    r"-(?P<nonce>[0-9a-f]+)(?:-a(?P<approval>[0-9a-f]{10})(?P<dry_run>[0-9a-f]{8}))?"
    r"(?:-b(?P<parts>[0-9a-f]{18})(?P<flags>[0-9a-f]))?"
    r"(?:-k(?P<fingerprint>(?:[0-9a-f]{16}){1,2}))?(?:-r(?P<role>(?:[0-9a-f]{8}){1,2}))?"
    r"(?:-x(?P<template>[0-9a-f]{8}))?(?:-y(?P<values>[0-9a-f]{8}))?(?:-t(?P<regions>[0-9a-f]+))?"
    r"(?:-o(?P<overrides>[0-9a-f]{12}))?"
    rf"(?:-(?P<level>[gu])(?P<passed>{PASSED_PATTERN}))?"
)


@dataclass(frozen=True)
class Baseline:
    """The baseline is the definition that the instances outside the waves still run."""

    # Six hex digits each for the template, the parameters and the tags.
    parts: str
    # Whether a hidden value may have changed since, which nobody can compare or save.
    secrets_differ: bool = False
    # Whether some instances were behind already, on a definition that nothing records.
    uncertain: bool = False
    # Whether this update is itself the way back to the baseline.
    going_back: bool = False
    # Whether the change goes out in waves, and not through update_targets alone.
    in_waves: bool = False

    def __str__(self) -> str:
        return f"{self.parts}{self.secrets_differ + 2 * self.uncertain + 4 * self.going_back + 8 * self.in_waves:x}"


class ApprovalId(NamedTuple):
    """An approved task puts this into the ids of its operations."""

    approval: str
    # All the tasks that one dry run planned for a set share this.
    dry_run: str


class Blurred(NamedTuple):
    """These are digests of what an operation sent, and AWS may show with question marks."""

    template: str | None = None
    values: str | None = None


NOT_BLURRED = Blurred()


@dataclass(frozen=True)
class Mark:
    kind: Kind
    nonce: str
    fingerprint: str | None = None
    role_digest: str | None = None
    # Where it added or removed OU targets, of which AWS may list no trace.
    target_regions: tuple[str, ...] = ()
    stamp: ApprovalId | None = None
    baseline: Baseline | None = None
    passed: Passed | None = None
    # Whether it is the update of a task that gave neither template nor parameters.
    settings_only: bool = False
    overrides_digest: str | None = None
    blurred: Blurred = NOT_BLURRED

    @property
    def declares(self) -> Declares | None:
        if self.settings_only:
            return Declares.SAME
        return next((item for item in Declares if self.nonce.startswith(item.value, _DECLARES_DIGIT)), None)

    def has_set(self, overrides: Mapping[str, str]) -> bool:
        """`overrides` are as AWS shows them, so with every NoEcho value masked."""
        return self.overrides_digest == _overrides_digest(self.nonce, overrides)

    def vouches_for(self, key: str, values: Mapping[str, str]) -> bool:
        return self.fingerprint is not None and _fingerprint(key, self.nonce, values).startswith(self.fingerprint)


def new_operation_id(
    kind: Kind,
    key: str | None = None,
    values: Mapping[str, str] | None = None,
    role_digest: str | None = None,
    target_regions: Collection[str] = (),
    stamp: ApprovalId | None = None,
    baseline: Baseline | None = None,
    passed: Passed | None = None,
    settings_only: bool = False,
    overrides: Mapping[str, str] | None = None,
    declares: Declares | None = None,
    blurred: Blurred = NOT_BLURRED,
) -> str:
    version, nonce = 1, uuid.uuid4().hex
    digit = _SETTINGS_DIGIT["1"]
    if settings_only:
        nonce = f"{nonce[:digit]}0{nonce[digit + 1 :]}"
    lenient = passed is not None and not passed.meets("stateful")
    newest_parts = lenient or any(blurred) or baseline is not None
    if stamp or passed or overrides is not None or newest_parts:
        # AWS takes 128 characters at most.
        version, nonce = 3 if newest_parts else 2, nonce[digit] + nonce[-11:]
    if declares and not settings_only:
        nonce = f"{nonce[:_DECLARES_DIGIT]}{declares.value}{nonce[_DECLARES_DIGIT + 1 :]}"
    bits = sum(1 << index for index, region in enumerate(REGIONS) if region in target_regions)
    parts = {
        "a": stamp and "".join(stamp),
        "b": baseline,
        "k": key and values and _fingerprint(key, nonce, values)[: 16 if newest_parts else 32],
        "r": role_digest and role_digest[: 8 if newest_parts else 16],
        "x": blurred.template,
        "y": blurred.values,
        "t": bits and f"{bits:x}",
        "o": overrides is not None and _overrides_digest(nonce, overrides),
    }
    notes = "".join(f"-{letter}{part}" for letter, part in parts.items() if part)
    text = f"ansible-v{version}-{kind.value}-{nonce}{notes}"
    return f"{text}-{'u' if lenient else 'g'}{passed.as_text(_MAX_LENGTH - len(text) - 2)}" if passed else text


def read_mark(operation_id: str | None) -> Mark | None:
    match = _MARK.fullmatch(operation_id or "")
    if match is None or len(match["nonce"]) not in _NONCE_DIGITS[match["version"]]:
        return None
    bits, flags = int(match["regions"] or "0", 16), int(match["flags"] or "0", 16)
    regions = tuple(region for index, region in enumerate(REGIONS) if bits >> index & 1) if bits else ()
    stamp = ApprovalId(match["approval"], match["dry_run"]) if match["approval"] else None
    # Version 2 has no flag for waves, but every wave has a stamp.
    in_waves = bool(flags & 8 or (match["version"] == "2" and stamp and not flags & 4))
    states = (bool(flags & 1), bool(flags & 2), bool(flags & 4), in_waves)
    baseline = Baseline(match["parts"], *states) if match["parts"] else None
    passed = read_passed(match["passed"], strict=match["level"] == "g") if match["passed"] else None
    kind, nonce = Kind(match["kind"]), match["nonce"]
    settings_only = nonce[_SETTINGS_DIGIT[match["version"]]] == "0"
    return Mark(
        kind,
        nonce,
        match["fingerprint"],
        match["role"],
        regions,
        stamp,
        baseline,
        passed,
        settings_only,
        match["overrides"],
        Blurred(match["template"], match["values"]),
    )


def target_changes_in_force(operations: Iterable[Operation]) -> list[tuple[Operation, Mark]]:
    """Return our operations that added or removed OU targets, newest first.

    The list ends where a later operation may have undone them unseen.
    """
    found, doubted = [], set()
    for operation in newest_first(operations):
        mark = read_mark(operation.operation_id)
        if mark and mark.target_regions and operation.status == "SUCCEEDED":
            if operation.action in doubted:
                # It still undoes older ones, though its own effect is in doubt.
                break
            found.append((operation, mark))
        elif operation.action in ("CREATE", "DELETE"):
            doubted.add("DELETE" if operation.action == "CREATE" else "CREATE")
    return found


def kind_of(operation_id: str | None) -> Kind | None:
    mark = read_mark(operation_id)
    return mark.kind if mark else None


def may_have_redefined(operation: Operation) -> bool:
    return operation.action == "UPDATE" and kind_of(operation.operation_id) in (None, Kind.UPDATE, Kind.SECRETS)


def mark_of_last_redefinition(operations: Iterable[Operation]) -> Mark | None:
    last = newest(operations, may_have_redefined)
    return read_mark(last.operation_id) if last else None


def may_have_set_secrets(operation: Operation) -> bool:
    return operation.action == "UPDATE" and kind_of(operation.operation_id) in (None, Kind.SECRETS)


def may_have_set_overrides(operation: Operation) -> bool:
    known = kind_of(operation.operation_id)
    return operation.action in ("CREATE", "UPDATE") and known in (None, Kind.CREATE, Kind.OVERRIDE)


def marks_overrides(operation: Operation) -> bool:
    mark = read_mark(operation.operation_id)
    return mark is not None and mark.overrides_digest is not None


def sent_role_template(operation: Operation) -> bool:
    mark = read_mark(operation.operation_id)
    return mark is not None and mark.role_digest is not None


def newest_first(operations: Iterable[Operation]) -> list[Operation]:
    def times(operation: Operation) -> tuple[float, ...]:
        return tuple(moment.timestamp() if moment else float("inf") for moment in (operation.created, operation.ended))

    return sorted(operations, key=times, reverse=True)


def newest(operations: Iterable[Operation], test: Callable[[Operation], bool]) -> Operation | None:
    return next(iter(newest_first(filter(test, operations))), None)


def _overrides_digest(nonce: str, overrides: Mapping[str, str]) -> str:
    return digest([nonce, sorted(overrides.items())], 12)


def _fingerprint(key: str, nonce: str, values: Mapping[str, str]) -> str:
    # The nonce keeps two marks of one secret from looking alike.
    message = json.dumps(["v1", nonce, sorted(values.items())])
    return hmac.new(key.encode(), message.encode(), hashlib.sha256).hexdigest()[:32]
