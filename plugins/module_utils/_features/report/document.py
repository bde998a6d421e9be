"""What a report shows, whatever its format: the state of each set, and the plans as their comment shows them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ..._documents.blocks import (
    SIGNS,
    Alarm,
    Badge,
    Block,
    Bullets,
    Code,
    Heading,
    Inline,
    Limits,
    Paragraph,
    Prose,
    Row,
    Section,
    Table,
    Tiles,
    Title,
    joined,
)
from ..._documents.details import details
from ..._documents.naming import Names, accounts_by_regions
from ..._documents.review import Review
from ..._documents.summary import provenance_line, summary, verdict
from ..._model.errors import counted, listing
from ..._model.live import Place

_URGENCY = {state: rank for rank, state in enumerate(SIGNS)}
_ALWAYS_TILED = ("failed", "drifted", "outdated", "current")
_ACCOUNTS_OF_A_CAUSE = 12


class Cell(NamedTuple):
    state: str
    drifted: bool = False
    reason: str = ""

    @property
    def states(self) -> tuple[str, ...]:
        """A drifted stack is not current: a tick would say that all is well."""
        if not self.drifted:
            return (self.state,)
        return ("drifted",) if self.state == "current" else (self.state, "drifted")


@dataclass(frozen=True)
class SetReport:
    name: str
    description: str
    # Such as "Service-managed".
    traits: tuple[str, ...]
    cells: Mapping[Place, Cell]
    drift_checked: bool
    # These have the form of a module's `failures`.
    failures: Sequence[Mapping[str, Any]]

    @cached_property
    def regions(self) -> list[str]:
        return sorted({place.region for place in self.cells})

    @cached_property
    def rows(self) -> dict[str, dict[str, Cell]]:
        rows: dict[str, dict[str, Cell]] = {}
        for (account, region), cell in self.cells.items():
            rows.setdefault(account, {})[region] = cell
        return rows

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(state for cell in self.cells.values() for state in cell.states)


@dataclass(frozen=True)
class Report:
    title: str
    # The regions whose sets were read.
    home_regions: Sequence[str]
    sets: Sequence[SetReport]
    plans: Review
    names: Names
    notes: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> dict[str, int]:
        return {
            "stack_sets": len(self.sets),
            "accounts": len({account for item in self.sets for account in item.rows}),
            "regions": len({region for item in self.sets for region in item.regions}),
            "instances": sum(len(item.cells) for item in self.sets),
            **{state: sum(item.counts[state] for item in self.sets) for state in SIGNS},
        }

    @property
    def worst(self) -> str:
        return next((state for state in SIGNS if self.counts[state]), "current")

    @property
    def verdict(self) -> str:
        total = self.counts["instances"]
        if not total:
            return "No instances are deployed." if self.sets else "There is no existing stack set to show."
        if self.worst == "current":
            return "The one instance is current." if total == 1 else f"All {total:,} instances are current."
        troubles = [f"{self.counts[state]:,} {state}" for state in SIGNS if state != "current" and self.counts[state]]
        return f"Of {counted(total, 'instance')}: {', '.join(troubles)}."

    def whereabouts(self, account: str) -> tuple[str, str]:
        return self.names.name_of(account), self.names.ou_of(account)

    def top(self) -> Iterator[Block]:
        nouns = {"stack_sets": "stack set", "accounts": "account", "regions": "region"}
        extent = [counted(self.counts[key], noun) for key, noun in nouns.items()]
        yield Title(self.title, " · ".join([*extent, f"managed from {', '.join(self.home_regions)}"]))
        if self.plans.sets:
            yield verdict(self.plans)
        yield Heading(1, [self.verdict], self.worst if self.counts["instances"] else "running")
        yield from (Paragraph([Alarm("Note:"), " ", Prose(note)]) for note in self.notes)
        if self.counts["instances"]:
            states = (state for state in SIGNS if self.counts[state] or state in _ALWAYS_TILED)
            yield Tiles([("", "Instances", f"{self.counts['instances']:,}"), *map(self._tile, states)])

    def body(self, limits: Limits) -> Iterator[Block]:
        if self.plans.sets:
            first, rest = summary(self.plans, limits)
            yield from (Heading(1, ["Plan"]), *first, *rest, *details(self.plans, limits))
            made = dict.fromkeys(item.provenance for item in self.plans.sets)
            yield from (provenance_line("Planned", provenance) for provenance in made if provenance)
        if len(self.sets) > 1:
            rows = [Row([[Code(item.name)], [f"{len(item.cells):,}"], _tally(item)], [item.name]) for item in self.sets]
            yield Heading(1, ["Stack sets"])
            yield Table(("Stack set", "Instances", "Status"), rows)
        causes = sorted(
            ((item, group) for item in self.sets for group in item.failures), key=lambda at: -at[1]["count"]
        )
        shown = causes[: limits.items_times(3)]
        if causes:
            yield Heading(1, ["Failures"])
        yield from (self._failure(*cause) for cause in shown)
        if len(causes) > len(shown):
            yield Paragraph([f"And {counted(len(causes) - len(shown), 'more cause')}, in {limits.whole}."])
        if self.sets:
            yield Heading(1, ["Accounts by regions"])
        yield from (Section(item.name, list(self._grid(item, limits))) for item in self.sets)

    def _tile(self, state: str) -> tuple[str, str, str]:
        # A zero would claim that there is no drift.
        if state == "drifted" and not any(item.drift_checked for item in self.sets):
            return f"{state} zero unknown", "Drifted", "not checked"
        return state if self.counts[state] else f"{state} zero", state.capitalize(), f"{self.counts[state]:,}"

    def _account(self, account: str) -> Inline:
        name = self.names.name_of(account)
        return [account] if name == account else [Code(name), f" {account}"]

    def _failure(self, item: SetReport, group: Mapping[str, Any]) -> Section:
        places = [Place(**instance) for instance in group["instances"]]
        hit = [(account, regions) for regions, accounts in accounts_by_regions(places).items() for account in accounts]
        named = hit[:_ACCOUNTS_OF_A_CAUSE]
        where = joined([*self._account(account), f" ({listing(regions, 4)})"] for account, regions in named)
        rest = group["count"] - sum(len(regions) for _account, regions in named)
        facts: list[Inline] = [
            ["Reason: ", Code(group["reason"], 1000)],
            ["What to do: ", Prose(group["hint"])],
            ["Where: ", *where, f" and {counted(rest, 'more instance')}" if rest else ""],
        ]
        rows = [Row([fact], (), group["state"], frozenset(account for account, _regions in hit)) for fact in facts]
        count = Badge(group["state"], f"{group['count']:,} {group['state']}")
        return Section(item.name, [Heading(2, [Code(item.name), " ", count]), Bullets("", rows)])

    def _grid(self, item: SetReport, limits: Limits) -> Iterator[Block]:
        """Order the accounts so that a list which is cut keeps those that need attention."""
        states = {key: {state for cell in row.values() for state in cell.states} for key, row in item.rows.items()}

        def rank(account: str) -> tuple[int, str, str, str]:
            return (
                min(map(_URGENCY.__getitem__, states[account])),
                self.names.ou_of(account),
                self.names.name_of(account),
                account,
            )

        def row(account: str) -> Row:
            cells = [_badges(item.rows[account].get(region)) for region in item.regions]
            who = [self._account(account), [Code(self.names.ou_of(account))]]
            return Row([*who, *cells], (), " ".join(sorted(states[account])), frozenset((account,)))

        caveat = "" if item.drift_checked else "Drift not checked"
        about = " · ".join(filter(None, (*item.traits, caveat if item.cells else "No instances")))
        yield Heading(2, [Code(item.name), " ", *_tally(item)])
        yield Paragraph([Prose(item.description), " · ", about] if item.description else [about])
        accounts = sorted(item.rows, key=rank)
        shown = accounts[: limits.accounts]
        if shown:
            yield Table(("Account", "OU", *item.regions), list(map(row, shown)), is_grid=True)
        if rest := accounts[len(shown) :]:
            found = sorted({state for account in rest for state in states[account]}, key=_URGENCY.__getitem__)
            yield Paragraph([f"And {counted(len(rest), 'more account')} ({', '.join(found)})."])


def _badges(cell: Cell | None) -> Inline:
    return joined(([Badge(state, state.capitalize(), cell.reason)] for state in cell.states), None, " ") if cell else []


def _tally(item: SetReport) -> Inline:
    return joined(
        ([Badge(state, f"{item.counts[state]:,} {state}")] for state in SIGNS if item.counts[state]), None, " "
    )


def state_of(status: str | None, detailed_status: str | None, has_stack: bool, set_is_busy: bool) -> str:
    if "INOPERABLE" in (status, detailed_status):
        return "inoperable"
    if detailed_status in ("FAILED", "FAILED_IMPORT"):
        return "failed"
    if detailed_status == "SKIPPED_SUSPENDED_ACCOUNT":
        return "suspended"
    # PENDING outlasts an operation on a stack that a canary left out.
    if detailed_status == "RUNNING" or (detailed_status == "PENDING" and (set_is_busy or not has_stack)):
        return "running"
    return "current" if status == "CURRENT" else "outdated"
