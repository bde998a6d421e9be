"""Two stack sets, `old` and `new`, and the task that moves stacks between them."""

import json
from contextlib import contextmanager
from itertools import count

from ansible_collections.stacksets.aws.plugins.module_utils._features.move.options import wanted_move
from ansible_collections.stacksets.aws.plugins.module_utils._features.move.run import move_stacks
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.options import IMPORT, wanted_import
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_import.run import import_stacks
from support.organization import DEV_APP, PROD_DATA, PROD_EU_APP, PROD_WEB, SHARED_SERVICES
from support.scenes import ok

EAST, WEST, OREGON = REGIONS = ("us-east-1", "eu-west-1", "us-west-2")
FIVE = (SHARED_SERVICES, PROD_WEB, PROD_DATA, PROD_EU_APP, DEV_APP)
SELF, SERVICE = {}, {"permission_model": "SERVICE_MANAGED"}
TEMPLATE = """\
Parameters:
  Size: {Type: String, Default: small}
  Owner: {Type: String, Default: ops}
Resources:
  Topic: {Type: AWS::SNS::Topic}
"""
# The second equals the set's value, so an import alone cannot tell that it is an override.
OVERRIDES = {PROD_WEB: {"Size": "large"}, DEV_APP: {"Size": "007", "Owner": "ops"}}


class Killed(BaseException):
    """The process is gone: no handler of the task sees this."""


class Mover:
    def __init__(self, aws, journal):
        self.aws, self.world, self.journal = aws, aws.world, journal

    def __call__(self, **arguments):
        arguments = {"name": "new", "from_stack_set": "old", "journal_path": str(self.journal), **arguments}
        given = {key: value for key, value in arguments.items() if value is not ...}
        return self.aws.run(IMPORT, _work, given)

    def set_up(self, old=SELF, new=SELF, accounts=FIVE, regions=(EAST,), overrides=OVERRIDES):
        """Make both sets, and return the stacks of `old`."""
        groups = [
            {"accounts": [account], "regions": list(regions), "parameter_overrides": overrides.get(account, {})}
            for account in accounts
        ]
        ok(self.aws.stack_set(**{"name": "old", "template_body": TEMPLATE, "stack_instances": groups, **old}))
        ok(self.aws.stack_set(**{"name": "new", "template_body": TEMPLATE, **new}))
        self.world.clear_calls()
        return self.stacks("old")

    def stacks(self, name):
        """Return what a move has to keep of each sound stack."""
        return {
            (row["account"], row["region"]): {
                key: row[key] for key in ("stack_id", "overrides", "parameters", "changes")
            }
            for row in self.world.snapshot(name)["instances"]
            if row["detailed_status"] == "SUCCEEDED"
        }

    def journaled(self):
        return json.loads(self.journal.read_text())["stacks"]

    def has_moved(self, stacks):
        assert self.stacks("new") == stacks
        assert not stacks.keys() & self.stacks("old").keys()
        assert (self.world.deleted_stacks(), self.world.retained_stacks(), self.journaled()) == ([], [], [])

    @contextmanager
    def intercepting(self, intercept):
        """`intercept(action, send)` stands between the task and AWS."""
        call = self.world.call
        self.world.call = lambda service, action, *rest: intercept(action, lambda: call(service, action, *rest))
        try:
            yield
        finally:
            del self.world.call

    def killed(self, at, reached=True, action=None, **arguments):
        """Run until call number `at` (of `action`), which AWS gets or not. Say whether the task got that far."""
        numbers = count()

        def intercept(name, send):
            if action not in (None, name) or next(numbers) < at:
                return send()
            if reached:
                send()
            raise Killed

        try:
            with self.intercepting(intercept):
                ok(self(**arguments))
        except Killed:
            return True
        return False

    def meanwhile(self, action, event, **arguments):
        """Run the task, and let `event` happen just before its first call of `action`."""
        events = [event]

        def intercept(name, send):
            if name == action and events:
                events.pop()()
            return send()

        with self.intercepting(intercept):
            return self(**arguments)


def _work(options, connect):
    if options["from_stack_set"] is not None:
        move = wanted_move(options)
        return move_stacks(connect(), move)
    wanted = wanted_import(options)
    return import_stacks(connect(), wanted)
