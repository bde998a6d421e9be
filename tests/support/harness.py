"""Runs the modules' own code against the sandbox in this process, on a clock that costs no real time."""

from functools import cache
from types import SimpleNamespace

import botocore.session
from ansible_collections.stacksets.aws.plugins.module_utils._engine.context import make_context
from ansible_collections.stacksets.aws.plugins.module_utils._engine.converge import converge
from ansible_collections.stacksets.aws.plugins.module_utils._features.waves.options import read_rollout
from ansible_collections.stacksets.aws.plugins.module_utils._features.waves.run import converge_set
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import StackSetError
from ansible_collections.stacksets.aws.plugins.module_utils._options import spec
from ansible_collections.stacksets.aws.plugins.module_utils._options.prepare import validated
from ansible_collections.stacksets.aws.plugins.module_utils._options.wanted import wanted_instances, wanted_stack_set
from botocore import xform_name
from botocore.exceptions import ClientError, ConnectionClosedError
from botocore.validate import validate_parameters
from stacksets_sandbox import AwsError, ConnectionLost


@cache
def _model(service):
    model = botocore.session.get_session().get_service_model(service)
    return model, {xform_name(action): action for action in model.operation_names}


class _DirectClient:
    """Looks like a boto3 client, and calls the world without HTTP."""

    def __init__(self, world, service, region, access_key):
        self._call = lambda action, request: world.call(service, action, request, access_key, region)
        model, self._actions = _model(service)
        self.meta = SimpleNamespace(service_model=model, partition="aws")

    def __getattr__(self, method):
        action = self._actions[method]

        def call(**request):
            shape = self.meta.service_model.operation_model(action).input_shape
            if shape:
                validate_parameters(request, shape)
            try:
                return self._call(action, request)
            except AwsError as error:
                details = {"Code": error.code, "Message": error.message}
                reply = {"Error": details, "ResponseMetadata": {"HTTPStatusCode": error.status}}
                raise ClientError(reply, action) from None
            except ConnectionLost:
                raise ConnectionClosedError(endpoint_url="sandbox") from None

        return call


class DirectClients:
    def __init__(self, world, access_key, region):
        self._world, self._access_key, self.region = world, access_key, region

    def client(self, service, region=None, keys=None, unsigned=False):
        access_key = keys.access_key if keys else self._access_key
        return _DirectClient(self._world, service, region or self.region, access_key)

    def reload(self):
        """These credentials have no source to read again."""

    def known_regions(self):
        return frozenset()


class Harness:
    """Tasks return what Ansible would: a result with `warnings`, and with `failed` and `msg` on a failure.

    With `url` the calls go through boto3 and HTTP, which S3 and the other services of moto need.
    """

    def __init__(self, world, url=None):
        self.world, self.url = world, url
        # The caller's account; None is the management account.
        self.account = None
        # The kind of the newest failure, which no result shows.
        self.last_failure = None

    def stack_set(self, **arguments):
        def task(options, connect):
            wanted = wanted_stack_set(options)
            rollout = read_rollout(options, wanted)
            return converge_set(connect(), wanted, rollout)

        return self.run(spec.STACK_SET, task, arguments)

    def instances(self, **arguments):
        return self.run(
            spec.STACK_SET_INSTANCE, lambda options, connect: _converge(wanted_instances(options), connect), arguments
        )

    def run(self, module_spec, task, arguments):
        """`task(options, connect)` is a module's work. `check_mode` and `diff` go among the arguments."""
        arguments, warnings = dict(arguments), []
        check_mode, diff = arguments.pop("check_mode", False), arguments.pop("diff", True)
        try:
            options = validated(arguments, {**spec.SHARED, **module_spec})
            result = task(options, lambda: self.context(options, warnings.append, check_mode, diff))
        except StackSetError as error:
            result = {"changed": False, **error.result, **error.flags, "failed": True, "msg": error.message}
            self.last_failure = error.kind
        return {"failed": False, **result, "warnings": list(dict.fromkeys(warnings))}

    def context(self, options, warn, check_mode=False, diff=False):
        access_key, region = self.world.access_key(self.account), options["region"] or "us-east-1"
        reach = {"endpoint_url": self.url, "access_key": access_key, "secret_key": "dummy", "region": region}
        clients = None if self.url else DirectClients(self.world, access_key, region)
        return make_context({**options, **reach}, warn, check_mode, diff, clients, self.world.clock, workers=1)

    def converges(self, task, **arguments):
        """Prove that the dry run writes nothing and foretells the plan, and that the rerun is idle.

        Returns the real run's result, with its calls in `calls` and its writes in `writes`.
        """
        self.world.clear_calls()
        dry = task(**arguments, check_mode=True)
        assert not dry["failed"], dry["msg"]
        assert self.world.writes() == []
        self.world.clear_calls()
        real = task(**arguments)
        assert not real["failed"], real["msg"]
        real.update(calls=self.world.calls(), writes=self.world.writes())
        assert real["changed"]
        assert real["writes"]
        assert (dry["changed"], dry.get("plan"), dry.get("diff")) == (True, real.get("plan"), real.get("diff"))
        self.is_idle(task, **arguments)
        return real

    def is_idle(self, task, **arguments):
        self.world.clear_calls()
        result = task(**arguments)
        assert not result["failed"], result["msg"]
        assert not result["changed"], result.get("plan")
        assert self.world.writes() == []
        return result

    def refuses(self, task, **arguments):
        """Prove that the task fails before any write, in check mode too. Returns the message."""
        self.world.clear_calls()
        dry, real = task(**arguments, check_mode=True), task(**arguments)
        assert (dry["failed"], real["failed"], real["changed"]) == (True, True, False)
        assert dry["msg"] == real["msg"]
        assert self.world.writes() == []
        return real["msg"]


def _converge(wanted, connect):
    return converge(connect(), wanted)
