"""The command `stacksets-sandbox`."""

from __future__ import annotations

import argparse
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence

from . import environment
from .clock import Clock, RealClock
from .errors import SandboxError
from .sandbox import Sandbox
from .switch_file import load_switches

_SPEED_FLAGS = {
    "operation_seconds": "how long every operation takes (default: 0.2)",
    "instance_seconds": "how long each stack takes, in place of --operation-seconds",
    "latency": "seconds added to every call",
    "rate_limit": "calls a second, for each account and service, before throttling",
}


def main(argv: Sequence[str] | None = None, clock: Clock | None = None) -> int:
    """`clock` is the one by which the probe waits."""
    arguments = _parser().parse_args(argv)
    try:
        if arguments.mode == "probe":
            from .probe.run import probe  # only this needs boto3's clients

            return probe(arguments, clock or RealClock())
        sandbox = Sandbox(arguments.organization, port=arguments.port)
        sandbox.world.configure(**{name: getattr(arguments, name) for name in _SPEED_FLAGS})
        for switch, loaded in load_switches(arguments.switches).items() if arguments.switches else ():
            sandbox.world.set_switch(switch, loaded)
        for setting in arguments.switch:
            name, _, value = setting.partition("=")
            sandbox.world.set_switch(name, value)
        for name in environment.names_to_unset(os.environ):
            if name.startswith("MOTO_"):  # MOTO_ACCOUNT_ID would put every call into one account
                del os.environ[name]
        with sandbox:
            variables = sandbox.environment(arguments.account)
            return _run(arguments.command, variables) if arguments.mode == "run" else _serve(sandbox.url, variables)
    except SandboxError as error:
        sys.stderr.write(f"stacksets-sandbox: {error}\n")
        return 2


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--port", type=int, default=0, help="the port on 127.0.0.1 (default: a free one)")
    shared.add_argument("--organization", metavar="FILE", help="a YAML file (default: the built-in organization)")
    shared.add_argument("--account", metavar="ID", help="whose credentials to give (default: the management account)")
    for name, text in _SPEED_FLAGS.items():
        shared.add_argument("--" + name.replace("_", "-"), type=float, metavar="N", help=text)
    shared.add_argument("--switch", action="append", default=[], metavar="NAME=VALUE", help="set a switch; repeatable")
    shared.add_argument("--switches", metavar="FILE", help="set the switches that the probe has found")
    parser = argparse.ArgumentParser(prog="stacksets-sandbox", description="A local stand-in for AWS StackSets.")
    modes = parser.add_subparsers(dest="mode", required=True)
    modes.add_parser("serve", parents=[shared], help="serve until interrupted, and print the exports to paste")
    run = modes.add_parser("run", parents=[shared], help="run one command against a fresh sandbox")
    run.add_argument("command", nargs="+", metavar="COMMAND", help="the command and its arguments, after --")
    _add_probe_options(modes.add_parser("probe", help="ask AWS itself how it answers the switches' questions"))
    return parser


def _add_probe_options(probe: argparse.ArgumentParser) -> None:
    probe.add_argument("--accounts", nargs=2, metavar="ID", help="two member accounts that are made for tests")
    probe.add_argument("--ou", metavar="ID", help="an OU that holds these two accounts and no other")
    probe.add_argument("--region", default=os.environ.get("AWS_REGION"), help="where the sets are to live")
    probe.add_argument("--call-as", choices=("SELF", "DELEGATED_ADMIN"), type=str.upper, default="SELF")
    probe.add_argument("--output", default="stacksets-probe", metavar="FOLDER", help="default: %(default)s")
    probe.add_argument("--parallel", type=int, default=6, metavar="N", help="experiments at once (default: 6)")
    probe.add_argument("--yes", action="store_true", help="go ahead; without it, the probe only says what it would do")
    probe.add_argument("--clean", action="store_true", help="only remove what a probe has left behind")


def _serve(url: str, variables: dict[str, str]) -> int:
    stopped = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopped.set())
    # The other shell's variables are unknown here, so the exports name all that would override ours.
    overriding = [
        "AWS_PROFILE",
        "AWS_DEFAULT_PROFILE",
        "AWS_SESSION_TOKEN",
        "AWS_URL",
        "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
    ]
    overriding += [
        f"AWS_ENDPOINT_URL_{name}"
        for name in ("ACCOUNT", "CLOUDFORMATION", "CLOUDWATCH", "ORGANIZATIONS", "S3", "STS", "IAM", "SSM")
    ]
    exports = {**environment.proxy_bypass(os.environ), **variables}
    lines = [
        f"# The StackSets sandbox is at {url}. Paste this into another shell; Ctrl-C stops it.",
        "unset " + " ".join(overriding),
        *(f"export {name}={shlex.quote(value)}" for name, value in exports.items()),
    ]
    sys.stdout.write("\n".join(lines) + "\n")
    sys.stdout.flush()
    stopped.wait()
    return 0


def _run(command: list[str], variables: dict[str, str]) -> int:
    try:
        child = subprocess.Popen(command, env=environment.isolated(os.environ, variables))
    except OSError as error:
        sys.stderr.write(f"stacksets-sandbox: cannot run {command[0]!r}: {error.strerror}; check its name and PATH\n")
        return 127 if isinstance(error, FileNotFoundError) else 126
    signal.signal(signal.SIGINT, lambda *_: None)  # the terminal sends it to the child too
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    code = child.wait()
    return code if code >= 0 else 128 - code
