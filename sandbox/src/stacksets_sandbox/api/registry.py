"""The registry of resource types, served from the schemas that cfn-lint bundles for each region."""

from __future__ import annotations

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from ..errors import AwsError
from ..records import Json
from .request import Request, handles

# cfn-lint has no list for a few regions. Those get this one's.
_FULLEST_REGION = "us-east-1"


@handles("DescribeType")
def describe_type(request: Request) -> Json:
    name, kind = request.params.get("TypeName"), request.params.get("Type")
    if not name or not kind:
        raise AwsError("CFNRegistryException", "The sandbox describes a type only by its Type and TypeName")
    file_name = _types_in(request.region).get(name) if kind == "RESOURCE" else None
    if file_name is None:
        raise AwsError("TypeNotFoundException", f"The type '{name}' cannot be found.", 404)
    schema, provisioning = _schema(file_name)
    return {
        "Arn": f"arn:{request.partition}:cloudformation:{request.region}::type/resource/{name.replace('::', '-')}",
        "Type": kind,
        "TypeName": name,
        "Schema": schema,
        "ProvisioningType": provisioning,
        "DeprecatedStatus": "LIVE",
        "Visibility": "PUBLIC",
    }


def is_immutable(region: str, resource_type: str, name: str) -> bool:
    """Whether a change of this property needs a new resource."""
    file_name = _types_in(region).get(resource_type)
    fixed = json.loads(_schema(file_name)[0]).get("createOnlyProperties", ()) if file_name else ()
    return f"/properties/{name}" in fixed


@cache
def _folder() -> Path:
    # Importing cfn-lint takes a second, and only its data is needed.
    found = find_spec("cfnlint")
    folder = Path(found.origin).parent / "data" / "schemas" if found and found.origin else None
    if folder is None or not (folder / "providers" / f"{_FULLEST_REGION}.json").exists():
        raise AwsError("CFNRegistryException", "The sandbox found no schemas. Run: pip install 'cfn-lint>=1.64,<2'")
    return folder


@cache
def _types_in(region: str) -> dict[str, str]:
    lists = {path.stem: path for path in (_folder() / "providers").glob("*.json")}
    types: dict[str, str] = json.loads(lists.get(region, lists[_FULLEST_REGION]).read_text(encoding="utf-8"))
    return types


@cache
def _schema(file_name: str) -> tuple[str, str]:
    schema = json.loads((_folder() / "resources" / f"{file_name}.json").read_text(encoding="utf-8"))
    handlers = schema.get("handlers", {})
    if not {"create", "read", "delete"} <= handlers.keys():
        return json.dumps(schema), "NON_PROVISIONABLE"
    return json.dumps(schema), "FULLY_MUTABLE" if "update" in handlers else "IMMUTABLE"
