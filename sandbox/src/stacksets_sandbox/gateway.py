"""Routes one HTTP request: to a control, to the world, or to moto."""

from __future__ import annotations

import inspect
import json
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from . import moto_bridge, wire
from .controls_calls import CONTROLS
from .errors import AwsError, SandboxError
from .records import Json
from .world import World

_CONTROL_PREFIX = "/_sandbox/"
_CREDENTIAL = re.compile(r"Credential=([^/]*)/[0-9]{8}/([^/]*)/([^/]+)/aws4_request")
_S3_VERBS = {"GET": "Get", "HEAD": "Head", "PUT": "Put", "POST": "Post", "DELETE": "Delete"}
_S3_SUBRESOURCES = ("acl", "encryption", "location", "policy", "tagging", "versioning")


class HttpRequest(NamedTuple):
    method: str
    target: str
    headers: dict[str, str]  # names in lower case
    body: bytes


def respond(world: World, request: HttpRequest) -> wire.Reply:
    """Raises ConnectionLost where the connection is to drop."""
    if request.target.startswith(_CONTROL_PREFIX):
        return _control(world, request)
    scope = _CREDENTIAL.search(request.headers.get("authorization") or unquote(request.target))
    access_key, region, service = scope.groups() if scope else (None, "us-east-1", "s3")  # only S3 goes unsigned
    service = "cloudwatch" if service == "monitoring" else service  # the name that it signs with
    as_json = "x-amz-target" in request.headers or service == "account"
    try:
        action, params = _decode(service, request)
        if world.serves(service, action, params):
            return wire.encode_result(service, action, world.call(service, action, params, access_key, region), as_json)
        if service not in moto_bridge.SERVICES:
            raise AwsError("UnknownOperationException", f"The sandbox does not serve {service}:{action}")
        return world.relay(
            service, action, params, access_key, region, lambda moto, account: moto.forward(service, account, *request)
        )
    except AwsError as error:
        reply = wire.encode_error("organizations" if as_json else service, error)
        return reply._replace(headers=[*reply.headers, *error.headers])


def _decode(service: str, request: HttpRequest) -> tuple[str, Json]:
    path, _, query = request.target.partition("?")
    if service == "s3":
        return _decode_s3(request.method, path, dict(parse_qsl(query, keep_blank_values=True)))
    if service == "account":
        return path[1:2].upper() + path[2:], wire.decode_json(request.body)
    if "smithy-protocol" in request.headers:
        raise AwsError("InvalidAction", "The sandbox speaks JSON and the query protocol, and not CBOR")
    if service in wire.JSON_SERVICES or (service == "cloudwatch" and "x-amz-target" in request.headers):
        return request.headers.get("x-amz-target", "").rpartition(".")[2], wire.decode_json(request.body)
    if service not in (*moto_bridge.SERVICES, "cloudwatch"):
        served = ", ".join(sorted((*moto_bridge.SERVICES, "account", "cloudwatch", "organizations")))
        raise AwsError("InvalidAction", f"The sandbox does not serve {service}, only {served}")
    fields = dict(parse_qsl(request.body.decode("utf-8", "replace") or query, keep_blank_values=True))
    action = fields.get("Action", "")
    return action, wire.decode_query(service, action, fields)


def _decode_s3(method: str, path: str, query: dict[str, str]) -> tuple[str, Json]:
    """Enough of S3's routing to name the usual calls in the log."""
    bucket, _, key = unquote(path).removeprefix("/").partition("/")
    named = (("Bucket", bucket), ("Key", key), ("VersionId", query.get("versionId")))
    params = {name: value for name, value in named if value}
    subresource = next((name.capitalize() for name in _S3_SUBRESOURCES if name in query), "")
    action = _S3_VERBS[method] + ("Object" if key else "Bucket") + subresource
    if action == "GetBucket":
        action = "ListObjectsV2" if "list-type" in query else "ListObjects" if bucket else "ListBuckets"
    return ("CreateBucket" if action == "PutBucket" and not query else action), params


def _control(world: World, request: HttpRequest) -> wire.Reply:
    name = request.target.removeprefix(_CONTROL_PREFIX)
    if name not in CONTROLS:
        return _json(404, {"error": f"there is no control {name!r}: use one of {', '.join(sorted(CONTROLS))}"})
    if request.method != "POST":
        return _json(405, {"error": f"the method is {request.method}: controls take POST"})
    if "origin" in request.headers:  # any web page can POST to 127.0.0.1
        return _json(403, {"error": "controls take no requests from web pages: send no Origin header"})
    method = getattr(world, name)
    signature = inspect.signature(method)
    try:
        arguments = wire.decode_json(request.body)
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise SandboxError(f"{name}: {error}; it takes {', '.join(signature.parameters) or 'nothing'}") from None
        return _json(200, method(**arguments))
    except (SandboxError, AwsError) as error:
        return _json(400, {"error": str(error)})


def _json(status: int, content: object) -> wire.Reply:
    return wire.Reply(status, [("Content-Type", "application/json")], json.dumps(content).encode())
