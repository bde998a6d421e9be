"""Finds the instance whose output a parameter takes, and reads that output."""

from __future__ import annotations

from dataclasses import dataclass

from ..._aws.organizations import OrganizationReader
from ..._aws.outputs import read_outputs
from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import StackSetError, counted, listing, near_matches
from ..._model.ids import ACCOUNT_ID
from ..._model.live import Place
from ..._model.wanted import Wanted
from ..._template.tree import parse
from .entry import OutputReference


@dataclass(frozen=True)
class Source:
    """A source is a set whose outputs others take, as it will be once its plan is carried out."""

    context: Context
    wanted: Wanted
    places: frozenset[Place]
    # The outputs in these places are not known until then.
    changing: frozenset[Place]
    template: str | None

    @classmethod
    def of(cls, context: Context, preview: DryRun) -> Source:
        plan, live = preview.plan, preview.live
        places = (live.instances.keys() - {*plan.to_delete, *plan.to_detach}) | plan.to_create.keys()
        changing = places if live.unfinished_writes else {*plan.to_create, *plan.to_update}
        template = plan.after.template if plan.after else None
        return cls(context, preview.wanted, frozenset(places), frozenset(changing), template)

    def place_of(self, reference: OutputReference) -> Place:
        self._check_declared(reference)
        account = reference.account
        if account and not ACCOUNT_ID.fullmatch(account):
            organization = OrganizationReader(self.context.aws, self.context.shared).read()
            account = organization.account_id(account, str(reference))
        found = sorted(
            place
            for place in self.places
            if account in (None, place.account) and reference.region in (None, place.region)
        )
        if len(found) != 1:
            raise StackSetError(
                f"{reference} fits {counted(len(found), 'instance')}. Give the account and region of exactly one: "
                f"{listing(found or sorted(self.places), 5) or 'the set has none, so add stack_instances to it'}."
            )
        return found[0]

    def check_reachable(self, reference: OutputReference, place: Place, role_name: str | None) -> None:
        """Check what can be told of an output before its stack exists."""
        if role_name is None and place.account != self.context.aws.caller_account():
            raise StackSetError(
                f"{reference} is in account {place.account}, not the caller's. Name a role there in outputs_role_name."
            )

    def read(self, reference: OutputReference, place: Place, role_name: str | None) -> str:
        described = self.context.api(self.wanted.stack_set, self.wanted.call_as).instance(place)
        if described is None or described[0].detailed_status in ("FAILED", "CANCELLED"):
            raise StackSetError(f"{reference} cannot be read: the instance in {place} is missing or has failed.")
        outputs = read_outputs(self.context.aws, [described[0]], role_name)[place]
        if outputs.error:
            raise StackSetError(f"{reference} cannot be read. {outputs.error}")
        if reference.output not in outputs.values:
            raise _no_such_output(reference, list(outputs.values))
        return outputs.values[reference.output]

    def _check_declared(self, reference: OutputReference) -> None:
        sections = parse(self.template).entries() if self.template else {}
        # A transform can add outputs.
        if sections and "Transform" not in sections:
            declared = list(sections["Outputs"].entries()) if "Outputs" in sections else []
            if reference.output not in declared and "Fn::Transform" not in declared:
                raise _no_such_output(reference, declared)


def _no_such_output(reference: OutputReference, known: list[str]) -> StackSetError:
    return StackSetError(f"{reference}: there is no such output. {near_matches(reference.output, known)}")
