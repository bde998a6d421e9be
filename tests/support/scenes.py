"""Starting points for tests of the two main modules, and short ways to read the truth from the sandbox."""

import json

from stacksets_sandbox import ManualClock, World, generate_organization
from support import organization
from support.harness import Harness

NAME = "baseline"
R1, R2, R3 = "us-east-1", "eu-west-1", "ap-southeast-2"
REGIONS = [
    *("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1", "eu-west-1", "eu-west-2"),
    *("eu-west-3", "eu-central-1", "eu-north-1", "ap-south-1", "ap-northeast-1", "ap-northeast-2", "ap-northeast-3"),
    *("ap-southeast-1", "ap-southeast-2"),
]
# X holds A and B, and Y holds C.
X, Y = organization.PROD, organization.DEV
A, B, C = organization.PROD_WEB, organization.PROD_DATA, organization.DEV_APP
SECRET, OTHER_SECRET = "correct-horse-battery", "staple-tr0ubador"
DELEGATED = "DELEGATED_ADMIN"
ALL_AT_ONCE = {
    "max_concurrent_percentage": 100,
    "failure_tolerance_percentage": 100,
    "region_concurrency_type": "PARALLEL",
}


def template(topic="Topic", **parameters):
    """YAML with the parameter P, whose default is d, and these others."""
    declared = {"P": {"Default": "d"}, **parameters}
    lines = [f"  {name}: {json.dumps({'Type': 'String', **rules})}" for name, rules in declared.items()]
    return "\n".join(["Parameters:", *lines, "Resources:", f"  {topic}:", "    Type: AWS::SNS::Topic", ""])


OLD, NEW = template(), template("Renamed")
# A rollout's change, and the definition that it replaces.
CHANGE = {"name": NAME, "template_body": NEW, "parameters": {"P": "new"}, "tags": {"release": "2"}}
BEFORE = {"template_body": OLD, "parameters": {"P": "old"}, "tags": {"release": "1"}}
WITH_SECRET = template(Token={"NoEcho": True})


def large_template(size, filler="x"):
    """Of exactly this many bytes."""
    head = OLD + "Metadata:\n  Note: a"
    count, rest = divmod(size - len(head) - 1, len(filler.encode()))
    return head + filler * count + "a" * rest + "\n"


def ok(result):
    assert not result["failed"], result["msg"]
    return result


def failed(result):
    assert result["failed"], result
    return result


def approved(task, **options):
    """The options, with the checksum of their dry run."""
    options = {"name": NAME, **options}
    return {**options, "expected_plan": ok(task(**options, check_mode=True))["plan"]["checksum"]}


def in_accounts(*accounts, regions=(R1,), **more):
    return {"accounts": list(accounts), "regions": list(regions), **more}


def in_units(*units, regions=(R1,), overrides=None, **targets):
    group = {"deployment_targets": {"organizational_unit_ids": list(units), **targets}, "regions": list(regions)}
    return group if overrides is None else {**group, "parameter_overrides": overrides}


def self_managed(aws, *accounts, regions=(R1,), **options):
    """Create the set, and return the options that did."""
    groups = {"stack_instances": [in_accounts(*accounts, regions=regions)]} if accounts else {}
    return _created(aws, {**groups, **options})


def service_managed(aws, *units, regions=(R1,), **options):
    groups = {"stack_instances": [in_units(*units, regions=regions)]} if units else {}
    return _created(aws, {"permission_model": "SERVICE_MANAGED", **groups, **options})


def _created(aws, options):
    options = {"name": NAME, "template_body": OLD, **options}
    ok(aws.stack_set(**options))
    aws.world.clear_calls()
    return options


def fleet(accounts, ous=1, switches_of=None):
    """A harness on a generated organization, and its member accounts."""
    aws = Harness(World(generate_organization(accounts, ous), ManualClock()))
    for name, value in switches_of.world.switches().items() if switches_of else ():
        aws.world.set_switch(name, value)
    return aws, [str(100_000_000_001 + index) for index in range(accounts)]


def live(aws, name=NAME):
    return aws.world.snapshot(name)


def grid(accounts, regions=(R1,)):
    return {(account, region) for account in accounts for region in regions}


def places(aws):
    return {(each["account"], each["region"]) for each in live(aws)["instances"]}


def instance(aws, account, region=R1):
    (found,) = (each for each in live(aws)["instances"] if (each["account"], each["region"]) == (account, region))
    return found


def by_account(aws, key, region=R1):
    return {each["account"]: each[key] for each in live(aws)["instances"] if each["region"] == region}


def deleted(aws):
    return {(stack["account"], stack["region"]) for stack in aws.world.deleted_stacks()}


def retained(aws):
    return {(stack["account"], stack["region"]) for stack in aws.world.retained_stacks()}


def written(result):
    """The write calls of a result from `converges`."""
    return [call["action"] for call in result["writes"]]


def sent(result, action):
    """The request of the one call of this kind."""
    (request,) = (call["params"] for call in result["writes"] if call["action"] == action)
    return request


def diff_text(result):
    return "".join(part.get(key, "") for part in result["diff"] for key in ("before", "after", "prepared"))


def warned(result, *words):
    return any(all(word in warning for word in words) for warning in result["warnings"])


def lacking(text, *words):
    """The words that the text does not hold; for `assert not lacking(...)`."""
    return [(word, text) for word in words if word not in text]


def after(aws, monkeypatch, seconds, event):
    """Let something happen once, while a task sleeps, when this much virtual time has passed."""
    clock, pending = aws.world.clock, [event]
    due, sleep = clock.now() + seconds, clock.sleep

    def sleep_and_see(pause):
        sleep(pause)
        if pending and clock.now() >= due:
            pending.pop()()

    monkeypatch.setattr(clock, "sleep", sleep_and_see)


def built_in():
    """A harness of its own on the built-in organization, with the default switches."""
    return Harness(World(clock=ManualClock()))


def before_call(aws, monkeypatch, action, event, skip=0):
    """Let something happen once, just before AWS gets a call of this kind."""
    call, countdown = aws.world.call, [skip]

    def call_after_event(service, name, *rest):
        if name == action:
            countdown[0] -= 1
            if countdown[0] == -1:
                event()
        return call(service, name, *rest)

    monkeypatch.setattr(aws.world, "call", call_after_event)


def hide_account_states(aws, monkeypatch):
    """Answer as the oldest botocore does, which shows no account's state."""
    call = aws.world.call

    def without_states(*request):
        reply = call(*request)
        for account in reply.get("Accounts", ()):
            account.pop("State", None)
            account.pop("Status", None)
        return reply

    monkeypatch.setattr(aws.world, "call", without_states)


# The last wave is B.
WAVES = [{"accounts": [C]}, {"accounts": [A]}]


def running(aws, region=R1):
    """The accounts whose stacks have the template of CHANGE, or any of its values."""
    instances = [item for item in live(aws)["instances"] if item["region"] == region and item["parameters"]]
    return {item["account"] for item in instances if item["template"] == NEW or item["parameters"].get("P") == "new"}


def operations(aws, name=NAME):
    """The set's operations, oldest first, each with the accounts that it reached."""
    started = sorted(live(aws, name)["operations"], key=lambda item: item["started"])
    return [{**item, "accounts": {row["account"] for row in item["results"]}} for item in started]
