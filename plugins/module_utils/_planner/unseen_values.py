"""Tells whether values that AWS does not show have changed, and how far back a task has to read the history for that.

AWS never shows NoEcho values, so a mark carries their fingerprint. It may show the characters of a text that lie
outside ASCII as question marks, so a mark carries a digest of such texts. Where none does, they are sent once.
"""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

from .._model.errors import StackSetError, listing
from .._model.live import Live, Operation, Place, StackSet
from .._model.operation_ids import (
    DEFINING,
    Blurred,
    Kind,
    Mark,
    may_have_redefined,
    may_have_set_secrets,
    newest,
    read_mark,
)
from .._model.parameters import Sourced, is_given
from .._model.plan import Call, Notes
from .._model.text import MASK, as_read_back, digest, trimmed
from .._model.wanted import Definition, Wanted
from .._template import template

# Without a key, anyone who may list the operations can test guesses, and shorter values would soon be found.
MIN_LENGTH = 16
# Each key takes 32 MB while it is worked out, and a task may plan 20 sets at once.
_ONE_AT_A_TIME = threading.Lock()


def has_fingerprint(wanted: Wanted, values: Mapping[str, str]) -> bool:
    long_enough = any(len(text) >= MIN_LENGTH for text in values.values())
    return bool(values and (wanted.fingerprint_key or (wanted.updates_no_echo and long_enough)))


def key_for(wanted: Wanted, stack_set_id: str | None, values: Mapping[str, str]) -> str | None:
    """Return the key of these values' fingerprint, or None where they get none."""
    if not has_fingerprint(wanted, values):
        return None
    if wanted.fingerprint_key or stack_set_id is None:
        return wanted.fingerprint_key
    with _ONE_AT_A_TIME:
        return _slow_key(stack_set_id, json.dumps(sorted(values.items())))


def vouches(mark: Mark | None, wanted: Wanted, live: Live, values: Mapping[str, str]) -> bool:
    if mark is None or mark.fingerprint is None or live.stack_set is None:
        return False
    key = key_for(wanted, live.stack_set.stack_set_id, values)
    return key is not None and mark.vouches_for(key, values)


def set_holds(wanted: Wanted, live: Live, values: Mapping[str, str]) -> bool:
    """Say whether a mark vouches that the set has these NoEcho values."""
    last = newest(live.operations.values(), may_have_set_secrets)
    # An update that was stopped in the queue may never have stored its values.
    return vouches(read_mark(last.operation_id) if last and last.status != "STOPPED" else None, wanted, live, values)


def instance_holds(place: Place, wanted: Wanted, live: Live, values: Mapping[str, str]) -> bool:
    return vouches(read_mark(live.override_operations.get(place)), wanted, live, values)


def note_unverified(option: str, names: Collection[str], wanted: Wanted, is_new: bool, notes: Notes) -> None:
    """Values without a fingerprint go into a new set or instance. After that, the task has to say when to send them."""
    notes.unverified.update(names)
    if wanted.force_update or not wanted.updates_no_echo:
        return
    problem = (
        f"{option}: AWS hides the value of {listing(sorted(names))}. With fewer than {MIN_LENGTH} characters it could "
        "be guessed from a digest, so"
    )
    cure = (
        f"Add one of these lines to {wanted.written_in}:\n"
        '  no_echo_fingerprint_key: "{{ a_long_random_secret }}"  # sends it whenever it has changed\n'
        "  update_no_echo: on_create  # sends it only along with another change\n"
        "  force_update: true  # sends it on every run"
    )
    if not is_new:
        raise StackSetError(f"{problem} the task cannot tell whether it has changed. {cure}")
    notes.warnings.append(f"{problem} it is sent now, and the next run will not know whether it has changed. {cure}")


@cache
def _slow_key(stack_set_id: str, values: str) -> str:
    try:
        return hashlib.scrypt(values.encode(), salt=stack_set_id.encode(), n=2**15, r=8, p=1, maxmem=2**26).hex()
    except (AttributeError, ValueError):
        raise StackSetError(
            "This Python has no scrypt, as in FIPS mode, so it cannot tell whether a NoEcho value has changed. "
            "Give a long random secret in no_echo_fingerprint_key."
        ) from None


_DIGITS = 8


def digests_for(call: Call, hidden: Collection[str]) -> Blurred:
    """A text with a real question mark counts too, since it looks like one that it may have replaced."""
    if call.kind not in (*DEFINING, Kind.CREATE, Kind.OVERRIDE):
        return Blurred()
    text = (call.template and call.template.text) or ""
    shown = {name: value for name, value in (call.parameters or {}).items() if name not in hidden}
    values = {key: value for key, value in _texts(shown, call.settings).items() if "?" in as_read_back(value)}
    return Blurred(
        template.digest(text)[:_DIGITS] if "?" in as_read_back(text.removeprefix("\ufeff")) else None,
        digest(sorted(values.items()), _DIGITS) if values else None,
    )


def may_get_blurred(call: Call) -> bool:
    text = (call.template and call.template.text) or ""
    shown = {name: value for name, value in (call.parameters or {}).items() if name not in call.no_echo_values}
    return not all(map(str.isascii, (text.removeprefix("\ufeff"), *_texts(shown, call.settings).values())))


def blurred_options(update: Call, live: Live, hidden: Collection[str]) -> list[str]:
    """Return the options that look as they did, and that no mark shows to be the same."""
    before, source, sent = live.stack_set or StackSet(""), update.template, digests_for(update, hidden)
    options = set()
    likeness = template.compare(source.text, before.template or "") if source and source.text else None
    if source and likeness is template.Likeness.SAME_IN_ASCII and _last(live, sent_template).template != sent.template:
        options.add(source.option)
    if _last(live, sent_values).values != sent.values:
        shown = {name: value for name, value in (update.parameters or {}).items() if name not in hidden}
        keys = blurred_names(_texts(shown, update.settings), _texts(before.parameters, before))
        options.update(key.partition(".")[0] for key in keys)
    return sorted(options)


def blurred_names(wanted: Mapping[str, str | None], stored: Mapping[str, str]) -> list[str]:
    """Return the names whose stored values are the wanted ones with question marks."""
    return [
        name
        for name, text in wanted.items()
        if text and not text.isascii() and trimmed(as_read_back(text), True) == trimmed(stored.get(name, ""), True)
    ]


def refuse_hidden(option: str, blurred: Collection[str], wanted: Wanted) -> None:
    """No digest may hold a value of `no_log_parameters`."""
    names = sorted(wanted.no_log_parameters.intersection(blurred))
    if names and wanted.updates_no_echo and not wanted.force_update:
        raise StackSetError(
            f"{option}: AWS shows the characters outside ASCII of the hidden {listing(names)} as '?', so the task "
            "cannot tell whether the value has changed. Give the parameter NoEcho: true in the template, or add "
            f"update_no_echo: on_create to {wanted.written_in}, which sends it only along with another change."
        )


def sent_template(operation: Operation) -> bool:
    """Say whether the operation may have sent a template that AWS shows with question marks."""
    mark = read_mark(operation.operation_id)
    return may_have_redefined(operation) and (mark is None or mark.blurred.template is not None)


def sent_values(operation: Operation) -> bool:
    mark = read_mark(operation.operation_id)
    return may_have_redefined(operation) and (mark is None or mark.blurred.values is not None)


def _last(live: Live, test: Callable[[Operation], bool]) -> Blurred:
    last = newest(live.operations.values(), test)
    mark = read_mark(last.operation_id) if last and last.status != "STOPPED" else None
    return mark.blurred if mark else Blurred()


def _texts(parameters: Mapping[str, str | None], settings: StackSet | None) -> dict[str, str]:
    texts = {f"parameters.{name}": text for name, text in parameters.items() if text}
    if settings:
        texts.update({f"tags.{key}": text for key, text in settings.tags.items()})
        texts["description"] = settings.description or ""
    return texts


def marks_needed(wanted: Wanted, live: Live) -> Iterator[Callable[[Operation], bool]]:
    """Yield a test for each kind of operation whose newest mark the plan needs."""
    definition, stack_set = wanted.definition or Definition(), live.stack_set
    if stack_set is None:
        return
    if wanted.definition and any(instance.detailed_status == "PENDING" for instance in live.instances.values()):
        # It tells whether a rollout in waves has halted.
        yield may_have_redefined
    if gives_unseen_overrides(wanted, live):
        # Each instance may have got its overrides from another operation.
        yield lambda _operation: False
    if _gives_secrets(definition.parameters, wanted, live):
        yield may_have_set_secrets
    if definition.template and _is_blurred(definition.template.text, stack_set.template):
        yield sent_template
    stored = (stack_set.parameters, stack_set.description, stack_set.tags)
    if _is_blurred(
        repr((_given_texts(definition.parameters), definition.settings, definition.default_tags)), repr(stored)
    ):
        yield sent_values


def gives_unseen_overrides(wanted: Wanted, live: Live) -> bool:
    given = (group.overrides for group in wanted.groups_and_rules)
    return any(_gives_secrets(values, wanted, live) or not repr(_given_texts(values)).isascii() for values in given)


def _gives_secrets(values: Mapping[str, object] | None, wanted: Wanted, live: Live) -> bool:
    no_echo = {name for name, declaration in live.declared.items() if declaration.no_echo}
    names = (name for name, value in (values or {}).items() if is_given(value))
    return bool(wanted.fingerprint_key or wanted.updates_no_echo) and not no_echo.isdisjoint(names)


def _given_texts(values: Mapping[str, object] | None) -> list[object]:
    return [value.text if isinstance(value, Sourced) else value for value in (values or {}).values()]


def _is_blurred(wanted: str | None, stored: str | None) -> bool:
    return not (wanted or "").removeprefix("\ufeff").isascii() and (stored or "").isascii()


def may_hide(value: str) -> bool:
    return value == MASK or "?" in value
