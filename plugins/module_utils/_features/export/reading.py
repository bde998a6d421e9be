"""Reads the options of `cfn_stack_set_export`, the stack sets, and then the organization, once for all of them."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from ..._aws.organizations import OrganizationReader, SharedReads
from ..._aws.stack_sets import SET_NOT_FOUND, StackSetApi, active_set_names
from ..._engine.context import Context
from ..._engine.hiding import Hiding
from ..._engine.search import home_regions, keys_of
from ..._engine.snapshot import SnapshotReader, wait_out
from ..._engine.waiter import catching_up
from ..._model.errors import StackSetError, counted, listing, near_matches
from ..._model.ids import ParsedId, parse_id
from ..._model.limits import UNSEEN_CREATE_SECONDS
from ..._model.live import Live, Place, StackSet
from ..._model.organization import Organization
from ..._model.secrets import unknown_hidden_name
from ..._model.summary import Summary
from ..._model.text import without_byte_order_mark
from ..._options import values
from ..._options.search import read_regions
from ..._options.spec import LIST, STACK_SET, Options, Spec
from ..._options.wanted import call_as_of
from ..._template.template import summary_if_readable, with_constraints

EXPORT: Spec = {
    "dest": {"type": "path", "required": True},
    "stack_sets": {"type": "list", "elements": "str", "aliases": ["name", "stack_set_name"]},
    "regions": LIST,
    "force": {"type": "bool", "default": False},
    "no_log_parameters": STACK_SET["no_log_parameters"],
}


@dataclass(frozen=True)
class ExportRequest:
    dest: str
    force: bool
    call_as: str
    # There are none where every set is meant.
    named: tuple[ParsedId, ...]
    no_log_parameters: frozenset[str]
    regions: tuple[str, ...] = ()


def read_export_request(options: Options) -> ExportRequest:
    hidden = frozenset(options["no_log_parameters"] or ())
    call_as, regions = call_as_of(options, None), read_regions(options["regions"])
    return ExportRequest(_folder(options["dest"]), options["force"], call_as, _named(options), hidden, regions)


def _folder(given: str) -> str:
    if "\0" in given:
        raise StackSetError(f"dest is {given!r}, which cannot be a path. Give a folder.")
    path = os.path.abspath(given)
    if not os.path.isdir(path) and (os.path.lexists(path) or path.lower().endswith((".yml", ".yaml"))):
        raise StackSetError(f"dest is {given!r}, which names a file. Give the folder for stacksets.yml and files/.")
    return path


def _named(options: Options) -> tuple[ParsedId, ...]:
    if options["stack_sets"] == []:
        raise StackSetError("stack_sets is empty ([]), and empty never means all. Name sets, or leave it out for all.")
    named: dict[str, ParsedId] = {}
    for text in options["stack_sets"] or ():
        parsed = values.stack_set_id(text, "stack_sets")
        if named.setdefault(parsed.name, parsed) != parsed:
            raise StackSetError(
                f"stack_sets names {parsed.name!r} twice, in different forms, and a variables file holds each name "
                "once. Keep one."
            )
    return tuple(named.values())


_CONTROL_TOWER = "AWSControlTower"
_DELEGATED = "DELEGATED_ADMIN"
_OVERRIDES_A_LINE = 200
_MAX_REREADS = 5


@dataclass(frozen=True)
class FoundSet:
    stack_set: StackSet
    live: Live
    hiding: Hiding
    overrides_denied: bool = False

    @property
    def home(self) -> tuple[str, str]:
        return self.stack_set.name, self.live.home_region

    @property
    def summary(self) -> Summary:
        return self.live.summary or Summary()

    @property
    def template(self) -> str:
        return without_byte_order_mark(self.stack_set.template)


@dataclass
class Found:
    regions: list[str]
    sets: list[FoundSet] = field(default_factory=list)
    organization: Organization | None = None
    control_tower: list[str] = field(default_factory=list)
    # These concern the export as a whole. Each entry has warnings of its own.
    warnings: list[str] = field(default_factory=list)

    @property
    def keys(self) -> list[str]:
        keys = keys_of(item.home for item in self.sets)
        return [keys[item.home] for item in self.sets]


def read_all(context: Context, request: ExportRequest, hidden_before: Mapping[str, list[str]]) -> Found:
    """`hidden_before` holds the `no_log_parameters` of each set in the file that the export would replace."""
    found = Found(home_regions(context, request.regions))
    for there in map(context.in_region, found.regions):
        for api in _chosen(there, request, found):
            try:
                stack_set = _read_set(there, api, request.no_log_parameters, hidden_before)
            except StackSetError as error:
                if request.named or not error.denied:
                    raise
                found.warnings.append(f"{api.reference} is left out, because it may not be read. {error.message}")
                continue
            found.sets += filter(None, [stack_set])
    for named in request.named:
        if all(item.stack_set.name != named.name for item in found.sets):
            _report_missing(context.in_region(found.regions[0]), named, request.call_as, found.regions)
    known = {name for item in found.sets for name in item.stack_set.parameters}
    if found.sets and (unknown := request.no_log_parameters - known):
        # A misspelt name would let the value that it was meant to hide into the file.
        raise StackSetError(unknown_hidden_name(min(unknown), known))
    found.sets.sort(key=lambda item: (item.stack_set.name.lower(), item.home))
    if any(item.live.instances or item.stack_set.ous for item in found.sets):
        _add_organization(context, found)
    return found


def _chosen(context: Context, request: ExportRequest, found: Found) -> list[StackSetApi]:
    if request.named:
        # An ARN tells its region. One that is not among those of the task is refused.
        others = set(found.regions) - {context.aws.region}
        return [context.api(item, request.call_as) for item in request.named if item.home_region not in others]
    names = sorted(set(active_set_names(context.aws, request.call_as)))
    found.control_tower += [name for name in names if name.startswith(_CONTROL_TOWER)]
    if request.call_as != _DELEGATED and (delegated := _delegated_sets(context)):
        found.warnings.append(
            f"This account is a delegated administrator, and the organization's own sets are left out: "
            f"{listing(delegated, 5)}. Export them into another folder, with call_as: {_DELEGATED}."
        )
    return [StackSetApi(context.aws, name, request.call_as) for name in names if name not in found.control_tower]


def _delegated_sets(context: Context) -> list[str]:
    """AWS refuses this question unless the caller is a delegated administrator."""
    try:
        return sorted(active_set_names(context.aws, _DELEGATED))
    except StackSetError as error:
        if error.ends_task:
            raise
        return []


def _report_missing(context: Context, named: ParsedId, call_as: str, regions: list[str]) -> None:
    try:
        offer = near_matches(named.reference, active_set_names(context.aws, call_as))
    except StackSetError as error:
        if not error.denied:
            raise
        offer = "Correct the name, region or call_as."
    where = f"in {listing(regions)} for call_as {call_as}"
    context.report_unmet([f"stack_sets: there is no stack set {named.reference!r} {where}. {offer}"])


def _read_set(
    context: Context, api: StackSetApi, hidden: frozenset[str], hidden_before: Mapping[str, list[str]]
) -> FoundSet | None:
    """A set that is deleted while it is being read is as missing as one deleted before."""
    try:
        live = _at_rest(context, api)
        if live.stack_set is None:
            return None
        named = hidden.union(hidden_before.get(live.stack_set.name, ())) & live.stack_set.parameters.keys()
        return _with_details(context, api, live, live.stack_set, frozenset(named))
    except StackSetError as error:
        if error.code != SET_NOT_FOUND:
            raise
        return None


def _at_rest(context: Context, api: StackSetApi) -> Live:
    """Half a deployment would be written down as a list of exclusions."""
    reader = SnapshotReader(context, api, lambda operations: True)
    live = reader.read()
    if context.wait and not context.check_mode:
        live = wait_out(context, api, reader, live, lambda live: live.unfinished_writes)
    for _pause in islice(catching_up(context, "the instances of the last operation"), _MAX_REREADS):
        if not _may_lag(live, context.deadline.clock.now()):
            break
        live = reader.read()
    return live


def _may_lag(live: Live, now: float) -> bool:
    """A fresh create that shows on no instance either changed nothing, or is missing from the list so far."""
    ended = [(item.ended.timestamp(), item) for item in live.operations.values() if item.ended]
    if not ended:
        return False
    end, last = max(ended, key=lambda pair: pair[0])
    unseen = all(instance.last_operation_id != last.operation_id for instance in live.instances.values())
    return last.action == "CREATE" and last.total_count != 0 and now - end < UNSEEN_CREATE_SECONDS and unseen


def _with_details(
    context: Context, api: StackSetApi, live: Live, stack_set: StackSet, named: frozenset[str]
) -> FoundSet:
    context.progress.say(f"{stack_set.name}: {counted(len(live.instances), 'instance')}")
    hiding = Hiding(context, stack_set, named)
    live = replace(live, summary=_summary(api, stack_set), dependencies=_dependencies(context, api, stack_set))
    try:
        # Without a parameter there is nothing to override, which spares a call for each instance.
        overrides = _overrides(context, api, sorted(live.instances)) if stack_set.parameters else {}
    except StackSetError as error:
        if not error.denied:
            raise
        return FoundSet(stack_set, live, hiding, overrides_denied=True)
    hidden = {(name, value) for values in overrides.values() for name, value in values.items() if name in hiding.names}
    for name, value in hidden:
        hiding.learn({name: value})
    return FoundSet(stack_set, replace(live, overrides=overrides), hiding)


def _summary(api: StackSetApi, stack_set: StackSet) -> Summary:
    try:
        return with_constraints(api.summary(), stack_set.template)
    except StackSetError as error:
        if not (error.denied or error.code == "ValidationError"):
            raise
        return summary_if_readable(without_byte_order_mark(stack_set.template))


def _dependencies(context: Context, api: StackSetApi, stack_set: StackSet) -> dict[str, str | None]:
    """Return the ARN that each dependency's name stands for now."""
    arns: dict[str, str | None] = {}
    for arn in stack_set.auto_deployment.depends_on if stack_set.auto_deployment else ():
        name = parse_id(arn).name
        try:
            other = StackSetApi(context.aws, name, api.call_as).describe()
        except StackSetError as error:
            if not error.denied:
                raise
            other = None
        arns[name] = other.arn if other else None
    return arns


def _overrides(context: Context, api: StackSetApi, places: Sequence[Place]) -> dict[Place, Mapping[str, str]]:
    overrides: dict[Place, Mapping[str, str]] = {}
    for start in range(0, len(places), _OVERRIDES_A_LINE):
        if start:
            context.progress.say(f"{api.reference}: overrides of {start:,} of {len(places):,} instances read")
        described = context.aws.each(api.instance, places[start : start + _OVERRIDES_A_LINE])
        overrides.update({place: found[1] if found else {} for place, found in described.items()})
    return overrides


def _add_organization(context: Context, found: Found) -> None:
    organization, error = OrganizationReader(context.aws, SharedReads()).named()
    if error:
        action = context.aws.actions[-1]
        if error.denied and organization:
            found.warnings.append(f"{action} is denied, so OUs are given by id, and empty ones are missing.")
        elif error.denied:
            found.warnings.append(f"{action} is denied, so every account is listed by id.")
        elif error.code != "AWSOrganizationsNotInUseException":
            raise error
    found.organization = organization
    found.sets = [replace(item, live=_placed(item.live, organization, error)) for item in found.sets]


def _placed(live: Live, organization: Organization | None, error: StackSetError | None) -> Live:
    if organization is None:
        return replace(live, organization_problem=error.message if error else None)
    return live.within(organization).with_reopened(organization)
