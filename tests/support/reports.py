"""Fleets to report on, and the report module's code in this process."""

import os
from pathlib import Path

from ansible_collections.stacksets.aws.plugins.module_utils._features.report.options import REPORT, read_report_request
from ansible_collections.stacksets.aws.plugins.module_utils._features.report.run import write_report
from stacksets_sandbox import ManualClock, World, default_organization, generate_organization
from support.harness import Harness
from support.organization import DEV_APP, PROD_EU_APP

BASELINE = (Path(__file__).resolve().parents[2] / "examples/files/baseline.yml").read_text()
TOLERANT = {"failure_tolerance_percentage": 100, "max_concurrent_percentage": 100}
# No comma: a list option splits text at it.
HOSTILE = (
    "</td></script><img src=x onerror=alert(1)>\"'&amp; `a``b` \\| x | [l](http://127.0.0.1/) @all **b** {{ 6 * 7 }}"
)


def report(aws, path, **arguments):
    def task(options, connect):
        request = read_report_request(options)
        return write_report(connect(), request, os.replace)

    return aws.run(REPORT, task, {"path": str(path), **arguments})


def deploy(aws, name="baseline", units=("/Workloads",), regions=("us-east-1", "eu-west-1"), **arguments):
    group = {"deployment_targets": {"organizational_unit_ids": list(units)}, "regions": list(regions)}
    definition = {
        "name": name,
        "template_body": BASELINE,
        "permission_model": "SERVICE_MANAGED",
        "stack_instances": [group],
        "operation_preferences": TOLERANT,
        "ignore_failed_instances": True,
    }
    result = aws.stack_set(**{**definition, **arguments})
    assert not result["failed"], result["msg"]
    return result


def drift(aws, account, region, name="baseline"):
    aws.world.drift(name, account, region, "AuditLog", "/RetentionInDays", "30", "1")
    aws.world.call("cloudformation", "DetectStackSetDrift", {"StackSetName": name}, aws.world.access_key(None))
    aws.world.settle()


def deploy_with_trouble(aws, **arguments):
    """Of 10 instances, both of prod-eu fail, and one of dev has drifted."""
    aws.world.fail_account(PROD_EU_APP, "already_exists")
    deploy(aws, **arguments)
    drift(aws, DEV_APP, "eu-west-1")


def large_fleet(accounts, ous=20):
    return Harness(World(generate_organization(accounts, ous), ManualClock()))


def hostile_fleet():
    """With HOSTILE in every text that users or AWS choose. Returns the harness and the report's arguments."""
    organization = default_organization()
    organization["organizational_units"][1]["organizational_units"][2].update(
        name=HOSTILE.replace("/", ""), accounts=[{"id": DEV_APP, "name": HOSTILE}]
    )
    aws = Harness(World(organization, ManualClock()))
    aws.world.fail_account(DEV_APP, f"ResourceLogicalId:{HOSTILE}, line\n\n# two\u202e")
    plan = deploy(aws, description=HOSTILE)["plan"]
    plan.update(changes=[HOSTILE], checksum=HOSTILE, targets_removed={"us-east-1": [HOSTILE]})
    return aws, {"title": HOSTILE, "plans": {HOSTILE: {"failed": True, "msg": HOSTILE, "plan": plan}}}
