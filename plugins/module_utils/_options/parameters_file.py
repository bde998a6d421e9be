"""Reads a file of parameters. No error quotes a value, since any may be secret."""

from __future__ import annotations

import re
from collections import Counter

from .._model.errors import StackSetError, key_name
from .._model.wanted import ParametersFile
from .._template.tree import Node, parse
from .list_forms import as_mapping
from .spec import Options

_FORMS = (
    "Give a mapping of names to values, the AWS CLI's list of ParameterKey and ParameterValue, "
    "or CodePipeline's configuration with Parameters."
)
_BESIDE_PARAMETERS = frozenset(("Tags", "StackPolicy"))
_TEXT_TAGS = ("", "!unsafe", "tag:yaml.org,2002:str")
_NULLS = ("", "~", "null", "Null", "NULL")


def read_parameters_file(options: Options) -> ParametersFile | None:
    """The action plugin has put the file's text into `parameters_file_body`."""
    path, text = options["parameters_file"], options["parameters_file_body"]
    if text is None:
        if path is not None:
            raise StackSetError(
                f"parameters_file: {path!r} was not read. Only the module's action plugin reads files; "
                "use parameters_file_body."
            )
        return None
    if not isinstance(text, str):
        raise StackSetError("parameters_file_body is not text. Pass it through the filter string, or use parameters.")
    option = "parameters_file" if path else "parameters_file_body"
    at_fault = f"{option} {path!r}" if path else option
    data, unread = _without_configuration(_plain(parse(text, at_fault, "parameters"), at_fault), at_fault)
    if isinstance(data, list):
        data = as_mapping(list(map(_entry, data)), "parameters", at_fault)
    if not isinstance(data, dict):
        raise StackSetError(f"{at_fault} holds no parameters. {_FORMS}")
    for name, value in data.items():
        if value is None:
            raise _no_value(name, text, at_fault)
    return ParametersFile(option, data, unread)


def _plain(node: Node, at_fault: str) -> object:
    """Every scalar but a null becomes the text that was written."""
    if node.tag not in _TEXT_TAGS:
        raise StackSetError(
            f"{at_fault} has a YAML tag, such as !Ref or !vault, and its values are taken as they stand. "
            "Put a value that starts with ! in quotes. For secrets, encrypt the whole file."
        )
    if node.kind == "list":
        return [_plain(item, at_fault) for item in node.children]
    if node.kind != "map":
        return None if node.kind == "literal" and node.text in _NULLS else node.text
    keys = node.children[::2]
    if any(key.kind in ("list", "map") for key in keys):
        raise StackSetError(f"{at_fault} has a value that starts with {{{{. Put it in quotes; Jinja is not run there.")
    for name, count in Counter(key.text for key in keys).items():
        if count > 1:
            raise StackSetError(f"{at_fault} lists {key_name(name)} twice. Keep one.")
    return {name: _plain(value, at_fault) for name, value in node.entries().items()}


def _without_configuration(data: object, at_fault: str) -> tuple[object, tuple[str, ...]]:
    """Return the parameters of CodePipeline's configuration, and the names of its other sections."""
    if not isinstance(data, dict) or isinstance(data.get("Parameters", ""), str):
        return data, ()
    others = data.keys() - {"Parameters"}
    if "Resources" in others:
        raise StackSetError(f"{at_fault} is a template, which belongs in template. {_FORMS}")
    if strangers := others - _BESIDE_PARAMETERS:
        raise StackSetError(
            f"{at_fault} has {key_name(min(strangers))} beside Parameters, where only Tags and StackPolicy belong. "
            "Move it into Parameters, or remove it."
        )
    return data["Parameters"], tuple(sorted(name for name in others if data[name]))


def _entry(item: object) -> object:
    """`aws cloudformation deploy` takes NAME=VALUE, and PowerShell writes a null for each field that is not set."""
    if isinstance(item, str) and (pair := re.fullmatch(r"(?s)(\w+)=(.*)", item)):
        return {"ParameterKey": pair[1], "ParameterValue": pair[2]}
    if isinstance(item, dict):
        return {field: value for field, value in item.items() if value is not None}
    return item


def _no_value(name: str, text: str, at_fault: str) -> StackSetError:
    # In braces, YAML makes a key of whatever follows a comma in an unquoted secret.
    if not re.search(rf"""{re.escape(name)}["']?\s*:""", text):
        return StackSetError(f"{at_fault} has a name without a value. Put values with commas in quotes.")
    return StackSetError(
        f'{at_fault} has no value for {key_name(name)}. Write "" for a blank and "null" for that word, '
        "or leave the name out."
    )
