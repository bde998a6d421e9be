"""Plausible stack outputs. No resource exists, so a reference to one gets a made-up, stable value."""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Callable
from typing import Any

from .records import Json, Stack
from .regions import partition_of

_UNEVALUABLE = (AttributeError, LookupError, RecursionError, TypeError, ValueError)


def physical_id(stack_id: str, resource: str) -> str:
    return f"{resource}-{hashlib.sha256(f'{stack_id}/{resource}'.encode()).hexdigest()[:12]}".lower()


def stack_outputs(stack: Stack) -> list[Json]:
    evaluator = _Evaluator(stack)
    outputs = []
    for name, entry in (stack.template.document.get("Outputs") or {}).items():
        if name.startswith("Fn::"):
            continue
        if "Condition" in entry and evaluator.text({"Condition": entry["Condition"]}, name) == "False":
            continue
        output = {"OutputKey": name, "OutputValue": evaluator.text(entry["Value"], name)}
        if "Description" in entry:
            output["Description"] = evaluator.text(entry["Description"], name)
        if isinstance(entry.get("Export"), dict):
            output["ExportName"] = evaluator.text(entry["Export"].get("Name"), name)
        outputs.append(output)
    return outputs


class _Evaluator:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        self._conditions: dict[str, Any] = {}
        self._names: dict[str, Any] = {
            "AWS::AccountId": stack.account,
            "AWS::NoValue": "",
            "AWS::Partition": partition_of(stack.region),
            "AWS::Region": stack.region,
            "AWS::StackId": stack.id,
            "AWS::StackName": stack.name,
            "AWS::URLSuffix": "amazonaws.com",
        }
        for key, declaration in stack.template.parameters.items():
            value = stack.parameters.get(key, "")
            self._names[key] = value.split(",") if declaration.is_list else value
        self._functions: dict[str, Callable[[Any], Any]] = {
            "Ref": self._reference,
            "Condition": self._condition,
            "Fn::GetAtt": lambda a: self._reference(a if isinstance(a, str) else ".".join(a)),
            "Fn::Sub": lambda a: self._substitute(a, {}) if isinstance(a, str) else self._substitute(*a),
            "Fn::Join": lambda a: a[0].join(a[1]),
            "Fn::Split": lambda a: a[1].split(a[0]),
            "Fn::Select": lambda a: a[1][int(a[0])],
            "Fn::FindInMap": lambda a: stack.template.document["Mappings"][a[0]][a[1]][a[2]],
            "Fn::Base64": lambda a: base64.b64encode(a.encode()).decode(),
            "Fn::If": lambda a: a[1] if self._condition(a[0]) else a[2],
            "Fn::Equals": lambda a: a[0] == a[1],
            "Fn::Not": lambda a: not a[0],
            "Fn::And": all,
            "Fn::Or": any,
        }

    def text(self, expression: Any, output_name: str) -> str:
        try:
            value = self._evaluate(expression)
            if not isinstance(value, dict):
                return ",".join(value) if isinstance(value, list) else str(value)
        except _UNEVALUABLE:
            pass
        return physical_id(self._stack.id, output_name)

    def _evaluate(self, expression: Any) -> Any:
        if isinstance(expression, list):
            return [self._evaluate(item) for item in expression]
        if not isinstance(expression, dict):
            return expression
        evaluated = {key: self._evaluate(item) for key, item in expression.items()}
        function = next(iter(evaluated)) if len(evaluated) == 1 else ""
        return self._functions[function](evaluated[function]) if function in self._functions else evaluated

    def _condition(self, name: str) -> Any:
        if name not in self._conditions:
            self._conditions[name] = self._evaluate(self._stack.template.document["Conditions"][name])
        return self._conditions[name]

    def _reference(self, name: str) -> Any:
        if name in self._names:
            return self._names[name]
        stack = self._stack
        resource, _, attribute = name.partition(".")
        if not attribute.endswith("Arn"):
            return physical_id(stack.id, name)
        service = stack.template.resources[resource].split("::")[1].lower()
        place = f"{'' if service == 'iam' else stack.region}:{stack.account}"
        return f"arn:{partition_of(stack.region)}:{service}:{place}:{physical_id(stack.id, resource)}"

    def _substitute(self, text: str, variables: dict[str, Any]) -> str:
        def replace(match: re.Match[str]) -> str:
            name = match[1].strip()
            if name.startswith("!"):
                return "${" + name[1:] + "}"
            return str(variables[name] if name in variables else self._reference(name))

        return re.sub(r"\$\{([^}]*)\}", replace, text)
