"""The command `stacksets-sandbox probe`: it says what it will do, does it, writes its files, and cleans up."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .. import checks
from ..clock import Clock
from ..errors import SandboxError
from ..switch_file import switches_text
from ..switches import SWITCHES, SwitchValue
from .claims import CLAIMS
from .lab import PREFIX, Lab, Trial, Unsettled
from .page import Finding, page
from .questions import EXPERIMENTS, OUT_OF_REACH

_AWS_ERRORS = (BotoCoreError, ClientError)
_CLEAN = "stacksets-sandbox probe --clean"


def probe(arguments: Namespace, clock: Clock) -> int:
    if arguments.parallel < 1:
        raise SandboxError(f"--parallel is {arguments.parallel}: give 1 or more")
    if not (arguments.clean or (arguments.accounts and arguments.ou)):
        raise SandboxError("--accounts or --ou is missing: give two test accounts and an OU that holds only those")
    accounts = [checks.account_id("--accounts", account) for account in arguments.accounts or ()]
    try:
        lab = _connect(arguments, clock)
        if arguments.clean:
            return _clean(lab, arguments.parallel, of_any_run=True)
        lab.choose(accounts, arguments.ou)
        _say(_announcement(lab, arguments.parallel))
        if not arguments.yes:
            _say("Nothing was created. To go ahead, add --yes.")
            return 1
        return _experiment(lab, Path(arguments.output), arguments.parallel)
    except _AWS_ERRORS as error:
        raise SandboxError(f"{error}; check the credentials, --region, --call-as and --ou") from None


def _connect(arguments: Namespace, clock: Clock) -> Lab:
    session = boto3.Session(region_name=arguments.region)
    config = Config(retries={"mode": "standard", "max_attempts": 10}, max_pool_connections=arguments.parallel)
    cloudformation = session.client("cloudformation", config=config)
    return Lab(cloudformation, session.client("organizations", config=config), clock, arguments.call_as)


def _announcement(lab: Lab, parallel: int) -> str:
    count = len(EXPERIMENTS) + len(CLAIMS)
    # An experiment has about three operations, its removal included.
    minutes = -(-count * 3 // parallel)
    return (
        f"The probe runs {count} experiments at {lab.cloudformation.meta.endpoint_url}.\n"
        f"Each creates one or two stack sets in {lab.regions[0]}, named {PREFIX}*.\n"
        f"Their stacks go to the accounts {' and '.join(lab.accounts)} ({lab.ou}), in {' and '.join(lab.regions)}, and "
        "hold only a wait condition's handle, which is free.\n"
        "StackSets itself puts its execution role into an account that has none yet, and that role stays.\n"
        f"If an operation takes a minute, the probe takes about {minutes} minutes. It then removes all its sets and "
        f"stacks. After a kill, run: {_CLEAN}"
    )


def _experiment(lab: Lab, folder: Path, parallel: int) -> int:
    # A folder that takes no file must show before the experiments, and an old result must not stay.
    _write(folder, {"switches.yml": switches_text({}), "probe.md": "The probe has not finished.\n"})
    if lab.call("DescribeOrganizationsAccess").get("Status") != "ENABLED":
        raise SandboxError("trusted access for StackSets is off: turn it on with the playbook stacksets.aws.bootstrap")
    try:
        switches, claims = _findings(lab, EXPERIMENTS, parallel), _findings(lab, CLAIMS, parallel)
        switches = {name: switches.get(name) or Finding(doubt=OUT_OF_REACH[name]) for name in SWITCHES}
        settled = {name: found.answer for name, found in switches.items() if found.doubt is None}
        _write(folder, {"switches.yml": switches_text(settled), "probe.md": page(switches, claims, lab.regions[0])})
        _say(f"Wrote {folder / 'probe.md'}, and {folder / 'switches.yml'} for --switches.")
    except KeyboardInterrupt:
        _clean(lab, parallel, of_any_run=False)
        return 130
    return _clean(lab, parallel, of_any_run=False)


def _findings(lab: Lab, experiments: Mapping[str, Callable[[Lab], SwitchValue]], parallel: int) -> dict[str, Finding]:
    def finding(name: str) -> Finding:
        try:
            found = Finding(experiments[name](lab))
        except (Unsettled, *_AWS_ERRORS) as error:
            found = Finding(doubt=str(error))
        except LookupError as error:
            found = Finding(doubt=f"AWS's answer lacks {error}.")
        _say(f"{name} -> {'not settled' if found.doubt else found.answer}")
        return found

    with ThreadPoolExecutor(parallel) as pool:
        try:
            return dict(zip(experiments, pool.map(finding, experiments), strict=True))
        except KeyboardInterrupt:
            _say("Stopping. The experiments under way end first, and then the probe cleans up.")
            lab.stopping.set()
            raise


def _clean(lab: Lab, parallel: int, of_any_run: bool) -> int:
    def problem_with(trial: Trial) -> str | None:
        try:
            trial.remove()
        except (Unsettled, *_AWS_ERRORS) as error:
            return f"{trial.name} is left: {error}"
        return None

    trials = lab.own_sets(of_any_run)
    with ThreadPoolExecutor(parallel) as pool:
        failed = [trial for trial, problem in zip(trials, pool.map(problem_with, trials), strict=True) if problem]
    # One set may have had to wait for another that depends on it.
    problems = list(filter(None, map(problem_with, failed)))
    _say(f"Removed {len(trials) - len(problems)} of the probe's {len(trials)} stack sets.")
    if problems:
        _say("\n".join([*problems, f"Mend the cause, and run: {_CLEAN}"]))
    return 1 if problems else 0


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise SandboxError(f"--output {folder} cannot be written: {error.strerror}; give another folder") from None


def _say(text: str) -> None:
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()
