"""Reads the live state that a task needs, and no more."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from .._aws.documents import for_cloudformation
from .._aws.stack_sets import StackSetApi
from .._model.errors import StackSetError
from .._model.ids import parse_id
from .._model.limits import MAX_BODY_BYTES
from .._model.live import Instance, Live, Operation, Place
from .._model.operation_ids import (
    Kind,
    kind_of,
    may_have_redefined,
    may_have_set_overrides,
    newest_first,
    sent_role_template,
)
from .._model.parameters import is_given
from .._model.secrets import hidden_for
from .._model.summary import Summary
from .._model.text import MASK, size_of
from .._model.wanted import Definition, Template, Wanted
from .._planner.instance_state import InstanceState, state_of
from .._planner.kept_values import MAX_OVERRIDES_TO_CHECK, newly_constrained
from .._planner.overrides import managed_places
from .._planner.planner import make_plan
from .._planner.scopes import needs_names
from .._planner.settings import is_service_managed
from .._planner.unseen_values import gives_unseen_overrides, marks_needed, may_hide
from .._template import template
from .._template.masking import beware_of_unknown
from .context import Context
from .marked_overrides import MarkedOverrides
from .named_account_read import few_named_accounts, may_be_idle, with_accounts
from .placement import accounts_if_readable, with_organization
from .regions import with_member_regions, with_own_regions
from .snapshot import SnapshotReader


class Reader:
    def __init__(self, context: Context, api: StackSetApi, wanted: Wanted) -> None:
        self._context = context
        self._api = api
        self._wanted = wanted
        self._snapshots = SnapshotReader(context, api, self._has_enough_history)
        # The state as it was last read.
        self.live = Live(context.aws.region)
        self._wanted_summary: Summary | None = None
        # Overrides hold for as long as the instance's last operation stays the same.
        self._overrides: dict[tuple[Place, str], Mapping[str, str]] = {}
        self._results: dict[str, dict[Place, str]] = {}
        self._marked = MarkedOverrides(context, api, wanted)
        # What the task has started or waited for is read back from the instances themselves.
        self._watched: set[str] = set()
        self._few_accounts = few_named_accounts(wanted)
        # Whether the last read has ended the list of operations before AWS did.
        self._may_have_older = False

    def remember(self, operations: Iterable[Operation]) -> None:
        watched = list(operations)
        self._watched.update(operation.operation_id for operation in watched)
        self._snapshots.remember(watched)

    def read(self) -> Live:
        # Only a first read may keep to the named accounts, so a task that waits or writes always knows the whole set.
        accounts, self._few_accounts = self._few_accounts, []
        if accounts and (idle := self._if_idle(accounts)):
            self.live = idle
            return idle
        self._may_have_older = False
        live = self._with_marks(self._with_summary(self._snapshots.read()))
        live = with_own_regions(self._context, self._wanted, live)
        # The organization is read after the instances, so that an account which joins in between is not purged.
        if self._needs_organization(live):
            live = with_organization(self._context, self._wanted, live)
        live = with_member_regions(self._context, self._wanted, self._with_account_states(live))
        self.live = self._with_overrides_to_check(self._with_overrides(live))
        return self.live

    def _if_idle(self, accounts: list[str]) -> Live | None:
        """Return the state of these accounts alone, where that shows that the task has nothing to do."""
        try:
            live = self._snapshots.read_accounts(accounts)
            if live is None or not may_be_idle(self._wanted, live, accounts):
                return None
            live = with_accounts(self._context, self._wanted, self._with_summary(live), accounts)
            if live is None:
                return None
            if any(instance.status != "CURRENT" or instance.suspended for instance in live.instances.values()):
                return None
            live = self._with_overrides(live)
            plan = make_plan(self._wanted, live)
        except StackSetError as error:
            if error.ends_task:
                raise
            # The error may come of knowing so little. If not, the whole read meets it again.
            return None
        return None if plan.stages or plan.unmet else live

    def _with_summary(self, live: Live) -> Live:
        live = replace(live, summary=self._summary(live), dependencies=self._dependencies())
        self._learn_secrets(live)
        return live

    def _has_enough_history(self, operations: list[Operation]) -> bool:
        wanted, definition = self._wanted, self._wanted.definition
        if (wanted.update_targets or wanted.wave) and not any(map(may_have_redefined, operations)):
            return False
        if definition and definition.role_template and not any(map(sent_role_template, operations)):
            return False
        self._may_have_older = True
        return True

    def _with_marks(self, live: Live) -> Live:
        """Only the template and the set tell whether the task gives values that AWS does not show."""
        tests = list(marks_needed(self._wanted, live))

        def enough(operations: Iterable[Operation]) -> bool:
            return all(any(map(test, operations)) for test in tests)

        if not self._may_have_older or enough(live.operations.values()):
            return live
        listed = {operation.operation_id: operation for operation in self._api.operations(enough)}
        oldest = min(item.created for item in live.operations.values() if item.created)
        # One that has begun since the read would not fit the instances.
        older = {key: item for key, item in listed.items() if item.created and item.created <= oldest}
        return replace(live, operations={**older, **live.operations})

    def _summary(self, live: Live) -> Summary | None:
        definition = self._wanted.definition
        source = definition.template if definition else None
        if source is None:
            needed = definition or (self._wanted.gives_overrides and not self._wanted.groups_absent)
            if not (needed and live.stack_set):
                return None
            return template.with_constraints(self._api.summary(), live.stack_set.template)
        if self._wanted_summary is None:
            self._wanted_summary = template.with_constraints(self._summary_of(source), source.text)
        return self._wanted_summary

    def _summary_of(self, source: Template) -> Summary:
        if source.text and size_of(source.text) > MAX_BODY_BYTES:
            return template.summarize(source.text)
        try:
            if source.text:
                return self._api.summary({"TemplateBody": source.text})
            return self._api.summary({"TemplateURL": for_cloudformation(self._context.aws, source.url or "")})
        except StackSetError as error:
            if error.code != "ValidationError":
                raise
            at_fault = f"{source.option} {source.url.partition('?')[0]!r}" if source.url else source.option
            raise error.reworded(f"AWS refuses {at_fault}. {error.message}") from None

    def _dependencies(self) -> dict[str, str | None]:
        definition = self._wanted.definition
        auto = definition.settings.get("auto_deployment") if definition else None
        references = auto.depends_on if auto else None
        found = {}
        for reference in references or ():
            stack_set = self._context.api(parse_id(reference), self._wanted.call_as).describe()
            found[reference] = stack_set.arn if stack_set else None
        return found

    def _learn_secrets(self, live: Live) -> None:
        wanted, hidden = self._wanted, hidden_for(self._wanted, live)
        declared = live.declared
        stored = live.stored_parameters
        self._context.secrets.add(
            [
                *(value for name, value in wanted.given_values if name in hidden or name not in declared),
                *(value for name, value in stored.items() if name in hidden),
                *(declaration.default for name, declaration in declared.items() if name in hidden),
            ]
        )
        definition = wanted.definition or Definition()
        given = {name for name, value in (definition.parameters or {}).items() if is_given(value)}
        present = live.stack_set.template if live.stack_set else None
        text = definition.template.text if definition.template else present
        beware_of_unknown(self._context.secrets, text, {name for name in stored.keys() - given if stored[name] == MASK})

    def _needs_organization(self, live: Live) -> bool:
        wanted = self._wanted
        if any(map(needs_names, wanted.all_targets)):
            return True
        if wanted.groups_absent and live.stack_set is None:
            return False
        if any(targets.ous for targets in wanted.all_targets):
            return True
        reaches_instances = bool(wanted.groups or (wanted.set_absent and live.instances))
        return reaches_instances and is_service_managed(wanted, live.stack_set)

    def _with_account_states(self, live: Live) -> Live:
        skipped, organization = live.skipped_accounts, live.organization
        may_detach = bool(self._wanted.detach_unreachable and self._wanted.may_remove and live.instances)
        # A suspended account does not tell its regions.
        asks_members = bool(live.enabled and live.enabled.administrator.opted_in)
        if (skipped or may_detach or asks_members) and not (organization or live.organization_problem):
            question = "whether a suspended account is active again" if skipped else "which accounts are suspended"
            organization = accounts_if_readable(self._context, f"tell {question}")
        if organization is None:
            return live
        if may_detach and not all(account.state_known for account in organization.accounts.values()):
            self._context.warn(
                "detach_unreachable: this botocore does not show which accounts are suspended, so their instances are "
                "planned and counted as deletions until AWS has passed them over. Run: pip install --upgrade boto3"
            )
        closed = organization.inactive if may_detach or asks_members else frozenset()
        return replace(live.with_reopened(organization), closed=closed)

    def _with_overrides(self, live: Live) -> Live:
        wanted = self._wanted
        places = live.instances.keys() & managed_places(wanted, live)
        skipped = (InstanceState.UNREACHABLE, *([InstanceState.CREATION_FAILED] if wanted.groups else ()))
        chosen = sorted(place for place in places if state_of(live.instances[place], live) not in skipped)
        unread = [place for place in chosen if (place, live.instances[place].last_operation_id) not in self._overrides]
        vouched = self._marked.at(unread, live, self._watched)
        overrides = {**vouched, **self.overrides_at((place for place in chosen if place not in vouched), live)}
        unseen = {place for place, values in overrides.items() if any(map(may_hide, values.values()))}
        operations = self._override_operations(live, unseen) if gives_unseen_overrides(wanted, live) else {}
        return replace(live, overrides=overrides, override_operations=operations)

    def _with_overrides_to_check(self, live: Live) -> Live:
        """Overrides that the task does not manage matter too, where its template constrains them anew."""
        unread = sorted(live.instances.keys() - live.overrides.keys())
        if not 0 < len(unread) <= MAX_OVERRIDES_TO_CHECK or not newly_constrained(self._wanted, live):
            return live
        try:
            found = self.overrides_at(unread, live)
        except StackSetError as error:
            if not error.denied:
                raise
            self._context.warn("cloudformation:DescribeStackInstance is denied, so stored overrides are not checked.")
            return live
        return replace(live, overrides={**found, **live.overrides})

    def overrides_at(self, places: Iterable[Place], live: Live) -> dict[Place, Mapping[str, str]]:
        overrides = self._context.aws.each(lambda place: self._overrides_of(live.instances[place]), places)
        hidden = hidden_for(self._wanted, live)
        self._context.secrets.add(
            {value for values in overrides.values() for name, value in values.items() if name in hidden}
        )
        return overrides

    def _overrides_of(self, instance: Instance) -> Mapping[str, str]:
        known = self._overrides.get((instance.place, instance.last_operation_id or ""))
        if known is not None:
            return known
        described, overrides = self._api.instance(instance.place) or (None, {})
        if described and described.last_operation_id and described.detailed_status not in ("PENDING", "RUNNING"):
            self._overrides[instance.place, described.last_operation_id] = overrides
        return overrides

    def _override_operations(self, live: Live, places: set[Place]) -> dict[Place, str]:
        """Find for each place the newest operation that may have set its overrides, if that one succeeded there."""
        found = {}
        open_places = set()
        for place in places:
            instance = live.instances[place]
            own = kind_of(instance.last_operation_id) in (Kind.CREATE, Kind.OVERRIDE)
            if own and instance.last_operation_id and instance.detailed_status == "SUCCEEDED":
                found[place] = instance.last_operation_id
            else:
                open_places.add(place)
        for operation in newest_first(filter(may_have_set_overrides, live.operations.values())):
            if not open_places:
                break
            statuses = self._statuses(operation)
            found.update({place: operation.operation_id for place in open_places if statuses.get(place) == "SUCCEEDED"})
            open_places -= statuses.keys()
        return found

    def _statuses(self, operation: Operation) -> dict[Place, str]:
        statuses = self._results.get(operation.operation_id)
        if statuses is None:
            statuses = {result.place: result.status for result in self._api.results(operation.operation_id)}
            if statuses and {"PENDING", "RUNNING"}.isdisjoint(statuses.values()):
                self._results[operation.operation_id] = statuses
        return statuses
