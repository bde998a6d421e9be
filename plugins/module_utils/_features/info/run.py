"""Reads the options of `cfn_stack_set_info`, and describes stack sets, reading only what the task asks for."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ..._aws.organizations import OrganizationReader, SharedReads
from ..._aws.outputs import read_outputs
from ..._aws.stack_sets import SET_NOT_FOUND, StackSetApi, active_set_names
from ..._engine.context import Context
from ..._engine.hiding import Hiding, names_to_hide
from ..._model.errors import StackSetError, counted, listing
from ..._model.ids import ACCOUNT_ID, ParsedId
from ..._model.live import DETAILED_STATUSES, Instance, Place, StackSet
from ..._model.organization import Organization
from ..._options import values
from ..._options.prepare import empty_error
from ..._options.spec import LIST, Options, Spec
from ..._options.wanted import call_as_of
from ..._results.views import View, instance_counts, instance_view, operation_view, stack_set_view, timestamp
from ..._template.masking import without_defaults

_OF_INSTANCES = ("parameter_overrides", "outputs", "account_names")
_FILTERS = ("accounts", "regions", "detailed_status", "drift_status")

INFO: Spec = {
    "name": {"type": "str", "aliases": ["stack_set_name"]},
    "include": {
        "type": "list",
        "elements": "str",
        "choices": ["template", "stack_instances", "operations", "targets", *_OF_INSTANCES],
    },
    "accounts": LIST,
    "regions": LIST,
    "detailed_status": {"type": "list", "elements": "str", "choices": list(DETAILED_STATUSES)},
    "drift_status": {"type": "list", "elements": "str", "choices": ["DRIFTED", "IN_SYNC", "UNKNOWN", "NOT_CHECKED"]},
    "outputs_role_name": {"type": "str"},
    "max_operations": {"type": "int", "default": 100},
    "no_log_parameters": {"type": "list", "elements": "str"},
}


@dataclass(frozen=True)
class Query:
    # None for every active set.
    stack_set: ParsedId | None
    call_as: str
    include: frozenset[str]
    # An empty filter lets every instance through.
    accounts: tuple[str, ...] = ()
    regions: tuple[str, ...] = ()
    detailed_statuses: tuple[str, ...] = ()
    drift_statuses: tuple[str, ...] = ()
    outputs_role_name: str | None = None
    max_operations: int | None = None
    no_log_parameters: frozenset[str] = frozenset()
    # The report gives one list of names for sets that it reads one by one.
    checks_hidden_names: bool = True


def read_query(options: Options) -> Query:
    for name in _FILTERS:
        if options[name] == []:
            raise empty_error(name, [])
    limit = options["max_operations"]
    if limit < 1 and limit != -1:
        raise StackSetError(f"max_operations is {limit}. Give 1 or more, or -1 for all.")
    include = frozenset(options["include"] or ())
    if options["return_instances"] or include.intersection(_OF_INSTANCES) or any(options[name] for name in _FILTERS):
        include |= {"stack_instances"}
    parsed = None if options["name"] is None else values.stack_set_id(options["name"], "name")
    return Query(
        stack_set=parsed,
        call_as=call_as_of(options, parsed),
        include=include,
        accounts=values.account_references(options["accounts"], "accounts"),
        regions=values.regions(options["regions"], "regions"),
        detailed_statuses=tuple(options["detailed_status"] or ()),
        drift_statuses=tuple(options["drift_status"] or ()),
        outputs_role_name=values.role_name(options["outputs_role_name"], "outputs_role_name"),
        max_operations=None if limit == -1 else limit,
        no_log_parameters=frozenset(options["no_log_parameters"] or ()),
    )


def describe_sets(context: Context, query: Query) -> View:
    return {"changed": False, "stack_sets": _Survey(context, query).stack_sets()}


class _Survey:
    def __init__(self, context: Context, query: Query) -> None:
        self._context = context
        self._query = query

    def stack_sets(self) -> list[View]:
        views, hidden = [], self._query.no_log_parameters
        described = self._context.aws.each(StackSetApi.describe, self._apis())
        if self._query.checks_hidden_names:
            hidden = names_to_hide(self._context, hidden, filter(None, described.values()))
        for api, stack_set in described.items():
            try:
                if stack_set:
                    views.append(self._view(api, stack_set, hidden))
            except StackSetError as error:
                # A set that is deleted while it is being read is as missing as one deleted before.
                if error.code != SET_NOT_FOUND:
                    raise
        return sorted(views, key=lambda view: view["name"])

    def _apis(self) -> list[StackSetApi]:
        aws, query = self._context.aws, self._query
        if query.stack_set:
            return [self._context.api(query.stack_set, query.call_as)]
        return [StackSetApi(aws, name, query.call_as) for name in active_set_names(aws, query.call_as)]

    def _view(self, api: StackSetApi, stack_set: StackSet, hidden: frozenset[str]) -> View:
        include, hiding = self._query.include, Hiding(self._context, stack_set, hidden)
        view = {
            **stack_set_view(stack_set, hiding.names),
            "drift_status": stack_set.drift_status,
            "last_drift_check_timestamp": timestamp(stack_set.drift_checked),
        }
        # Instances come first: their overrides may hold secrets that the other parts quote.
        if "stack_instances" in include:
            instances = self._instances(api)
            view["instance_counts"] = instance_counts(instances)
            view["stack_instances"] = self._instance_views(api, stack_set.name, instances, hiding)
        if "operations" in include:
            limit = self._query.max_operations
            operations = api.operations(lambda found: limit is not None and len(found) >= limit)[:limit]
            view["operations"] = [
                {**operation_view(item), "status_reason": item.reason and hiding.secrets.scrub_reason(item.reason)}
                for item in operations
            ]
        if "targets" in include:
            view["targets"] = _targets(api, stack_set) if stack_set.service_managed else []
        if "template" in include:
            view["template"] = self._template(stack_set, hiding)
        return view

    def _instances(self, api: StackSetApi) -> list[Instance]:
        """AWS filters by one value of each kind, so several are sifted here."""
        query, accounts = self._query, self._accounts
        places = {"StackInstanceAccount": accounts, "StackInstanceRegion": query.regions}
        statuses = {"DETAILED_STATUS": query.detailed_statuses, "DRIFT_STATUS": query.drift_statuses}
        request: dict[str, object] = {name: min(given) for name, given in places.items() if len(given) == 1}
        filters = [{"Name": name, "Values": given[0]} for name, given in statuses.items() if len(given) == 1]
        listed = api.instances({**request, "Filters": filters} if filters else request)
        return [
            instance
            for place, instance in sorted(listed.items())
            if (not accounts or place.account in accounts)
            and (not query.regions or place.region in query.regions)
            and (not query.detailed_statuses or instance.detailed_status in query.detailed_statuses)
            and (not query.drift_statuses or (instance.drift_status or "NOT_CHECKED") in query.drift_statuses)
        ]

    def _instance_views(self, api: StackSetApi, name: str, instances: list[Instance], hiding: Hiding) -> list[View]:
        include = self._query.include
        extras: dict[Place, View] = {instance.place: {} for instance in instances}
        if "parameter_overrides" in include:
            for place, described in self._context.aws.each(api.instance, extras).items():
                overrides = described[1] if described else {}
                hiding.learn(overrides)
                extras[place]["parameter_overrides"] = hiding.masked(overrides)
        if "account_names" in include:
            for place, extra in extras.items():
                extra.update(_whereabouts(self._named_organization, place.account))
        if "outputs" in include:
            self._add_outputs(name, instances, extras, hiding)
        return [{**instance_view(item, name, api.call_as, hiding.secrets), **extras[item.place]} for item in instances]

    def _add_outputs(self, name: str, instances: list[Instance], extras: Mapping[Place, View], hiding: Hiding) -> None:
        found = read_outputs(
            self._context.aws, instances, self._query.outputs_role_name or self._context.member_role_name
        )
        for place, outputs in found.items():
            if outputs.error:
                extras[place]["outputs_error"] = outputs.error
            else:
                extras[place]["outputs"] = {key: hiding.secrets.scrub(text) for key, text in outputs.values.items()}
        unread = sorted(place for place, outputs in found.items() if outputs.error)
        if unread:
            self._context.warn(
                f"The outputs of {counted(len(unread), 'instance')} of {name} could not be read: {listing(unread, 5)}. "
                f"Each has its outputs_error; the first is: {found[unread[0]].error}"
            )

    def _template(self, stack_set: StackSet, hiding: Hiding) -> str | None:
        if stack_set.template is None:
            return None
        text = without_defaults(stack_set.template, hiding.names)
        if text is None:
            self._context.warn(
                f"The template of {stack_set.name} is withheld: it could not be parsed, so the defaults of "
                f"{listing(sorted(hiding.names))} could not be masked. Parsing needs PyYAML."
            )
        return text and hiding.secrets.scrub(text)

    @cached_property
    def _accounts(self) -> frozenset[str]:
        references = self._query.accounts
        if all(map(ACCOUNT_ID.fullmatch, references)):
            return frozenset(references)
        try:
            organization = self._organization_reader.read()
        except StackSetError as error:
            message = f"accounts holds names, and the organization could not be read. Give ids. {error.message}"
            raise error.reworded(message) from None
        return frozenset(organization.account_ids(references, "accounts"))

    @cached_property
    def _organization_reader(self) -> OrganizationReader:
        return OrganizationReader(self._context.aws, SharedReads())

    @cached_property
    def _named_organization(self) -> Organization | None:
        organization, error = self._organization_reader.named()
        if error and error.ends_task:
            raise error
        if error:
            missing = "organizational_unit_path is" if organization else "account_name and organizational_unit_path are"
            self._context.warn(f"The organization could not be read, so {missing} null. {error.message}")
        return organization


def _whereabouts(organization: Organization | None, account_id: str) -> View:
    account = organization.accounts.get(account_id) if organization else None
    return {
        "account_name": account.name if account else None,
        "organizational_unit_path": organization.paths.get(account.ancestors[-1]) if organization and account else None,
    }


def _targets(api: StackSetApi, stack_set: StackSet) -> list[View]:
    """AWS does not list every target's regions, so the instances tell the rest."""
    regions: dict[str, set[str]] = {ou: set() for ou in stack_set.ous}
    for ou, region in api.listed_targets():
        regions.setdefault(ou, set()).add(region)
    if not all(regions.values()):
        for place, instance in api.instances().items():
            regions.get(instance.ou or "", set()).add(place.region)
    return [{"organizational_unit_id": ou, "regions": sorted(regions[ou])} for ou in sorted(regions)]
