"""The edge to Ansible: arguments in, result out, and no secret on the way."""

from __future__ import annotations

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from ansible.module_utils.basic import AnsibleModule

from ._aws.connection import HAS_BOTO3, OLDEST_BOTO3, Connection
from ._aws.lifeline import Lifeline
from ._engine.context import Context, make_context
from ._model.errors import StackSetError
from ._options.echo import without_secrets
from ._options.foreign_options import refuse_foreign
from ._options.prepare import canonical_names, prepared
from ._options.spec import CONNECTION, SHARED, Options, Spec
from ._results.budget import oversize_warning

Result = dict[str, Any]


def prepare_process(lifeline: Lifeline) -> None:
    """A module has its process to itself, so it may change it. Code that Ansible imports must not call this."""
    # Loading botocore's models makes a million objects and no garbage; looking for some costs a tenth of an idle task.
    gc.set_threshold(200_000)
    drop_blank_aws_variables()
    stop_on_signals(lifeline)


def stop_on_signals(lifeline: Lifeline) -> None:
    """The first signal lets the task say what it leaves running, and a second one ends it at once."""

    def stop(number: int, _frame: object) -> None:
        lifeline.cut(signal.Signals(number).name)
        signal.signal(number, signal.SIG_DFL)

    for number in (signal.SIGINT, signal.SIGTERM):
        # A shell has its background jobs ignore Ctrl-C, and only the main thread may set a handler.
        if signal.getsignal(number) != signal.SIG_IGN and threading.current_thread() is threading.main_thread():
            signal.signal(number, stop)


def drop_blank_aws_variables() -> None:
    """AWX and CI set variables to nothing, and boto3 would take that for a value."""
    for name, value in list(os.environ.items()):
        if name.startswith("AWS_") and not value.strip():
            del os.environ[name]


class StackSetsModule(AnsibleModule):  # type: ignore[misc]
    """Ansible logs and echoes a module's arguments before anyone can know which parameters are NoEcho.

    `no_log` on all of them is no cure: the value 1 would mask digits in every region and account id.
    So nothing is logged, and the echo is our own.
    """

    params: Options

    def __init__(self, options: Spec, foreign_options: dict[str, str] | None = None) -> None:
        self._lifeline = Lifeline(os.environ)
        prepare_process(self._lifeline)
        self._spec = {**SHARED, **options}
        self._foreign_options = foreign_options or {}
        self._input_error: StackSetError | None = None
        self._warned: set[str] = set()
        self._connections: dict[str, Connection] = {}
        self._contexts: list[Context] = []
        super().__init__(argument_spec=self._spec, supports_check_mode=True)
        self._remove_package()

    def run(self, task: Callable[[], Result]) -> NoReturn:
        """Run the task, and exit with its result. This holds the one `except` of a module."""
        try:
            if not HAS_BOTO3:
                raise StackSetError(
                    f"boto3 is missing. Run: {sys.executable} -m pip install 'boto3>={OLDEST_BOTO3}' "
                    "(or set ansible_python_interpreter to a Python that has it)."
                )
            result = task()
        except StackSetError as error:
            message = f"{error.message}\n{self._lifeline.notice()}" if self._lifeline.cause else error.message
            self._warn_of_size(error.result)
            self.fail_json(msg=message, **{**error.result, **error.flags, **self._call_log()})
        self._warn_of_size(result)
        # Spares the interpreter a last search for garbage as it exits.
        gc.freeze()
        self.exit_json(**result, **self._call_log())

    def context(self, options: Options | None = None) -> Context:
        """Connect, with the task's shared options or with others."""
        options = options or self.params
        # Each new connection loads botocore's models again.
        key = repr([options[name] for name in CONNECTION])
        if key not in self._connections:
            self._connections[key] = Connection(options)
        context = make_context(
            options, self._warn_once, self.check_mode, self._diff, self._connections[key], lifeline=self._lifeline
        )
        self._contexts.append(context)
        return context

    def log(self, msg: object, log_args: object = None) -> None:
        """Nothing goes to syslog."""

    def exit_json(self, **result: Any) -> NoReturn:
        super().exit_json(invocation={"module_args": without_secrets(self.params, self._spec)}, **result)
        raise SystemExit(0)

    def fail_json(self, msg: str, **result: Any) -> NoReturn:
        if self._input_error:
            msg = self._input_error.message
        # A task may fail because a secret has landed in the wrong option, so no value is echoed.
        super().fail_json(msg=msg, invocation={"module_args": {}}, **result)
        raise SystemExit(1)

    def _load_params(self) -> None:
        super()._load_params()
        try:
            refuse_foreign(self.params, self._foreign_options)
            self.params = prepared(self.params, self._spec)
        except StackSetError as error:
            # Ansible cannot report a failure this early, so it is kept for the first moment when it can.
            self._input_error = error
            # Ansible's validation can crash on what was refused, so it gets only its own settings and the secrets.
            secret = {key for key, name in canonical_names(self._spec).items() if self._spec[name].get("no_log")}
            self.params = {
                key: value
                for key, value in self.params.items()
                if key.startswith("_ansible") or (key in secret and isinstance(value, str))
            }

    def _log_invocation(self) -> None:
        """Ansible calls this once the arguments are validated."""
        if self._input_error:
            self.fail_json(self._input_error.message)

    def _remove_package(self) -> None:
        """A packed module's file holds its arguments, and Ansible does not clean up after a stop."""
        if self._tmpdir and not self._keep_remote_files:
            for package in Path(self._tmpdir).glob("AnsiballZ_*.py"):
                with suppress(OSError):
                    package.unlink()

    def _warn_of_size(self, result: Result) -> None:
        if warning := oversize_warning(result):
            self.warn(warning)

    def _warn_once(self, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            self.warn(warning)

    def _call_log(self) -> Result:
        asked = self.params["debug_botocore_endpoint_logs"]
        if asked is None:
            asked = os.environ.get("ANSIBLE_DEBUG_BOTOCORE_LOGS", "").lower() in ("1", "true", "yes", "on")
        actions = {action for context in self._contexts for action in context.aws.actions}
        return {"resource_actions": sorted(actions)} if asked else {}
