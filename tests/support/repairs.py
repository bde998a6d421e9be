"""Runs cfn_stack_set_repair, and breaks stacks for it."""

from ansible_collections.stacksets.aws.plugins.module_utils._features.drift.run import (
    DRIFT,
    detect_drift,
    wanted_detection,
)
from ansible_collections.stacksets.aws.plugins.module_utils._features.repair.options import REPAIR, wanted_repair
from ansible_collections.stacksets.aws.plugins.module_utils._features.repair.run import repair
from support.scenes import ALL_AT_ONCE, NAME, R1, failed, instance, ok

ROLE = {"member_role_name": "Mender"}


def repairer(aws, folder, name=NAME):
    def work(options, connect):
        wanted = wanted_repair(options)
        return repair(connect(), wanted)

    def task(**arguments):
        return aws.run(REPAIR, work, {"name": name, "journal_path": str(folder / "journal.json"), **ROLE, **arguments})

    return task


def detect(aws, name=NAME):
    return ok(
        aws.run(DRIFT, lambda options, connect: detect_drift(connect(), wanted_detection(options)), {"name": name})
    )


def get_stuck(aws, *accounts, name=NAME, **failure):
    """Let an update and its rollback fail in these accounts."""
    for account in accounts:
        aws.world.fail_account(account, rollback_fails=True, **failure)
    everywhere = {"operation_preferences": ALL_AT_ONCE}
    return failed(aws.stack_set(name=name, tags={"release": "stuck"}, **everywhere, **ROLE))


def delete_by_hand(aws, account, region=R1):
    request = {"StackName": instance(aws, account, region)["stack_id"]}
    aws.world.call("cloudformation", "DeleteStack", request, aws.world.access_key(account), region)
    aws.world.settle()


def statuses(result):
    return {row["account"]: row["status"] for row in result["repairs"]}
