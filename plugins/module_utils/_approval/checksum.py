"""A plan's checksum, which users store, and which must stay readable in every later release.

A digest is the first few hex digits of a SHA-256 hash. A checksum has fewer than 320 characters, however large the set.

    v2-ASKED-EXPANDED-SET-ANCHOR-KEPT-TARGETS[-sCHANGES] [-cCREATE] [-oOVERRIDE] [-uUPDATE] [-rREMOVE] [-dDELETE]
        [-lLOSSES] [-t] [-vVIA] [-wWAVES]

Version 3 begins with `v3-`, and has `-pOLD` before `-wWAVES`. It is written only for a plan that replaces overrides.

Every part except `ANCHOR` and `t` is made of digests. No hidden value goes into any of them.

- `ASKED`: What the task asks for: the set's name and region, the definition, the overrides and their rules,
  `detach_unreachable`, and the targets as they were written.
- `EXPANDED`: The accounts and regions that the targets stood for, and the accounts that the OUs and tags of each rule
  matched.
- `SET`: The set's id. It is `0` if the set did not exist.
- `ANCHOR`: The point in the set's history at which the plan was made. It is the time at which the set's newest
  operation began, in milliseconds and in hex. One more digit counts the operations that began in that millisecond.
- `KEPT`: Everything in the set's definition that the task does not give, and that an update would send along.
- `TARGETS`: The OUs that are the set's targets.
- `CHANGES`: The options that the plan changes. Each option and its old value make one digest of 8 digits.
- `CREATE`, `OVERRIDE`, `UPDATE`, `REMOVE`: The instances that the plan may reach in that way. Each instance has a
  digest of 72 bits, and the part is the XOR of those digests. `OVERRIDE` includes the instances of `CREATE`, and
  `UPDATE` includes those of `OVERRIDE`.
- `DELETE`: The removed instances whose stacks are deleted, in the same form. It is present only under
  `detach_unreachable`, where other removed instances keep their stacks.
- `LOSSES`: The resources that the preview showed as lost. Each resource and its instances make one digest of 8 digits.
  The part is `0` after `resource_preview: none`, and the approval then says nothing about resources.
- `t`: The plan changes the set's OU targets.
- `VIA`: The OU that may have to become a target for each account that the task names outside its OUs.
- `OLD`: The overrides that the plan replaces, with their instances.
- `WAVES`: A rollout's waves with their accounts, its `rollout_waves_cover`, its `wave_pause` and `wave_alarms`, and its
  rollback.

If `CHANGES`, `LOSSES` and `VIA` together would have more than 13 digests, all the losses share a single one. The task
then treats any other list of losses as one that the approver has not seen.

The instances that remain to do must lie within those that were approved. A saved plan lists them, and a list counts
only if it gives the checksum's digest. A bare checksum passes if the instances that remain, together with those that
the operations since `ANCHOR` have reached, give that digest. It tries its own operations, those of its dry run, and
all.

Overrides are compared with `OLD`, or instance by instance with the `old_overrides` of a `plan.json`. Where neither can
tell, as with a plan of release 1.1, any operation of someone else's that may have set them voids the approval.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from .._model.errors import Failure, StackSetError
from .._model.live import Place
from .._model.operation_ids import ApprovalId
from .._model.text import digest

NO_SET = "0"
_NO_PREVIEW = "0"
CHANGE_DIGITS = 8
WORK_DIGITS = 18
VIA_DIGITS = 7
DRY_RUN_CURE = "Make a new dry run, in check mode or with the playbook plan, and approve that one."


class InstanceAction(Enum):
    """These are the ways in which a plan reaches an instance. The value is the letter of its part in a checksum."""

    CREATE = "c"
    # Whoever may create an instance may give it its overrides, and whoever may do either may update it.
    OVERRIDE = "o"
    UPDATE = "u"
    REMOVE = "r"
    # This stands only under `detach_unreachable`, where some of the removed instances keep their stacks.
    DELETE = "d"


class HistoryCursor(NamedTuple):
    """The cursor is the point in a set's history at which a plan was made."""

    milliseconds: int = 0
    # How many operations had begun in that very millisecond.
    ties: int = 0


_FORM = re.compile(
    r"v[23]-(?P<asked>[0-9a-f]{20})-(?P<expanded>[0-9a-f]{10})-(?P<identity>0|[0-9a-f]{8})"
    r"-(?P<milliseconds>[0-9a-f]{1,12})(?P<ties>[0-9a-f])-(?P<kept>[0-9a-f]{10})-(?P<targets>[0-9a-f]{8})"
    rf"(?:-s(?P<changes>(?:[0-9a-f]{{{CHANGE_DIGITS}}}){{1,30}}))?"
    + "".join(rf"(?:-{action.value}(?P<{action.name}>[0-9a-f]{{{WORK_DIGITS}}}))?" for action in InstanceAction)
    + rf"(?:-l(?P<losses>{_NO_PREVIEW}|(?:[0-9a-f]{{{CHANGE_DIGITS}}}){{1,30}}))?"
    + rf"(?P<changes_targets>-t)?(?:-v(?P<via>[0-9a-f]{{{VIA_DIGITS}}}))?"
    + rf"(?:-p(?P<old_overrides>[0-9a-f]{{{CHANGE_DIGITS}}}))?(?:-w(?P<waves>[0-9a-f]{{10}}))?"
)


@dataclass(frozen=True)
class Checksum:
    asked: str
    expanded: str
    identity: str
    cursor: HistoryCursor
    kept: str
    targets: str
    # One digest for each change of the set, over the option and its old value.
    changes: frozenset[str] = frozenset()
    # The digests of all the places of one reach, joined by XOR. That is 0 where there are none.
    work: Mapping[InstanceAction, int] = field(default_factory=dict)
    # The digests of the resources that the preview showed as lost. It is None where there was no preview.
    losses: frozenset[str] | None = frozenset()
    changes_targets: bool = False
    # This digest covers the OUs through which the plan may reach the accounts that it names outside its OUs.
    via: str = ""
    # This digest covers the overrides that the plan replaces. Version 2 lacks it.
    old_overrides: str = ""
    # This digest covers a rollout's waves and its rollback.
    waves: str = ""

    def __str__(self) -> str:
        cursor = f"{self.cursor.milliseconds:x}{min(self.cursor.ties, 15):x}"
        version = "v3" if self.old_overrides else "v2"
        parts = [version, self.asked, self.expanded, self.identity, cursor, self.kept, self.targets]
        if self.changes:
            parts.append(f"s{''.join(sorted(self.changes))}")
        parts += [
            f"{action.value}{self.work[action]:0{WORK_DIGITS}x}" for action in InstanceAction if self.work.get(action)
        ]
        if self.losses is None:
            parts.append(f"l{_NO_PREVIEW}")
        elif self.losses:
            parts.append(f"l{''.join(sorted(self.losses))}")
        if self.changes_targets:
            parts.append("t")
        last = {"v": self.via, "p": self.old_overrides, "w": self.waves}
        parts += [f"{letter}{part}" for letter, part in last.items() if part]
        return "-".join(parts)

    @property
    def stamp(self) -> ApprovalId:
        return ApprovalId(digest(str(self), 10), digest([self.identity, self.cursor], 8))


def read_checksum(text: str) -> Checksum:
    match = _FORM.fullmatch(text)
    if match is None:
        version = re.match(r"v([0-9]+)-", text)
        if version and version[1] == "1":
            raise StackSetError(
                f"expected_plan {text[:300]!r} is of version 1, which does not notice what others have done since "
                f"the dry run, and so approves nothing. {DRY_RUN_CURE}",
                Failure.APPROVAL_VOID,
            )
        if version and version[1] not in ("2", "3"):
            raise StackSetError(
                f"expected_plan is {text[:300]!r}, of version {version[1]}, which this release does not know. "
                "Upgrade stacksets.aws, or give the plan.checksum of a dry run with this release."
            )
        raise StackSetError(f"expected_plan is {text[:300]!r}. Give the plan.checksum of a dry run.")
    return Checksum(
        asked=match["asked"],
        expanded=match["expanded"],
        identity=match["identity"],
        cursor=HistoryCursor(int(match["milliseconds"], 16), int(match["ties"], 16)),
        kept=match["kept"],
        targets=match["targets"],
        changes=_digests(match["changes"]),
        work={action: int(match[action.name] or "0", 16) for action in InstanceAction},
        losses=None if match["losses"] == _NO_PREVIEW else _digests(match["losses"]),
        changes_targets=bool(match["changes_targets"]),
        via=match["via"] or "",
        old_overrides=match["old_overrides"] or "",
        waves=match["waves"] or "",
    )


def digest_of(places: Iterable[Place]) -> int:
    total = 0
    for account, region in places:
        total ^= int.from_bytes(hashlib.sha256(f"{account} {region}".encode()).digest()[: WORK_DIGITS // 2], "big")
    return total


def _digests(text: str | None) -> frozenset[str]:
    return frozenset(re.findall(f".{{{CHANGE_DIGITS}}}", text or ""))
