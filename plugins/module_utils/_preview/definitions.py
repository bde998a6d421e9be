"""The set's definition before a plan and after it, as the evaluator takes them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from .._model.live import Live
from .._model.operation_ids import DEFINING
from .._model.parameters import Sourced
from .._model.plan import Call, Plan
from .._model.secrets import hidden_for
from .._model.text import MASK, as_read_back, same_text
from .._model.wanted import Wanted
from .._planner.unseen_values import set_holds
from .._template.document import Document, read_document
from .._template.masking import hidden_in
from .._template.values import Symbol

# These are values of parameters, by name. A symbol is one that AWS hides, or that is not known yet.
Values = Mapping[str, "str | Symbol"]


@dataclass(frozen=True)
class Definitions:
    old: Document
    new: Document
    old_values: Values = field(repr=False)
    new_values: Values = field(repr=False)
    # These are the old template and the new one as text.
    texts: tuple[str, str] = field(repr=False)
    hidden: frozenset[str]
    # A stack that is behind may have hidden parameters that the set has dropped or renamed since.
    hidden_in_stacks: frozenset[str]
    # These texts stand in for outputs of other sets that are not known yet.
    placeholders: frozenset[str]
    # The plan stores a definition, which may be the old one again.
    stored_anew: bool
    retagged: bool

    @property
    def changes_secrets(self) -> bool:
        kept = self.hidden & self.old_values.keys() & self.new_values.keys()
        return any(self.old_values[name] != self.new_values[name] for name in kept)

    def from_template(self, text: str) -> tuple[Document, Document]:
        """Return a stack's own template, and the new one in the form in which the two compare."""
        for known, document in zip(reversed(self.texts), (self.new, self.old), strict=True):
            if same_text(known, text):
                return document, self.new
        if text.isascii() and "?" in text and not self.texts[1].isascii():
            return read_document(text), replace(read_document(self.texts[1], True), blurred=True)
        return read_document(text), self.new


def definitions_of(plan: Plan, wanted: Wanted, live: Live) -> Definitions:
    before, after = plan.before, plan.after or plan.before
    old_text, new_text = ((stack_set and stack_set.template) or "" for stack_set in (before, after))
    old = read_document(old_text)
    in_ascii = old_text.isascii() and "?" in old_text
    update = next((call for call in plan.calls if call.kind in DEFINING), None)
    placeholders = _placeholders(wanted)
    old_values = stored_values(before.parameters if before else {}, "parameter")
    new_values = old_values
    if update and after:
        if set_holds(wanted, live, update.no_echo_values):
            old_values = {**old_values, **update.no_echo_values}
        defaults = stored_values(after.parameters, "default")
        new_values = {**defaults, **sent_values(update, old_values, placeholders)}
    new = old if new_text == old_text else read_document(new_text, in_ascii)
    hidden = hidden_for(wanted, live).union(*(hidden_in(side, ()) for side in (before, after) if side))
    return Definitions(
        old=old,
        new=replace(new, blurred=True) if (in_ascii and not new_text.isascii()) or _blurs_values(plan, live) else new,
        old_values=old_values,
        new_values=new_values,
        texts=(old_text, new_text),
        hidden=hidden,
        hidden_in_stacks=hidden_in_stacks(live, hidden),
        placeholders=placeholders,
        stored_anew=update is not None,
        retagged=bool(update and before and after and before.tags != after.tags),
    )


def hidden_in_stacks(live: Live, hidden: frozenset[str]) -> frozenset[str]:
    values = {pair for stack in live.stacks.values() for pair in stack.parameters.items()}
    dropped = {name for name, _text in values} - live.stored_parameters.keys() if hidden else set()
    return hidden.union(dropped, (name for name, text in values if text == MASK))


def stored_values(read: Mapping[str, str], source: str) -> Values:
    return {name: Symbol(f"the hidden {source} {name}", MASK) if text == MASK else text for name, text in read.items()}


def sent_values(call: Call, stored: Values, placeholders: Collection[str]) -> Values:
    """Return the values that a call sends or keeps."""
    values: dict[str, str | Symbol] = {}
    for name, text in (call.parameters or {}).items():
        old = stored.get(name)
        if text is None or (isinstance(old, str) and same_text(text, old)):
            values[name] = Symbol(f"the kept {name}", MASK) if old is None else old
        else:
            values[name] = Symbol(text, text) if text in placeholders else text
    return values


def _blurs_values(plan: Plan, live: Live) -> bool:
    """Say whether a value is sent that AWS shows with question marks, so that a change of it may go unseen."""
    sent = (text for call in plan.calls for text in (call.parameters or {}).values())
    blurred = {as_read_back(text) for text in sent if text and not text.isascii()}
    stored = (plan.before.parameters if plan.before else {}, *live.overrides.values())
    return bool(blurred) and any(not blurred.isdisjoint(values.values()) for values in stored)


def _placeholders(wanted: Wanted) -> frozenset[str]:
    values = (value for _name, value in wanted.given_values)
    return frozenset(value.placeholder for value in values if isinstance(value, Sourced) and value.text is None)
