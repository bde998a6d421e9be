"""The plan for people: resources, settings, the template line by line, and which accounts are touched and why."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Iterator, Mapping

from .._model.errors import counted, listing
from .._model.live import Live, OuTarget, Place, StackSet
from .._model.organization import Organization
from .._model.plan import Plan
from .._model.secrets import Secrets, hidden_names
from .._model.text import MASK, as_read_back, without_controls
from .._template.masking import defaults_of, without_defaults
from .._template.template import summary_if_readable
from .._template.tree import normalized
from .resources import resource_lines
from .views import stack_set_view

# The whole plan is in the result; the diff stays short enough to read.
_MAX_TEMPLATE_LINES = 400
_MAX_LINE_LENGTH = 300
_MAX_BLOCKS = 12
_MAX_ACCOUNT_LINES = 25
_NOT_SETTINGS = ("name", "stack_set_id", "arn", "status", "organizational_unit_ids", "regions")


def plan_diff(name: str, plan: Plan, live: Live, hidden: frozenset[str], secrets: Secrets) -> list[dict[str, str]]:
    resources = _text(resource_lines(name, plan.preview))
    parts = [{"prepared": resources}] if resources else []
    if plan.action != "none":
        before, after = _settings(plan.before, hidden), _settings(plan.after, hidden)
        after = _as_shown_by_aws(before, after) + [f"# {note}" for note in unseen_changes(plan, hidden)]
        header = f"stack set {name}"
        if before != after:
            parts.append(
                {"before_header": header, "after_header": header, "before": _text(before), "after": _text(after)}
            )
    sections = (_template_lines(name, plan, hidden, secrets), _instance_lines(name, plan, live.organization))
    return parts + [{"prepared": text} for text in map(_text, sections) if text]


def waves_diff(name: str, plan: Plan, organization: Organization | None) -> dict[str, str]:
    names, lines = organization.names if organization else {}, [f"waves of {name}"]
    for number, places in enumerate(plan.waves, 1):
        accounts = sorted({without_controls(names.get(place.account) or place.account) for place in places})
        lines.append(f"  {number}: {counted(len(places), 'instance')}{f', in {listing(accounts)}' * bool(places)}")
    return {"prepared": _text(lines)}


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def shown_settings(stack_set: StackSet | None, hidden: Collection[str]) -> dict[str, object]:
    """Return the settings that are set, without those that AWS fills in for a service-managed set."""
    if stack_set is None:
        return {}
    left_out = set(_NOT_SETTINGS)
    if stack_set.service_managed:
        left_out.add("administration_role_arn")
    if stack_set.service_managed and not stack_set.has_custom_role:
        left_out.add("execution_role_name")
    view = stack_set_view(stack_set, hidden)
    return {key: value for key, value in view.items() if key not in left_out and value not in (None, [], {})}


def _settings(stack_set: StackSet | None, hidden: frozenset[str]) -> list[str]:
    lines = []
    for key, value in shown_settings(stack_set, hidden).items():
        if isinstance(value, Mapping):
            lines += [f"{key}:", *(f"  {name}: {shown(value[name])}" for name in sorted(value) if value[name] != [])]
        else:
            lines.append(f"{key}: {shown(value)}")
    return lines


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ", ".join(value)
    text = str(value)
    return text if text and text.isprintable() and text == text.strip() else repr(text)


def unseen_changes(plan: Plan, hidden: frozenset[str]) -> Iterator[str]:
    """Yield the changes that leave no trace in the settings as they are shown."""
    if plan.action != "update" or plan.before is None or plan.after is None:
        return
    old, new = plan.before.parameters, plan.after.parameters
    for name in sorted(hidden & old.keys() & new.keys()):
        if old[name] != new[name] and MASK not in (old[name], new[name]):
            yield f"the hidden parameter {name} gets a new value"
    sent = sorted({name for call in plan.calls if call.settings for name in call.no_echo_values})
    if sent:
        yield f"NoEcho values are sent for {listing(sent)}"
    blurred = sorted({option for call in plan.calls for option in call.blurred})
    if blurred:
        yield f"{listing(blurred)} may differ in characters outside ASCII, which AWS shows as question marks"
    for option in plan.changes:
        if option in ("force_update", "output_bucket") or option.startswith("execution_role_template"):
            yield f"{option} causes an update"


def template_diff(plan: Plan, hidden: frozenset[str], secrets: Secrets) -> list[str] | None:
    """Return the hunks of the template's diff, or None where the template stays.

    There are none where the change cannot be shown, or the defaults of hidden parameters cannot be located.
    """
    if not any(option in plan.changes for option in ("template", "template_body", "template_url")):
        return None
    texts = [stack_set.template if stack_set else None for stack_set in (plan.before, plan.after)]
    # What either template hides is hidden in both.
    hidden = hidden.union(*(hidden_names((), summary_if_readable(text), None) for text in texts))
    secrets.add(default for text in texts for default in defaults_of(text, hidden))
    masked = [without_defaults(normalized(text), hidden) if text else "" for text in texts]
    if None in masked:
        return []
    old, new = (secrets.scrub(text or "").splitlines() for text in masked)
    return list(map(without_controls, difflib.unified_diff(old, _as_shown_by_aws(old, new), lineterm="")))[2:]


def _template_lines(name: str, plan: Plan, hidden: frozenset[str], secrets: Secrets) -> list[str]:
    hunks, header = template_diff(plan, hidden, secrets), f"template of {name}"
    if not hunks:
        unseen = f"{header}: changed where this diff cannot show it, or withheld to keep a hidden default out of it"
        return [] if hunks is None else [unseen, ""]
    lines = [f"--- before: {header}", f"+++ after: {header}", *hunks]
    listed = [
        line if len(line) <= _MAX_LINE_LENGTH else f"{line[:_MAX_LINE_LENGTH]} ..."
        for line in lines[:_MAX_TEMPLATE_LINES]
    ]
    if len(lines) > _MAX_TEMPLATE_LINES:
        listed.append(f"... and {counted(len(lines) - _MAX_TEMPLATE_LINES, 'more line')}")
    return [*listed, ""]


def _as_shown_by_aws(old: list[str], new: list[str]) -> list[str]:
    """A line has not changed where it differs only in characters that AWS gives back as question marks."""
    known = set(old)
    return [as_read_back(line) if as_read_back(line) in known else line for line in new]


def _instance_lines(name: str, plan: Plan, organization: Organization | None) -> list[str]:
    kinds = (
        ("-", "delete", plan.to_delete),
        ("-", "detach", plan.to_detach),
        ("+", "create", plan.to_create),
        ("~", "update", plan.to_update),
    )
    lines = [line for sign, verb, places in kinds for line in _blocks(sign, verb, places, organization)]
    lines += _target_lines("-", "drop", plan.targets_removed, organization)
    lines += _target_lines("+", "new", plan.targets_added, organization)
    if plan.finishes_rollout:
        left_out = counted(plan.finishes_rollout, "instance")
        lines.insert(0, f"! This finishes a halted rollout, which had left out {left_out}.")
    if not plan.complete:
        lines.append("! The organization could not be read: more accounts than these may be touched.")
    totals = ", ".join(f"{len(places):,} to {verb}" for _sign, verb, places in kinds if places) or "none is touched"
    return [f"instances of {name}: {totals}", *lines]


def _blocks(sign: str, verb: str, places: Mapping[Place, str], organization: Organization | None) -> Iterator[str]:
    """Yield one block for the accounts that share a reason and a set of regions."""
    regions_of: dict[tuple[str, str], list[str]] = {}
    for place, reason in places.items():
        regions_of.setdefault((reason, place.account), []).append(place.region)
    blocks: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for (reason, account), regions in regions_of.items():
        blocks.setdefault((reason, tuple(sorted(regions))), []).append(account)
    ranked = sorted(blocks.items(), key=lambda block: (-len(block[1]) * len(block[0][1]), block[0]))
    for (reason, shared), accounts in ranked[:_MAX_BLOCKS]:
        kept = "; the stack stays" if verb == "detach" else ""
        yield f"{sign} {verb} in {', '.join(shared)} ({reason[:_MAX_LINE_LENGTH]}{kept})"
        for account in sorted(accounts)[:_MAX_ACCOUNT_LINES]:
            known = organization.accounts.get(account) if organization else None
            yield f"{sign}     {account}  {shown(known.name) if known and known.name else ''}".rstrip()
        if len(accounts) > _MAX_ACCOUNT_LINES:
            more = counted(len(accounts) - _MAX_ACCOUNT_LINES, "more account")
            yield f"{sign}     ... and {more}, all in plan.to_{verb}"
    rest = sum(len(accounts) * len(shared) for (_reason, shared), accounts in ranked[_MAX_BLOCKS:])
    if rest:
        yield f"{sign} ... and {counted(rest, 'more instance')}, all in plan.to_{verb}"


def _target_lines(
    sign: str, verb: str, targets: Iterable[OuTarget], organization: Organization | None
) -> Iterator[str]:
    regions_of: dict[str, list[str]] = {}
    for ou, region in sorted(targets):
        regions_of.setdefault(ou, []).append(region)
    ous_in: dict[str, list[str]] = {}
    for ou, regions in regions_of.items():
        path = organization.paths.get(ou) if organization else None
        ous_in.setdefault(", ".join(regions), []).append(f"{ou} ({shown(path)})" if path else ou)
    for where, ous in list(ous_in.items())[:_MAX_BLOCKS]:
        yield f"{sign} {verb} OU target {listing(ous)} in {where}"
