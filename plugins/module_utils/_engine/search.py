"""Finds stack sets in several regions, and those of a variables file wherever each lives."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .._aws.stack_sets import active_set_names
from .._model.errors import StackSetError, listing, near_matches
from .._model.ids import ParsedId
from .._model.limits import REGIONS
from .._model.regions import ENABLED
from .._options.search import Search, Sought
from .context import Context


class Located(NamedTuple):
    stack_set: ParsedId
    region: str
    call_as: str


class Found(NamedTuple):
    # A set that the user has named is here even if it is missing, so that its reader can say so.
    sets: dict[str, Located]
    regions: list[str]
    notes: list[str]


def home_regions(context: Context, given: tuple[str, ...]) -> list[str]:
    if given == (ENABLED,):
        return sorted(context.regions.own().enabled)
    common = {*REGIONS, context.aws.region}
    for region in given:
        if region not in common and region not in context.aws.clients.known_regions():
            raise StackSetError(f"regions: there is no region {region!r}. {near_matches(region, common)}")
    return sorted(given) or [context.aws.region]


def keys_of(pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A set goes by its name, and by NAME@REGION only where another region has that name too."""
    distinct = set(pairs)
    counts = Counter(name for name, _region in distinct)
    return {(name, region): name if counts[name] == 1 else f"{name}@{region}" for name, region in distinct}


def find_sets(context: Context, search: Search) -> Found:
    regions = home_regions(context, search.regions)
    listed = [Located(item.stack_set, item.region or context.aws.region, item.call_as) for item in search.listed]
    notes: list[str] = []
    if search.named is None:
        located, missing = _all_sets(context, search, regions, listed)
        regions = sorted({*regions, *(item.region for item in listed)})
        if missing:
            names = listing(f"{item.stack_set.name} in {item.region}" for item in missing)
            notes.append(f"The variables file lists sets that these credentials do not find: {names}.")
    else:
        located = [item for named in search.named for item in _named_set(context, named, regions, listed)]
        regions = sorted({item.region for item in located}) or regions
    keys = keys_of((item.stack_set.name, item.region) for item in located)
    return Found({keys[item.stack_set.name, item.region]: item for item in located}, regions, notes)


def _all_sets(
    context: Context, search: Search, regions: list[str], listed: list[Located]
) -> tuple[list[Located], list[Located]]:
    whole = [(region, search.call_as) for region in regions]
    homes = dict.fromkeys((*whole, *((item.region, item.call_as) for item in listed)))
    names = context.aws.each(lambda home: set(active_set_names(context.in_region(home[0]).aws, home[1])), homes)
    found = [Located(ParsedId(name), *home) for home in whole for name in names[home]]
    missing = [item for item in listed if item.stack_set.name not in names[item.region, item.call_as]]
    found += [item for item in listed if item not in missing]
    return sorted(found, key=lambda item: (item.stack_set.name, item.region)), missing


def _named_set(context: Context, named: Sought, regions: list[str], listed: list[Located]) -> list[Located]:
    entries = [item for item in listed if item.stack_set.name == named.stack_set.name]
    entries = [item._replace(stack_set=named.stack_set) for item in entries if named.region in (None, item.region)]
    places = [
        Located(named.stack_set, region, named.call_as) for region in ([named.region] if named.region else regions)
    ]
    if entries or len(places) == 1:
        return entries or places
    exists = context.aws.each(lambda at: context.in_region(at.region).api(at.stack_set, at.call_as).describe(), places)
    return [item for item in places if exists[item]] or places[:1]
