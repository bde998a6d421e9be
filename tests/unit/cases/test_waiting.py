"""Reported against other tools: collisions, doubled operations, throttling and slow reads."""

from collections import Counter

from support.scenes import (
    ALL_AT_ONCE,
    NAME,
    NEW,
    R1,
    REGIONS,
    A,
    B,
    by_account,
    fleet,
    grid,
    in_accounts,
    instance,
    live,
    ok,
    places,
    self_managed,
)


def test_a_new_template_and_account_without_waiting_do_not_collide(aws):
    self_managed(aws, A)
    aws.world.configure(operation_seconds=60)
    options = {"name": NAME, "template_body": NEW, "stack_instances": [in_accounts(A, B)], "wait": False}
    dry = ok(aws.stack_set(**options, check_mode=True))
    assert aws.world.writes() == []

    result = ok(aws.stack_set(**options))

    assert result["plan"] == dry["plan"]
    assert [(call["action"], call["error"]) for call in aws.world.writes()] == [
        ("UpdateStackSet", None),
        ("CreateStackInstances", None),
    ]
    assert [each["status"] for each in result["operations"]] == ["SUCCEEDED", "RUNNING"]
    aws.world.settle()
    assert by_account(aws, "template") == {A: NEW, B: NEW}
    aws.is_idle(aws.stack_set, **options)


def test_a_lost_response_to_a_create_makes_one_operation(aws):
    self_managed(aws)
    aws.world.inject("lost_response", "CreateStackInstances")
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A))
    assert result["writes"][0]["error"] == "ConnectionLost"
    assert len(live(aws)["operations"]) == len(result["operations"]) == 1
    assert by_account(aws, "deployments") == {A: 1}


def test_another_operation_is_waited_out_and_thirty_accounts_take_one_operation(aws):
    aws, accounts = fleet(30, 1, aws)
    self_managed(aws)
    aws.world.start_foreign_operation(NAME, 300)

    result = aws.converges(aws.instances, name=NAME, **in_accounts(*accounts))

    foreign, ours = live(aws)["operations"]
    assert ours["created"] >= foreign["ended"]
    assert [call["action"] for call in result["writes"] if not call["error"]] == ["CreateStackInstances"]
    assert places(aws) == grid(accounts)


def test_under_managed_execution_another_account_is_submitted_at_once(aws):
    self_managed(aws, managed_execution=True)
    aws.world.start_foreign_operation(NAME, 600, "CREATE", accounts=[A], regions=[R1])
    began = aws.world.clock.now()

    result = ok(aws.instances(name=NAME, wait=False, **in_accounts(B)))

    assert result["changed"]
    assert aws.world.clock.now() - began < 5
    assert [call["params"]["Accounts"] for call in aws.world.writes()] == [[B]]
    aws.world.settle()
    assert by_account(aws, "status") == {A: "CURRENT", B: "CURRENT"}
    aws.is_idle(aws.instances, name=NAME, **in_accounts(B))


def test_throttled_polls_back_off_and_succeed(aws):
    self_managed(aws)
    aws.world.inject("throttling", "DescribeStackSetOperation", times=12)
    result = aws.converges(aws.instances, name=NAME, **in_accounts(A))
    times = [call["time"] for call in result["calls"] if call["error"] == "Throttling"]
    assert len(times) == 12
    assert times[-1] - times[-2] > 5 * (times[1] - times[0]) > 0
    assert instance(aws, A)["status"] == "CURRENT"


def test_800_accounts_in_8_regions_are_read_by_the_page(aws):
    aws, accounts = fleet(800, 1, aws)
    options = self_managed(aws, *accounts, regions=REGIONS[:8], operation_preferences=ALL_AT_ONCE)

    result = aws.is_idle(aws.stack_set, **options)

    calls = Counter(call["action"] for call in aws.world.calls())
    assert result["instance_counts"]["total"] == 6400
    assert calls["ListStackInstances"] == 64
    assert calls.total() <= 64 + 3
