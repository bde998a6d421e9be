"""The only place that knows moto, which serves S3, IAM, SSM and plain stacks. It is imported on first need."""

from __future__ import annotations

import json
import re
import threading
from datetime import timezone
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from .errors import invalid
from .regions import partition_of
from .wire import Reply

SERVICES = ("cloudformation", "iam", "s3", "ssm", "sts")
_LOCK = threading.RLock()  # moto's state belongs to the process and is not thread-safe
_BUCKET_HOST = re.compile(r"(?:(.+)\.)?s3(?:[.-][a-z0-9-]+)*\.amazonaws\.com(?:\.cn)?")
_PATH_STYLE = re.compile(r"https?://s3[.-]([a-z]{2,4}(?:-[a-z]+)+-[0-9]+)\.amazonaws\.")
_AWS_POLICY = re.compile(r"PolicyArn=arn:([a-z-]+):iam::aws:policy/(?:[^&]*/)?([^&/]+)")
_DOCUMENT = re.compile(r"(?:ssm-doc://)?arn:[^:]+:ssm:([^:]+):([0-9]{12}):document/([^:]+)(?::(.+))?")


class PlainStack(NamedTuple):
    body: str
    parameters: dict[str, str]
    tags: dict[str, str]


class MotoBridge:
    def __init__(self) -> None:
        self._used = False

    def forward(
        self, service: str, account: str, method: str, target: str, headers: dict[str, str], body: bytes
    ) -> Reply:
        werkzeug = import_module("werkzeug.test")
        path, _, query = target.partition("?")
        # A dotless host makes moto read the bucket from the path.
        sent = {**headers, "host": "localhost", "x-moto-account-id": account, "content-length": str(len(body))}
        sent.pop("transfer-encoding", None)
        builder = werkzeug.EnvironBuilder(path=path, query_string=query, method=method, headers=sent, data=body)
        environ = {**builder.get_environ(), "RAW_URI": target, "REQUEST_URI": target}
        with _LOCK:
            self._begin()
            if service == "iam":
                self._add_aws_policy(account, unquote(f"{query}&{body.decode('latin-1')}"))
            chunks, status, reply_headers = werkzeug.run_wsgi_app(_application(service), environ, buffered=True)
            return Reply(int(status[:3]), list(reply_headers), b"".join(chunks))

    def read_url(self, url: str, option: str) -> bytes:
        """An S3 object or SSM document held by moto. Nothing is ever fetched from the network."""
        if document := _DOCUMENT.fullmatch(url):
            return self._read_document(*document.groups())
        bucket, key, version = _locate(url, option)
        with _LOCK:
            owner = self._backends("s3").bucket_accounts.get(bucket) if self._used else None
            if owner is None:
                raise invalid("S3 error: The specified bucket does not exist")
            named = _PATH_STYLE.match(url)
            if named and named[1] != self.bucket_region(bucket):
                raise invalid("S3 error: The bucket must be addressed using the endpoint of its own region.")
            partition, account = owner
            found = self._backends("s3")[account][partition].get_object(bucket, key, version_id=version)
            if found is None:
                raise invalid("S3 error: The specified key does not exist.")
            return bytes(found.value)

    def bucket_region(self, bucket: str) -> str | None:
        with _LOCK:
            owner = self._backends("s3").bucket_accounts.get(bucket) if self._used else None
            if owner is None:
                return None
            partition, account = owner
            return str(self._backends("s3")[account][partition].get_bucket(bucket).region_name)

    def trust_policy(self, account: str, region: str, role_name: str) -> Any:
        """A role's trust policy, or None where there is no such role."""
        with _LOCK:
            roles = self._backends("iam")[account][partition_of(region)].get_roles() if self._used else ()
            policy = next((role.assume_role_policy_document for role in roles if role.name == role_name), None)
        if not isinstance(policy, str):
            return policy
        try:
            return json.loads(policy)
        except ValueError:
            return {}

    def plain_stack(self, stack_id: str, account: str, region: str) -> PlainStack | None:
        with _LOCK:
            stack = self._backends("cloudformation")[account][region].stacks.get(stack_id) if self._used else None
            if stack is None:
                return None
            body = stack.template if isinstance(stack.template, str) else json.dumps(stack.template)
            values = {key: ",".join(v) if isinstance(v, list) else str(v) for key, v in stack.parameters.items()}
            return PlainStack(body, values, dict(stack.tags))

    def plain_stacks(self, account: str, region: str) -> dict[str, dict[str, Any]]:
        """The rows that ListStacks has for moto's stacks, by id."""
        with _LOCK:
            stacks = self._backends("cloudformation")[account][region].list_stacks(None) if self._used else ()
            return {
                stack.stack_id: {
                    "StackId": stack.stack_id,
                    "StackName": stack.name,
                    "StackStatus": stack.status,
                    "CreationTime": stack.creation_time.replace(tzinfo=timezone.utc),
                }
                for stack in stacks
            }

    def ssm_value(self, account: str, region: str, name: str) -> str | None:
        with _LOCK:
            parameter = self._backends("ssm")[account][region].get_parameter(name) if self._used else None
            return str(parameter.value) if parameter else None

    def _read_document(self, region: str, account: str, name: str, version: str | None) -> bytes:
        with _LOCK:
            self._begin()
            try:
                document = self._backends("ssm")[account][region].get_document(name, version, None, None)
            except (KeyError, import_module("moto.ssm.exceptions").InvalidDocument):
                raise invalid(f"SSM document {name} does not exist") from None
        content = str(document["Content"])
        try:  # a document of type CloudFormation wraps its template
            body = json.loads(content)["templateBody"]
        except (ValueError, KeyError, TypeError):
            return content.encode()
        return (body if isinstance(body, str) else json.dumps(body)).encode()

    def _add_aws_policy(self, account: str, request: str) -> None:
        """Only the one that a call names: moto would build all of AWS's own policies for every account."""
        named = _AWS_POLICY.search(request)
        data = _aws_policies().get(named[2]) if named else None
        if named and data:
            policy = import_module("moto.iam.models").AWSManagedPolicy.from_data(named[2], account, named[1], data)
            backend = self._backends("iam")[account][named[1]]
            if backend.managed_policies.setdefault(policy.arn, policy) is policy:
                backend.aws_managed_policies.append(policy)

    def _begin(self) -> None:
        """Forget what an earlier sandbox of this process left in moto."""
        if not self._used:
            import_module("moto.core.base_backend").BackendDict.reset()
            self._backends("s3").bucket_accounts.clear()
            self._used = True

    @staticmethod
    def _backends(service: str) -> Any:
        return getattr(import_module(f"moto.{service}.models"), f"{service}_backends")


@cache
def _aws_policies() -> Any:
    return json.loads(import_module("moto.iam.aws_managed_policies").aws_managed_policies_data)


@cache
def _application(service: str) -> Any:
    return import_module("moto.moto_server.werkzeug_app").create_backend_app(service)


def _locate(url: str, option: str) -> tuple[str, str, str | None]:
    """The bucket, key and version in an S3 URL."""
    unsupported = invalid(f"{option} must be a supported URL.")
    try:
        parts = urlsplit(url)
    except ValueError:
        raise unsupported from None
    host = _BUCKET_HOST.fullmatch(parts.hostname or "")
    path = unquote(parts.path.replace("+", " ")).removeprefix("/")  # S3 reads a plus as a space
    if parts.scheme == "s3" and option != "TemplateURL":
        bucket, key = parts.netloc, path
    elif parts.scheme not in ("http", "https"):
        raise unsupported
    elif host and host[1]:
        bucket, key = host[1], path
    elif host or parts.hostname in ("127.0.0.1", "localhost"):
        bucket, _, key = path.partition("/")
    else:
        raise unsupported
    return bucket, key, parse_qs(parts.query).get("versionId", [None])[0]
