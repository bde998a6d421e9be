"""The details of each set that changes: its values, resources, template and instances."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import eq

from .._model.errors import counted
from .._model.live import OuTarget, Place
from .._model.preview import WHOLE_STACK
from .._results.diff import shown
from .._results.resources import remark
from .blocks import (
    Block,
    Bullets,
    Code,
    Diff,
    Fold,
    Heading,
    Inline,
    Limits,
    Paragraph,
    Prose,
    Row,
    Section,
    Table,
    joined,
)
from .naming import accounts_by_regions, count_of
from .review import Review, SetReview
from .risks import permission_text
from .waves import wave_details

# Two long values are shown from shortly before their first difference.
_LONG, _LEAD = 120, 30


def details(review: Review, limits: Limits) -> Iterator[Block]:
    changing = [item for item in review.changing if item.changed]
    for item in changing[: limits.sets]:
        yield Section(item.name, [Heading(2, [Code(item.name)]), *_of_set(item, limits)])
    if limits.sets is not None and len(changing) > limits.sets:
        rest = counted(len(changing) - limits.sets, "stack set")
        yield Paragraph([f"The details of {rest} are left out. They are all in {limits.whole}."])


def _of_set(item: SetReview, limits: Limits) -> Iterator[Block]:
    yield from _table(("Setting", "Old", "New", "Where"), list(_values(item, limits)), limits)
    yield from wave_details(item, limits)
    notes = [Row([[Prose(note)]]) for note in item.details.notes]
    notes += _targets(item, "New OU target", item.plan.targets_added)
    notes += _targets(item, "Removed OU target", item.plan.targets_removed)
    notes += [
        Row([permission_text(item, permission)], accounts=_accounts(permission.places))
        for permission in item.plan.preview.permissions
        if not permission.widens and not permission.places <= item.plan.to_delete.keys()
    ]
    if notes:
        yield Bullets("", notes[: limits.items])
        yield from _rest(len(notes), limits)
    yield from _table(("Action", "Resource", "Type", "Where", "Remark"), list(_resources(item)), limits)
    yield from _template(item, limits)
    if limits.items is None:
        yield from _table(("Action", "Account", "OU", "Regions", "Why"), list(_each_account(item)), limits)
    elif item.work:
        total = sum(map(count_of, item.work.values()))
        rows = list(_account_lists(item, limits.items))
        yield Fold(counted(total, "instance"), [Bullets("", rows[: limits.items]), *_rest(len(rows), limits)])


def _table(head: Sequence[str], rows: list[Row], limits: Limits) -> Iterator[Block]:
    if rows:
        yield Table(head, rows[: limits.items])
        yield from _rest(len(rows), limits)


def _rest(length: int, limits: Limits) -> Iterator[Block]:
    if limits.items is not None and length > limits.items:
        yield Paragraph([f"And {length - limits.items:,} more. They are all in {limits.whole}."])


def _accounts(places: Iterable[Place]) -> frozenset[str]:
    return frozenset(place.account for place in places)


def _values(item: SetReview, limits: Limits) -> Iterator[Row]:
    for name, old, new, rule, places in item.details.values:
        if old and new and limits.items is not None and max(len(old), len(new)) > _LONG:
            start = sum(takewhile(bool, map(eq, old, new))) - _LEAD
            old, new = (f"…{old[start:]}", f"…{new[start:]}") if start > 0 else (old, new)
        absent = "not set" if places is None else "the set's value"
        was, becomes = (absent if text is None else Code(shown(text)) for text in (old, new))
        cells: list[Inline] = [[Code(name)], [was], [becomes, " from ", Code(rule)] if rule else [becomes]]
        if places is None:
            yield Row([*cells, ["the set"]])
        else:
            yield Row([*cells, item.names.where(places)], accounts=_accounts(places))


def _targets(item: SetReview, label: str, targets: Iterable[OuTarget]) -> list[Row]:
    regions: dict[str, list[str]] = {}
    for ou, region in sorted(targets):
        regions.setdefault(item.names.ou(ou), []).append(region)
    return [Row([[f"{label}: ", Code(ou), f" in {', '.join(own)}."]]) for ou, own in sorted(regions.items())]


def _resources(item: SetReview) -> Iterator[Row]:
    for change, places in item.plan.preview.resources:
        whole = change.logical_id == WHOLE_STACK
        subject: list[Inline] = [["the whole stack"], []] if whole else [[Code(change.logical_id)], [Code(change.type)]]
        cells = [[change.action.value.replace("_", " ")], *subject, item.names.where(places), [Prose(remark(change))]]
        yield Row(cells, [item.name], change.action.value, _accounts(places))


def _template(item: SetReview, limits: Limits) -> Iterator[Block]:
    lines = item.details.template_diff
    if lines is None:
        return
    if not lines:
        yield Paragraph(["The template changes in a way that a diff cannot show."])
        return
    blocks: list[Block] = [Diff(lines[: limits.diff_lines])] if limits.diff_lines != 0 else []
    if limits.diff_lines is not None and len(lines) > limits.diff_lines:
        blocks.append(Paragraph([f"All {len(lines):,} lines of the template's diff are in {limits.whole}."]))
    # The diff of a new set is its whole template.
    yield from [Fold("The template", blocks)] if item.plan.action == "create" else blocks


def _by_reason(item: SetReview) -> Iterator[tuple[str, str, tuple[str, ...], list[str]]]:
    for action, reasons in item.reasons.items():
        places: dict[str, list[Place]] = {}
        for place, reason in reasons.items():
            places.setdefault(reason, []).append(place)
        for reason in sorted(places):
            for regions, accounts in accounts_by_regions(places[reason]).items():
                yield action, reason, regions, accounts


def _account_lists(item: SetReview, limit: int) -> Iterator[Row]:
    for action, reason, regions, accounts in _by_reason(item):
        named = joined(map(item.names.account, accounts), 2 * limit)
        why: Inline = [" (", Prose(reason), ")"] if reason else []
        yield Row([[f"{action.capitalize()} in {', '.join(regions)}", *why, ": ", *named, "."]])


def _each_account(item: SetReview) -> Iterator[Row]:
    for action, reason, regions, accounts in _by_reason(item):
        for account in sorted(accounts, key=item.names.ou_of):
            named = item.names.account(account)
            who = named if named == [Code(account)] else [*named, f" {account}"]
            cells = [[action], who, [Code(item.names.ou_of(account))], [", ".join(regions)], [Prose(reason)]]
            yield Row(cells, [item.name], action, frozenset((account,)))
