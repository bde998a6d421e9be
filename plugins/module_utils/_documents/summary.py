"""The top of a plan: the verdict, the sets that change, and all that a reviewer must not miss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from .._model.errors import counted, listing
from .._model.preview import WHOLE_STACK, Action
from .._model.text import option_stem
from .blocks import (
    Alarm,
    Block,
    Bullets,
    Code,
    Fold,
    Heading,
    Inline,
    Limits,
    Paragraph,
    Prose,
    Row,
    Table,
    joined,
    names,
)
from .review import Provenance, Review, SetReview
from .risks import loss_rows, losses_by_set, widening_rows
from .terminal import terminal_lines
from .waves import wave_rows

_SETS, _ERRORS, _LOST = "Stack sets", "What has to be mended", "What is lost"
_HEAD = ("Stack set", "Change", "Instances", "Resources")
_RESOURCE_WORK = {
    Action.DELETE: "to delete",
    Action.REPLACE: "to replace",
    Action.MAYBE_REPLACE: "perhaps to replace",
    Action.UNKNOWN: "unknown",
    Action.REJECTED: "rejected",
    Action.RETAIN: "to release",
    Action.MODIFY: "to modify",
    Action.ADD: "to add",
}
_WHOLE_SET: dict[str, Inline] = {"create": ["create the set"], "delete": [Alarm("delete the set")]}
_NAMED_SETS = 5
# Past so many further rows, the table of sets takes turns with the lists.
_SETS_FIRST = 14
# The verdict, the line of the unchanged sets and the table's head, with the blank lines after them.
_FIXED_LINES = 7
_IN_TERMINAL = Limits(summary_lines=40, items=10, loss_lines=100, named_losses=20)


def verdict(review: Review) -> Heading:
    unmatched = [item.name for item in review.sets if item.plan.unmatched_tags]
    left = what_is_left(sum(len(item.leftovers.uncovered) for item in review.sets), review.attention)
    text = _what_changes(review)
    if left:
        text = f"{text} Also, {left}." if review.changed or review.failed else f"There is nothing to apply, but {left}."
    text += f" The account_tags of {listing(unmatched, 3)} match no account." * bool(unmatched)
    tone = "update" if review.changed or left else "current"
    return Heading(1, [text], "alarming" if review.failed or review.destructive else tone)


def what_is_left(uncovered: int, attention: Mapping[str, int]) -> str:
    """Return a clause, which is empty where nothing is uncovered or needs attention."""
    kinds = {**attention, "uncovered": uncovered}
    return " and ".join(
        f"{counted(number, 'instance')} {'is' if number == 1 else 'are'} {kind}"
        for kind, number in kinds.items()
        if number
    )


def provenance_line(verb: str, provenance: Provenance, approved_by: str | None = None) -> Paragraph:
    parts = {" by ": provenance.caller, ", from the revision ": provenance.revision, ", approved by ": approved_by}
    named = (part for words, text in parts.items() if text for part in (words, Code(text)))
    regions = ", ".join(provenance.regions)
    read: Inline = [" It has read the sets in ", Code(regions, 1000), "."] if regions else []
    return Paragraph([f"{verb} at ", Code(provenance.made_at), *named, ".", *read])


def _what_changes(review: Review) -> str:
    changed = len({item.name for item in review.sets if item.changed})
    if review.failed:
        return "The plan cannot be applied."
    if not changed:
        return "The plan changes nothing."
    sentence = f"The plan changes {changed:,} of {counted(len({item.name for item in review.sets}), 'stack set')}"
    stateful = [loss.change.action for item in review.sets for loss in item.losses if loss.change.stateful]
    if stateful:
        certain = Action.DELETE in stateful or Action.REPLACE in stateful
        return f"{sentence}, and {'loses' if certain else 'may lose'} data."
    if review.destructive:
        return f"{sentence}, and destroys something."
    if any(item.seen == "nothing" and "update" in item.work for item in review.sets):
        return f"{sentence}. Its resources were not previewed."
    if any(item.changed and item.seen in ("part", "") for item in review.sets):
        return f"{sentence}, and destroys nothing that the preview could see."
    return f"{sentence}, and destroys nothing."


def summary(review: Review, limits: Limits) -> tuple[list[Block], list[Block]]:
    """Return what follows the verdict, and the rest of each list that it had no room for."""
    lists = {
        _SETS: [_set_row(item) for item in review.changing],
        _ERRORS: list(_errors(review)),
        _LOST: loss_rows(review.changing, limits),
        "New permissions": widening_rows(review.changing),
        "Problems": list(_problems(review)),
        "No way back": list(_by_text([(item.name, item.no_way_back) for item in review.sets if item.no_way_back])),
        "Waves": list(wave_rows(review.changing)),
        "What the plan leaves as it is": list(leftover_rows(review.sets)),
        "Warnings": list(_warnings(review)),
    }
    lists = {title: rows for title, rows in lists.items() if rows}
    room = _shares({title: len(rows) for title, rows in lists.items()}, limits.summary_lines)
    table: list[Block] = []
    bullets: list[Block] = []
    rest: list[Block] = []
    for title, rows in lists.items():
        shown = rows
        if len(rows) > room[title]:
            shown, below = (
                _lost_in_short(rows, room[title], review) if title == _LOST else _cut(title, rows, room[title], limits)
            )
            rest += below
        if title == _SETS:
            table.append(Table(_HEAD, shown))
        else:
            bullets.append(Bullets(title, shown))
    return [*table, *_other_sets(review, limits), *bullets], rest


def summary_lines(review: Review) -> list[str]:
    """A job's output has all that is lost and all that has to be mended, and does without the rest of other lists."""
    top, rest = summary(review, _IN_TERMINAL)
    needed = (block for block in rest if not isinstance(block, Fold) or block.title.startswith(_ERRORS))
    return terminal_lines([verdict(review), *top, *needed])


def _shares(lengths: dict[str, int], lines: int | None) -> dict[str, int]:
    """Every list gets two lines, and the sets come next. The lists take turns at what is left."""
    if lines is None:
        return lengths
    shares = {title: min(2, length) for title, length in lengths.items()}
    # A list takes a line for its title, and a blank one.
    left = lines - _FIXED_LINES - 2 * len(lengths.keys() - {_SETS}) - sum(shares.values())
    turns = [*[_SETS] * _SETS_FIRST, *list(lengths) * lines]
    for title in turns:
        if left and shares.get(title, 0) < lengths.get(title, 0):
            shares[title] += 1
            left -= 1
    return shares


def _lost_in_short(rows: list[Row], room: int, review: Review) -> tuple[list[Row], list[Block]]:
    by_set = losses_by_set(review.changing)
    if len(by_set) > room:
        by_set = [*by_set[: room - 1], Row([[f"… and {len(by_set) - room + 1:,} more stack sets, below."]])]
    return by_set, [Bullets("All that is lost", rows)]


def _cut(title: str, rows: list[Row], room: int, limits: Limits) -> tuple[list[Row], list[Block]]:
    """Return the rows that the summary has room for, and the blocks that go on from there."""
    first, others = rows[: room - 1], rows[room - 1 :]
    below = others[: limits.items_times(4)]
    where = "below" if len(below) == len(others) else f"of which {len(below):,} below. They are all in {limits.whole}"
    more = Row([[f"… and {len(others):,} more, {where}."], *([] for _cell in rows[0].cells[1:])])
    fold = Fold(f"{title}: {len(below):,} more", [Table(_HEAD, below) if title == _SETS else Bullets("", below)])
    return [*first, more], [fold]


def _set_row(item: SetReview) -> Row:
    plan = item.plan
    change = _WHOLE_SET.get(plan.action, [])
    if plan.action == "update":
        change = [Prose(", ".join(option_stem(option) for option in plan.changes))]
    if item.changed and not change:
        change = ["instances only" if item.work else "OU targets only"]
    if item.error:
        change = joined(filter(None, ([Alarm("refused" if item.changed else "failed")], change)), separator=": ")
    instances = joined(([f"{action} ", *item.names.where(places)] for action, places in item.work.items()), None, "; ")
    return Row([[Code(item.name)], change, instances, [_resource_counts(item)]], [item.name])


def _resource_counts(item: SetReview) -> str:
    preview = item.plan.preview
    if not item.work:
        return ""
    if item.seen == "nothing":
        return "not previewed"
    # A resource counts once for each action, however many groups of instances have it.
    distinct = {(entry.change.action, entry.change.logical_id) for entry in preview.resources}
    counts = Counter(action for action, _logical_id in distinct)
    parts = [f"{counts[action]:,} {work}" for action, work in _RESOURCE_WORK.items() if counts[action]]
    return ", ".join(parts) or ("none changes" if item.seen else "")


def _other_sets(review: Review, limits: Limits) -> list[Block]:
    kinds = {
        "Unchanged": [item.name for item in review.idle if item.planned],
        "Not planned, since they follow a set that failed": [item.name for item in review.idle if not item.planned],
        "In AWS, but not in the variables file": review.unlisted,
    }
    limit = limits.items_times(4)
    parts = [[f"{title}: ", *names(found, limit), "."] for title, found in kinds.items() if found]
    return [Paragraph(joined(parts, separator=" "))] if parts else []


def _errors(review: Review) -> Iterator[Row]:
    if review.error:
        yield Row([["Nothing was planned. ", Prose(review.error)]])
    yield from _by_text([(item.name, line) for item in review.sets for line in item.error.splitlines()])


def _problems(review: Review) -> Iterator[Row]:
    for item in review.changing:
        for logical_id, message, count in item.plan.preview.problems:
            subject: Inline = ["the template"] if logical_id == WHOLE_STACK else [Code(logical_id)]
            where = f", in {counted(count, 'instance')}: "
            yield Row([[Code(item.name), ": ", *subject, where, Prose(message)]], [item.name])


_CURES = {
    "behind": "To bring them up to date, give the template or parameters, without update_targets or retry_outdated.",
    "inoperable": "Every update passes them over. To bring them back, run ",
    "drifted": "The last detection found that, and the playbook stacksets.aws.drift shows it. To mend it, run ",
}
_FIXES = {"inoperable": "inoperable", "drifted": "drift"}


def leftover_rows(sets: Sequence[SetReview]) -> Iterator[Row]:
    for item in sets:
        if uncovered := item.leftovers.uncovered:
            cure = "To remove them, set purge_instances: true and max_deletions. To keep them, add them to the targets."
            text = [Code(item.name), ": its targets do not cover ", *item.names.instances(uncovered), f". {cure}"]
            yield Row([text], [item.name], accounts=frozenset(place.account for place in uncovered))
        for kind, number in item.leftovers.attention.items():
            if number:
                command = [Code(item.repair.command(_FIXES[kind]))] if kind in _FIXES else []
                cure = f": {what_is_left(0, {kind: number})}. {_CURES[kind]}"
                yield Row([[Code(item.name), cure, *command]], [item.name])


def _warnings(review: Review) -> Iterator[Row]:
    ordered = [*review.changing, *review.idle]
    told = [(item.name, text) for item in ordered for text in dict.fromkeys(item.warnings)]
    told += [
        (item.name, f"The {output} is not known yet. The plan holds for whatever it turns out to be.")
        for item in ordered
        for output in item.pending_outputs
    ]
    # A rollout that is finished by mistake must not drown among the others.
    finishing = {item.name for item in ordered if item.plan.finishes_rollout}
    yield from _by_text(sorted(told, key=lambda warning: warning[0] not in finishing))
    yield from (Row([["Note: ", Prose(warning)]]) for warning in review.warnings)


def _by_text(messages: Sequence[tuple[str, str]]) -> Iterator[Row]:
    """Give each message once, for all the sets that share it."""
    sets: dict[str, list[str]] = {}
    for name, text in messages:
        sets.setdefault(text, []).append(name)
    for text, sharing in sets.items():
        yield Row([[*names(sharing, _NAMED_SETS), ": ", Prose(text)]], sharing)
