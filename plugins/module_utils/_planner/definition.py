"""Plans the stack set itself: template, parameters and settings."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .._model.errors import StackSetError, listing
from .._model.limits import MAX_BODY_BYTES
from .._model.live import Live, StackSet
from .._model.operation_ids import Baseline, Kind, newest, read_mark, sent_role_template
from .._model.parameters import Value, indirect_names, no_echo_texts, nothing_to_keep, render_all, undeclared
from .._model.plan import Call, Done, Notes, Unmet
from .._model.secrets import hidden_for, marked_hidden
from .._model.summary import Summary
from .._model.text import MASK, same_text, size_of
from .._model.wanted import Definition, ParametersFile, Template, Wanted
from .._template import template
from .._template.template import Likeness
from .baseline import digests_of, facts_of, next_baseline
from .kept_values import check_parameters
from .settings import changed_settings, merged_settings, placeholder_set
from .unseen_values import (
    blurred_names,
    blurred_options,
    has_fingerprint,
    may_get_blurred,
    note_unverified,
    refuse_hidden,
    set_holds,
)

# Changes that get a call of their own, and reach no instance.
SETTINGS_ONLY = ("managed_execution", "auto_deployment", "permission_model")


@dataclass(frozen=True)
class DefinitionPlan:
    after: StackSet | None
    changes: tuple[str, ...] = ()
    # The parameters that the task gave, and the names whose value changes.
    given: Mapping[str, Value] = field(default_factory=dict)
    changed_parameters: frozenset[str] = frozenset()
    before_removals: tuple[Call, ...] = ()
    after_removals: tuple[Call, ...] = ()
    # The update that reaches instances.
    rollout: Call | None = None


def plan_definition(wanted: Wanted, definition: Definition, live: Live, done: Done, notes: Notes) -> DefinitionPlan:
    before, summary = live.stack_set, live.summary or Summary()
    if before is None and definition.template is None:
        name = wanted.stack_set.name
        notes.lacks(
            Unmet.STACK_SET,
            f"name: there is no stack set {name!r}. To create it, give template, template_body or template_url.",
        )
        unknown = placeholder_set(wanted, None)
        return DefinitionPlan(unknown, before_removals=(Call(Kind.CREATE_SET, settings=unknown),))

    after = merged_settings(wanted, definition, live, notes)
    hidden = hidden_for(wanted, live)
    given = _given(definition, summary, hidden, notes)
    stored = before.parameters if before else {}
    sent, effective = _parameters(definition, given, summary, stored, marked_hidden(wanted, live), notes)
    changed_parameters = frozenset(
        name for name, value in effective.items() if name not in stored or not value.matches(stored[name])
    )
    after = replace(
        after,
        template=definition.template.text if definition.template else after.template,
        parameters={name: _as_read_back(value, stored.get(name)) for name, value in effective.items()},
    )
    update = _update_call(definition, after, sent, effective, stored)
    fingerprinted = has_fingerprint(wanted, update.no_echo_values)
    if update.no_echo_values and not fingerprinted:
        note_unverified("parameters", update.no_echo_values, wanted, before is None or done.definition, notes)
    if before is None:
        _check_capabilities(definition, after, summary, notes)
        _check_size(definition.template)
        check_parameters(sent, effective, live, hidden, notes)
        return _creation(definition, after, given, update, fingerprinted)

    changes = changed_settings(definition, before, after)
    if definition.template and _differs(definition.template, before):
        changes.append(definition.template.option)
    secrets_differ = fingerprinted and not set_holds(wanted, live, update.no_echo_values)
    if secrets_differ or changed_parameters:
        changes.append("parameters")
    if definition.role_template and _role_differs(update, live):
        changes.append(definition.role_template.option)
    if wanted.force_update and not done.definition:
        changes.append("force_update")
    if not done.definition:
        refuse_hidden("parameters", blurred_names(update.parameters or {}, stored), wanted)
    blurred = blurred_options(update, live, marked_hidden(wanted, live))
    update = replace(update, blurred=tuple(option for option in blurred if option not in changes))
    changes += update.blurred
    if definition.output_bucket and not (definition.role_template or before.output_bucket_path):
        notes.warnings.append("output_bucket has no effect without execution_role_template: AWS keeps only that in it.")
    if wanted.owns_rollout:
        notes.indirect.update(indirect_names(after.parameters, summary))
    if not changes:
        return DefinitionPlan(before, given=given)

    rolls_out = any(option not in SETTINGS_ONLY for option in changes)
    if rolls_out:
        _check_capabilities(definition, after, summary, notes)
        update = replace(update, template=_template_to_send(wanted, definition.template, changes))
        check_parameters(sent, effective, live, hidden, notes)
        _warn_of_new_defaults(given, sent, before, summary, notes)
    if rolls_out and (wanted.update_targets or wanted.wave):
        unsure = update.no_echo_values.keys() if secrets_differ or not fingerprinted else set()
        replaced = stored.keys() & {*unsure, *changed_parameters & hidden}
        update = replace(update, baseline=_baseline(wanted, live, before, after, bool(replaced)))
    update = replace(update, settings_only=not wanted.owns_rollout)
    executing, deploying = _settings_step_by_step(before, after, "permission_model" in changes)
    before_removals, after_removals = _calls_for_settings(executing, deploying, changes)
    return DefinitionPlan(
        after if rolls_out else deploying,
        tuple(sorted(changes)),
        given,
        changed_parameters,
        before_removals=before_removals,
        after_removals=after_removals,
        rollout=update if rolls_out else None,
    )


def _settings_step_by_step(before: StackSet, after: StackSet, new_model: bool) -> tuple[StackSet, StackSet]:
    """Return the set once it has its new managed execution, and once it also has its new auto-deployment and model."""
    executing = replace(before, managed_execution=after.managed_execution)
    deploying = replace(executing, auto_deployment=after.auto_deployment, permission_model=after.permission_model)
    if new_model:
        deploying = replace(
            deploying,
            administration_role_arn=after.administration_role_arn,
            execution_role_name=after.execution_role_name,
        )
    return executing, deploying


def _calls_for_settings(
    executing: StackSet, deploying: StackSet, changes: list[str]
) -> tuple[tuple[Call, ...], tuple[Call, ...]]:
    """Each needs a call of its own: AWS refuses ManagedExecution beside a template, and AutoDeployment with targets."""
    new_model = "permission_model" in changes
    before_removals: tuple[Call, ...] = ()
    after_removals: tuple[Call, ...] = ()
    if "managed_execution" in changes:
        before_removals = (Call(Kind.MANAGED_EXECUTION, settings=executing),)
    if new_model or "auto_deployment" in changes:
        after_removals = (Call(Kind.AUTO_DEPLOYMENT, settings=deploying, changes_permission_model=new_model),)
    return before_removals, after_removals


def _baseline(wanted: Wanted, live: Live, before: StackSet, after: StackSet, secrets_differ: bool) -> Baseline:
    wave, hidden = wanted.wave, marked_hidden(wanted, live)
    if wave and wave.going_back:
        parts = digests_of(facts_of(after, hidden))
        # The instances that a rollback leaves out still lack the hidden values that it keeps.
        return Baseline(parts, uncertain=wave.parts is not None, going_back=True)
    return next_baseline(live, before, hidden, secrets_differ, in_waves=wave is not None)


def _needs_bucket(source: Template) -> bool:
    return not (source.url or source.bucket) and size_of(source.text or "") > MAX_BODY_BYTES


def _check_size(source: Template | None) -> None:
    if source and _needs_bucket(source):
        raise StackSetError(
            f"{source.option} has {size_of(source.text or ''):,} bytes, and AWS takes {MAX_BODY_BYTES:,} directly. "
            "Name an S3 bucket in template_bucket, and it is uploaded there; or use template_url."
        )


def _template_to_send(wanted: Wanted, source: Template | None, changes: list[str]) -> Template | None:
    """A template that AWS has already needs no bucket. Only characters outside ASCII can differ unseen."""
    if source is None or not _needs_bucket(source):
        return source
    if source.option in changes or (wanted.force_update and not (source.text or "").isascii()):
        _check_size(source)
    return None


def _as_read_back(value: Value, stored: str | None) -> str:
    """Return what AWS will show for a parameter once it has this value."""
    if value.no_echo:
        return MASK
    if stored is not None and value.matches(stored):
        return stored
    return value.text or ""


def _given(definition: Definition, summary: Summary, hidden: frozenset[str], notes: Notes) -> dict[str, Value]:
    """Check the task's parameters against the template, each under the name of the option that gave it."""
    file = definition.parameters_file or ParametersFile("parameters_file", {})
    own = {name: value for name, value in (definition.parameters or {}).items() if name not in file.values}
    given = {}
    for option, written in ((file.option, file.values), ("parameters", own)):
        values = render_all(written, summary.parameters, hidden, option)
        if unknown := undeclared(values, summary.parameters, option):
            raise StackSetError(" ".join(unknown))
        given.update(values)
    if file.has_stack_policy:
        notes.warnings.append(f"{file.option} has a StackPolicy, which is passed over: a stack set can have none.")
    if file.template_path and definition.template is None:
        notes.warnings.append(
            f"{file.option} names a template, which is not read from there. To deploy it, add "
            f"template: {file.template_path!r}."
        )
    return given


def _parameters(
    definition: Definition,
    given: Mapping[str, Value],
    summary: Summary,
    stored: Mapping[str, str],
    hidden: frozenset[str],
    notes: Notes,
) -> tuple[dict[str, Value], dict[str, Value]]:
    """Return the values to send, and those that the set will hold, which include the defaults."""
    purging = definition.parameters is not None and definition.purge_parameters
    sent, defaulted, missing = {}, {}, []
    for name, declaration in summary.parameters.items():
        value = given.get(name)
        if value and value.is_stars and name not in stored:
            value = Value(MASK)
        if name in stored and value and value.accidental_blank:
            notes.warnings.append(
                f'parameters.{name} is blank and NoEcho, so it keeps its value. To blank it, write {{value: ""}}.'
            )
        resets = purging and value is None and not declaration.no_echo and declaration.default is not None
        if value and value.text is not None:
            sent[name] = value
        elif name in stored and not (resets and stored[name] != MASK):
            sent[name] = Value(no_echo=declaration.no_echo)
        elif value and name in hidden and not (value.accidental_blank and declaration.default == ""):
            raise nothing_to_keep(f"parameters.{name}", value, "the set has none")
        elif declaration.default is not None:
            if value and not value.accidental_blank:
                notes.warnings.append(
                    f"parameters.{name} is to keep its value, but the set has none, so it gets the template's default."
                )
            defaulted[name] = Value(declaration.default, no_echo=declaration.no_echo, is_list=declaration.is_list)
        else:
            missing.append(name)
    if missing:
        raise StackSetError(
            f"parameters: {listing(missing, 50)} must have a value, as the template gives no default. "
            "Add it to parameters: AWS needs it on the set even where every instance overrides it."
        )
    return sent, {**sent, **defaulted}


def _warn_of_new_defaults(
    given: Mapping[str, Value], sent: Mapping[str, Value], before: StackSet, summary: Summary, notes: Notes
) -> None:
    """AWS does not tell a default from a value that someone chose, so a value that is kept stays at the old default."""
    old = template.summary_if_readable(before.template).parameters
    for name in sorted(sent.keys() & old.keys() - given.keys()):
        new, stored = summary.parameters[name], before.parameters[name]
        if new.default is None or same_text(new.default, old[name].default):
            continue
        at_old, at_new = (
            Value(item.default, no_echo=item.no_echo, is_list=item.is_list).matches(stored) for item in (old[name], new)
        )
        if old[name].default is not None and at_old and (stored == MASK or not at_new):
            notes.warnings.append(
                f"The template has a new Default for {name}, but the set keeps its old value, since the task does "
                f"not give one. To change it, give {name} in parameters."
            )


def gives_settings_of_instances(definition: Definition) -> bool:
    """Say whether the task gives an option, other than template and parameters, whose change reaches instances."""
    roles = definition.role_template or definition.use_admin_execution_role or definition.output_bucket
    return bool(definition.settings.keys() - set(SETTINGS_ONLY) or definition.default_tags or roles)


def _update_call(
    definition: Definition,
    after: StackSet,
    sent: Mapping[str, Value],
    effective: Mapping[str, Value],
    stored: Mapping[str, str],
) -> Call:
    secrets = no_echo_texts(sent)
    keeps_secrets = all(name in sent and sent[name].text is None for name, value in stored.items() if value == MASK)
    role = definition.role_template
    return Call(
        Kind.UPDATE if keeps_secrets and not secrets else Kind.SECRETS,
        settings=after,
        template=definition.template,
        # AWS has been seen to take an empty default for a missing value.
        parameters={name: value.text for name, value in effective.items() if name in sent or value.text == ""},
        no_echo_values=secrets,
        role_template=role,
        role_digest=template.digest(role.text)[:16] if role and role.text else None,
        use_admin_execution_role=definition.use_admin_execution_role,
        output_bucket=definition.output_bucket,
    )


def _creation(
    definition: Definition, after: StackSet, given: Mapping[str, Value], update: Call, fingerprinted: bool
) -> DefinitionPlan:
    changes = changed_settings(definition, StackSet(after.name, permission_model=after.permission_model), after)
    changes += [source.option for source in (definition.template, definition.role_template) if source]
    if given:
        changes.append("parameters")
    if "permission_model" in definition.settings:
        changes.append("permission_model")
    # Creating a set is no operation, so one update of the empty set leaves the first mark.
    calls = [replace(update, kind=Kind.CREATE_SET)]
    if fingerprinted or update.role_digest:
        calls.append(update)
    elif may_get_blurred(update):
        calls.append(replace(update, only_if_blurred=True))
    return DefinitionPlan(after, tuple(sorted(changes)), given, before_removals=tuple(calls))


def _differs(wanted: Template, before: StackSet) -> bool:
    # An unreadable URL gets this far only with force_update, which is a change of its own.
    return wanted.text is not None and template.compare(wanted.text, before.template or "") is Likeness.DIFFERENT


def _role_differs(update: Call, live: Live) -> bool:
    """AWS does not show the role's template, so one that no mark records is sent."""
    last = newest(live.operations.values(), sent_role_template)
    mark = read_mark(last.operation_id) if last and last.status != "STOPPED" else None
    return not (mark and mark.role_digest and (update.role_digest or "").startswith(mark.role_digest))


def _check_capabilities(definition: Definition, after: StackSet, summary: Summary, notes: Notes) -> None:
    needed = set(summary.capabilities) - {"CAPABILITY_AUTO_EXPAND"}
    if "CAPABILITY_NAMED_IAM" in needed | after.capabilities:
        needed.discard("CAPABILITY_IAM")
    if summary.transforms and after.service_managed and not after.has_custom_role:
        notes.warnings.append(
            f"The template uses the transform {listing(summary.transforms)}. On a service-managed set AWS runs "
            "transforms only with a custom execution role (execution_role_template); otherwise the operation fails."
        )
    elif summary.transforms:
        needed.add("CAPABILITY_AUTO_EXPAND")
    if needed - after.capabilities:
        source = definition.template.option if definition.template else "the set's template"
        raise StackSetError(
            f"capabilities is {sorted(after.capabilities)}, but {source} needs {listing(sorted(needed))}. "
            f"Set capabilities: [{listing(sorted(needed | after.capabilities))}]."
        )
