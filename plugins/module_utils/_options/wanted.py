"""Turns the options of the two main modules, templates included, into the state that a task wants."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .._approval.checksum import read_checksum
from .._model.errors import StackSetError
from .._model.ids import ParsedId, parse_id
from .._model.limits import MAX_BODY_BYTES, MAX_URL_LENGTH
from .._model.parameters import is_listed
from .._model.settings import SETTINGS
from .._model.text import BUCKET_NAME, size_of
from .._model.wanted import Definition, Group, ParametersFile, Targets, Template, Wanted, WantedAutoDeployment
from .._template import template
from . import values
from .parameters_file import read_parameters_file
from .shared import read_preferences
from .spec import Options
from .targets import read_group, read_rules, read_wave


def call_as_of(options: Options, parsed: ParsedId | None) -> str:
    return options["call_as"] or (parsed and parsed.call_as) or "SELF"


def wanted_stack_set(options: Options) -> Wanted:
    wanted = replace(
        _common(options, values.stack_set_id(options["name"], "name")), purge_instances=options["purge_instances"]
    )
    if options["state"] == "absent":
        return replace(wanted, set_absent=True)
    if options["purge_instances"] and (options["stack_instances"] is None or options["max_deletions"] is None):
        missing = " and ".join(name for name in ("stack_instances", "max_deletions") if options[name] is None)
        raise StackSetError(
            f"purge_instances is true without {missing}. List the instances to keep in stack_instances, "
            "and say in max_deletions how many may go (-1 for any number)."
        )
    groups = options["stack_instances"] or ()
    return replace(
        wanted,
        definition=_definition(options),
        groups=tuple(read_group(group, f"stack_instances[{index}].", False) for index, group in enumerate(groups)),
        rules=read_rules(options["override_rules"]),
        update_targets=read_wave(options["update_targets"]) if options["update_targets"] else None,
        may_finish_rollout=str(options["waves"] or "").strip().lower() == "none",
    )


def wanted_instances(options: Options) -> Wanted:
    absent = options["state"] == "absent"
    if options["id"] is not None:
        parsed = _instance_id(options)
        targets = Targets("id", parsed.regions, parsed.ous, parsed.accounts)
        group = Group(targets, options["parameter_overrides"])
    elif options["stack_set_name"] is not None:
        parsed = values.stack_set_id(options["stack_set_name"], "stack_set_name")
        group = read_group(options, "", absent)
    else:
        raise StackSetError("stack_set_name is missing. Give the stack set's name, or an instance's id.")
    rules = None if absent else read_rules(options["override_rules"])
    return replace(_common(options, parsed), groups=(group,), rules=rules, groups_absent=absent)


def _instance_id(options: Options) -> ParsedId:
    for other in ("stack_set_name", "accounts", "deployment_targets", "regions", "exclude_regions"):
        if options[other] is not None:
            raise StackSetError(f"id {options['id']!r} already holds the name, targets and region. Leave {other} out.")
    parsed = parse_id(options["id"])
    if not parsed.regions:
        raise StackSetError(
            f"id: {options['id']!r} names a stack set, and no instance. Give it as stack_set_name with targets and "
            f"regions, or write {parsed.name},ACCOUNT_OR_OU,REGION."
        )
    return parsed


def _common(options: Options, parsed: ParsedId) -> Wanted:
    if options["max_deletions"] is not None and options["max_deletions"] < -1:
        raise StackSetError(f"max_deletions is {options['max_deletions']}. Give 0 or more, or -1 for no limit.")
    expected_plan = options["expected_plan"] and options["expected_plan"].strip()
    if expected_plan:
        read_checksum(expected_plan)
    return Wanted(
        stack_set=parsed,
        call_as=call_as_of(options, parsed),
        retain_stacks=options["retain_stacks"],
        detach_unreachable=options["detach_unreachable"],
        acknowledge_auto_deployment=options["acknowledge_auto_deployment"],
        max_deletions=options["max_deletions"],
        retry_outdated=options["retry_outdated"],
        force_update=options["force_update"],
        no_log_parameters=frozenset(options["no_log_parameters"] or ()),
        fingerprint_key=options["no_echo_fingerprint_key"],
        updates_no_echo=options["update_no_echo"] == "on_change",
        expected_plan=expected_plan,
        region_order=read_preferences(options["operation_preferences"]).sequence,
    )


def _definition(options: Options) -> Definition:
    bucket = values.matching(
        options["template_bucket"], rf"{BUCKET_NAME}(/.*)?", "template_bucket", "Give BUCKET or BUCKET/PREFIX."
    )
    template = read_template(options, "template", bucket)
    role_template = read_template(options, "execution_role_template")
    if role_template and role_template.text and size_of(role_template.text) > MAX_BODY_BYTES:
        raise StackSetError(
            f"{role_template.option} has {size_of(role_template.text):,} bytes, and AWS takes {MAX_BODY_BYTES:,} "
            "directly. Put it into S3, and use execution_role_template_url."
        )
    if options["use_admin_execution_role"] and (role_template or options["execution_role_name"]):
        other = role_template.option if role_template else "execution_role_name"
        raise StackSetError(f"use_admin_execution_role is true, so AWS would ignore {other}. Leave one of them out.")
    parameters, file = _parameters(options)
    return Definition(
        template=template,
        parameters=parameters,
        parameters_file=file,
        purge_parameters=options["purge_parameters"],
        settings=_settings(options, file),
        default_tags=values.tags(options["default_tags"] or {}, "default_tags"),
        purge_tags=options["purge_tags"],
        role_template=role_template,
        use_admin_execution_role=options["use_admin_execution_role"],
        output_bucket=values.matching(
            options["output_bucket"], BUCKET_NAME, "output_bucket", "Give an S3 bucket's name."
        ),
        template_bucket=bucket,
    )


def _parameters(options: Options) -> tuple[Mapping[str, object] | None, ParametersFile | None]:
    """Lay `parameters` over the file. A null counts as not listed, and so covers nothing."""
    file = read_parameters_file(options)
    if file is None:
        return options["parameters"], None
    own = {str(name): value for name, value in (options["parameters"] or {}).items() if is_listed(value)}
    uncovered = {name: value for name, value in file.values.items() if name not in own}
    return {**uncovered, **own}, replace(file, values=uncovered)


def _settings(options: Options, file: ParametersFile | None) -> dict[str, Any]:
    given = {}
    for option, setting in SETTINGS.items():
        if options[option] is not None:
            if setting.form:
                values.matching(options[option], setting.form.pattern, option, setting.form.cure)
            given[option] = setting.from_option(options[option])
    if "tags" in given:
        given["tags"] = values.tags(given["tags"], "tags")
    if file and file.tags:
        given["tags"] = {**file.tags, **given.get("tags", {})}
    if "auto_deployment" in given:
        given["auto_deployment"] = _auto_deployment(given["auto_deployment"], parse_id(options["name"]).name)
    if "managed_execution" in given:
        given["managed_execution"] = _managed_execution(given["managed_execution"])
    return {option: value for option, value in given.items() if value is not None}


def _auto_deployment(options: Options, name: str) -> WantedAutoDeployment:
    depends_on = options["depends_on"]
    for reference in depends_on or ():
        if values.stack_set_id(reference, "auto_deployment.depends_on").name == name:
            raise StackSetError(f"auto_deployment.depends_on: {reference!r} is this set itself. Name only other sets.")
    return WantedAutoDeployment(
        options["enabled"],
        options["retain_stacks_on_account_removal"],
        None if depends_on is None else tuple(depends_on),
    )


def _managed_execution(value: object) -> bool | None:
    if isinstance(value, Mapping) and set(value) == {"active"}:
        value = value["active"]
    if isinstance(value, Mapping):
        raise StackSetError("managed_execution has other keys than active. Give true, false or {active: true}.")
    return None if value is None else values.boolean(value, "managed_execution")


def read_template(options: Options, stem: str, bucket: str | None = None) -> Template | None:
    """Read `STEM`, `STEM_body` or `STEM_url`. The action plugin has put a file's text into `STEM_body`."""
    path, body, url = options[stem], options[f"{stem}_body"], options[f"{stem}_url"]
    if url is not None and (path is not None or body is not None):
        raise StackSetError(f"{stem}_url is given beside {stem if path else f'{stem}_body'}. Give only one of them.")
    if url is not None:
        if len(url) > MAX_URL_LENGTH:
            raise StackSetError(f"{stem}_url has {len(url):,} characters; AWS takes {MAX_URL_LENGTH:,}. Shorten it.")
        return Template(f"{stem}_url", url=url)
    if body is None:
        if path is not None:
            raise StackSetError(
                f"{stem}: {path!r} was not read. Only the module's action plugin reads files; use {stem}_body."
            )
        return None
    option = stem if path else f"{stem}_body"
    text = template.checked(_as_text(body, option), f"{option} {path!r}" if path else option)
    return Template(option, text, bucket=bucket)


def _as_text(body: object, option: str) -> str:
    if isinstance(body, str):
        return body
    if not isinstance(body, Mapping):
        raise StackSetError(f"{option} is a {type(body).__name__}. Give the template as text or as a mapping.")
    try:
        # Indented for the sake of the diff, unless that alone would make it too large.
        text = json.dumps(body, indent=2, allow_nan=False)
        return text if len(text) <= MAX_BODY_BYTES else json.dumps(body, separators=(",", ":"))
    except (RecursionError, TypeError, ValueError):
        raise StackSetError(
            f"{option} is nested too deeply, or holds a value that JSON lacks. Give it as text."
        ) from None
