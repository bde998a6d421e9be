"""AWS's query and JSON protocols, driven by botocore's models."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from .errors import AwsError
from .shapes import Shape, operation_model, service_model

JSON_SERVICES = frozenset({"organizations", "ssm"})
_JSON_TYPE = "application/x-amz-json-1.1"
_NEEDS_ESCAPE = re.compile("[&<>\x00-\x08\x0b-\x1f\ufffe\uffff]")
# An XML parser would fold a bare carriage return away; other control characters cannot be sent at all.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#xD;"}


class Reply(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: bytes


def decode_query(service: str, action: str, fields: Mapping[str, str]) -> dict[str, Any]:
    """Turn `Tags.member.1.Key=a` and its like into boto3's shape."""
    tree: dict[str, Any] = {}
    for name, value in fields.items():
        node = tree
        for step in name.split("."):
            node = node.setdefault(step or ".", {})
        node[""] = value
    shape = operation_model(service, action).input_shape
    return dict(_decode(shape, tree)) if shape else {}


def _decode(shape: Shape, node: dict[str, Any]) -> Any:
    kind = shape.type_name
    if kind == "structure":
        return {name: _decode(member, node[name]) for name, member in shape.members.items() if name in node}
    if kind == "list":
        items = node.get("member", {})
        return [_decode(shape.member, items[index]) for index in sorted(filter(str.isdecimal, items), key=int)]
    text = node.get("", "")
    if kind == "boolean":
        return {"true": True, "false": False}.get(text, text)
    if kind in ("integer", "long") and re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    return text


def decode_json(body: bytes) -> dict[str, Any]:
    try:
        params = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        params = None
    if not isinstance(params, dict):
        raise AwsError("SerializationException", "The request body must be a JSON object")
    return params


def encode_result(service: str, action: str, result: Mapping[str, Any], as_json: bool) -> Reply:
    request_id = str(uuid.uuid4())
    if as_json:
        return _reply(200, _JSON_TYPE, json.dumps(result, default=datetime.timestamp), request_id)
    shape = operation_model(service, action).output_shape
    namespace = service_model(service).metadata["xmlNamespace"]
    content = f"<{action}Result>{_xml(shape, result)}</{action}Result>" if shape else ""
    metadata = f"<ResponseMetadata><RequestId>{request_id}</RequestId></ResponseMetadata>"
    body = f'<{action}Response xmlns="{namespace}">{content}{metadata}</{action}Response>'
    return _reply(200, "text/xml", body, request_id)


def encode_error(service: str, error: AwsError) -> Reply:
    request_id = str(uuid.uuid4())
    if service in JSON_SERVICES:
        body = json.dumps({"__type": error.code, "Message": error.message})
        return _reply(error.status, _JSON_TYPE, body, request_id)
    detail = f"<Code>{_escape(error.code)}</Code><Message>{_escape(error.message)}</Message>"
    trace = f"<RequestId>{request_id}</RequestId>"
    if service == "s3":
        return _reply(error.status, "application/xml", f"<Error>{detail}{trace}</Error>", request_id)
    blame = "Receiver" if error.status >= 500 else "Sender"
    body = f"<ErrorResponse><Error><Type>{blame}</Type>{detail}</Error>{trace}</ErrorResponse>"
    return _reply(error.status, "text/xml", body, request_id)


def error_code(reply: Reply) -> str | None:
    """The code in a reply that someone else encoded."""
    if reply.status < 400:
        return None
    match = re.search(rb'<Code>([^<]+)</Code>|"__type": *"([^"]+)"', reply.body)
    return (match[1] or match[2]).decode() if match else str(reply.status)


def _reply(status: int, content_type: str, body: str, request_id: str) -> Reply:
    return Reply(status, [("Content-Type", content_type), ("x-amzn-RequestId", request_id)], body.encode())


def _escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: _ESCAPES.get(match[0], "?"), text)


def _xml(shape: Shape, value: Any) -> str:
    kind = shape.type_name
    if kind == "string":
        return _escape(value)
    if kind == "structure":
        members = shape.members
        return "".join([f"<{key}>{_xml(members[key], item)}</{key}>" for key, item in value.items() if key in members])
    if kind == "list":
        return "".join([f"<member>{_xml(shape.member, item)}</member>" for item in value])
    if kind == "map":
        return "".join(
            f"<entry><key>{_escape(key)}</key><value>{_xml(shape.value, item)}</value></entry>"
            for key, item in value.items()
        )
    if kind == "timestamp":
        return str(value.isoformat(timespec="milliseconds").replace("+00:00", "Z"))
    return str(value).lower()
