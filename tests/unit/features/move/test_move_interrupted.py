"""A move that is cut short, and its journal."""

import fcntl
import json
from itertools import count

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import Failure, StackSetError
from stacksets_sandbox import ManualClock, World
from support.faults import under_each_fault
from support.harness import Harness
from support.moves import EAST, FIVE, REGIONS, SELF, SERVICE, TEMPLATE, WEST, Mover
from support.organization import AUDIT, DEV_APP, PROD_WEB
from support.scenes import ok
from support.switches import switched

IMPORT, RELEASE, RESTORE = "ImportStacksToStackSet", "DeleteStackInstances", "UpdateStackInstances"
both_ways = pytest.mark.parametrize("reached", [True, False], ids=["reached", "lost"])
both_models = pytest.mark.parametrize("model", [SELF, {**SERVICE, "managed_execution": True}], ids=["self", "service"])


def kill_at_each_call(aws, folder, model, reached, action=None, **scene):
    """Kill a move at each call in turn, each time in a new organization, and return how many there were."""
    for number in count():
        fresh = switched(Harness(World(clock=ManualClock())), aws.world.switches())
        move = Mover(fresh, folder / f"{action}-{number}.json")
        stacks = move.set_up(model, model, **scene)
        # Operations take a moment, so that the rerun meets the one that the killed run has left.
        fresh.world.configure(operation_seconds=0.2)
        if not move.killed(number, reached, action):
            break
        ok(move())
        move.has_moved(stacks)
    return number


@both_ways
@both_models
def test_a_rerun_finishes_after_a_kill_at_each_call(aws, tmp_path, model, reached):
    assert kill_at_each_call(aws, tmp_path, model, reached, accounts=[PROD_WEB, DEV_APP]) > 30


@both_ways
@both_models
def test_a_rerun_finishes_after_a_kill_at_each_write_of_several_batches(aws, tmp_path, model, reached):
    for action in (RELEASE, IMPORT, RESTORE):
        assert kill_at_each_call(aws, tmp_path, model, reached, action, accounts=FIVE[1:], regions=REGIONS) >= 2


@pytest.mark.parametrize("action", [RELEASE, IMPORT, RESTORE])
@pytest.mark.parametrize("reached", [True, False])
def test_the_dry_run_of_a_rerun_foretells_it(aws, move, action, reached):
    stacks = move.set_up(SERVICE, SERVICE, regions=REGIONS)
    assert move.killed(0, reached, action)
    aws.world.settle()
    aws.converges(move)
    move.has_moved(stacks)


@under_each_fault
def test_passing_faults_lose_nothing(aws, move, fault):
    stacks = move.set_up(regions=REGIONS)
    fault(aws.world)
    ok(move())
    move.has_moved(stacks)


def test_a_rerun_finds_an_operation_that_no_list_shows(aws, move):
    stacks = move.set_up()
    aws.world.configure(operation_seconds=60)
    assert move.killed(0, action=RELEASE)
    aws.world.inject("lagging_list", times=4)
    ok(move())
    move.has_moved(stacks)


def test_the_journal_is_written_before_the_release_and_stays_open_in_version_1(move):
    stacks = move.set_up(accounts=[PROD_WEB])
    assert move.killed(0, False, RELEASE)
    written = json.loads(move.journal.read_text())
    assert written == {
        "version": 1,
        "from_stack_set": "old",
        "to_stack_set": "new",
        "region": EAST,
        "account": "111111111111",
        "last_operation_id": written["last_operation_id"],
        "stacks": [{"stack_id": stacks[PROD_WEB, EAST]["stack_id"], "overrides": {"Size": "large"}}],
    }


def test_a_stopped_task_sends_no_more_and_names_the_journal(aws, move):
    stacks = move.set_up()

    def stop():
        raise StackSetError("Stopped.", Failure.STOPPED)

    result = move.meanwhile("DescribeStackSetOperation", stop)
    assert (result["failed"], result["changed"], str(move.journal) in result["msg"]) == (True, True, True)
    assert [call["action"] for call in aws.world.writes()] == [RELEASE]
    ok(move())
    move.has_moved(stacks)


def test_a_time_out_is_continued(aws, move):
    stacks = move.set_up()
    aws.world.configure(operation_seconds=600)
    result = move(wait_timeout=900)
    assert (result["timed_out"], "1 stack whose move is not finished" in result["msg"]) == (True, True)
    ok(move())
    move.has_moved(stacks)


def test_released_stacks_are_imported_though_the_rest_is_now_refused(aws, move):
    stacks = move.set_up(regions=REGIONS)
    assert move.killed(1, False, IMPORT)
    ok(aws.stack_set(name="old", template_body=TEMPLATE.replace("Topic:", "Other:")))
    assert "another template" in move()["msg"]
    assert len(move.stacks("new")) == 10
    assert move.stacks("new").items() <= stacks.items()


def test_a_source_that_is_deployed_in_between_costs_no_released_stack(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB])
    assert move.killed(0, False, IMPORT)
    ok(aws.instances(name="old", accounts=[PROD_WEB], regions=[EAST]))
    assert "old has made new stacks" in move(check_mode=True)["msg"]
    assert "already holds another stack" in move()["msg"]
    assert (move.stacks("new"), aws.world.deleted_stacks()) == (stacks, [])


def test_the_journal_outlives_both_sets(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB], overrides={PROD_WEB: {"Size": "large"}})
    assert move.killed(0, False, IMPORT)
    for name in ("old", "new"):
        ok(aws.stack_set(name=name, state="absent"))
    ok(aws.stack_set(name="new", template_body=TEMPLATE))
    ok(move())
    assert move.stacks("new") == stacks


def test_a_lost_journal_does_not_pass_for_a_finished_move(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB, DEV_APP])
    assert move.killed(0, False, IMPORT, accounts=[PROD_WEB])
    move.journal.unlink()
    assert f"has not imported: {PROD_WEB} in {EAST}" in aws.refuses(move)
    ok(move(from_stack_set=..., journal_path=..., stack_ids=stacks[PROD_WEB, EAST]["stack_id"]))
    aws.converges(move)
    assert move.stacks("new").keys() == stacks.keys()


def test_stacks_that_arrived_and_left_again_are_not_taken_for_lost(aws, move):
    stacks = move.set_up()
    ok(move())
    ok(move(name="old", from_stack_set="new"))
    assert move.stacks("old") == stacks
    aws.converges(move)
    move.has_moved(stacks)


def test_a_rerun_keeps_to_its_own_accounts(aws, move):
    stacks = move.set_up(accounts=[PROD_WEB, DEV_APP])
    assert move.killed(0, False, IMPORT)
    result = aws.converges(move, accounts=[DEV_APP])
    assert any(f"outside this task's accounts and regions: {PROD_WEB}" in text for text in result["warnings"])
    assert list(move.stacks("new")) == [(DEV_APP, EAST)]
    aws.converges(move)
    move.has_moved(stacks)


def test_another_move_may_use_the_journal_only_once_it_is_finished(aws, move):
    move.set_up(accounts=[PROD_WEB, DEV_APP])
    ok(aws.stack_set(name="third", template_body=TEMPLATE))
    assert move.killed(0, False, IMPORT, accounts=[PROD_WEB])
    assert "belongs to the move from old to new" in aws.refuses(move, name="third", accounts=[DEV_APP])
    ok(move(accounts=[PROD_WEB]))
    aws.converges(move, name="third", accounts=[DEV_APP])


@pytest.mark.parametrize(("account", "region"), [(AUDIT, EAST), (None, WEST)])
def test_sets_of_the_same_names_elsewhere_do_not_share_a_journal(aws, move, account, region):
    move.set_up()
    assert move.killed(0, False, IMPORT)
    aws.account = account
    ok(aws.stack_set(name="new", template_body=TEMPLATE, region=region))
    assert "belongs to the move" in aws.refuses(move, region=region)


def test_a_move_waits_for_another_that_has_the_journal(aws, move):
    stacks = move.set_up()
    with open(f"{move.journal}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "waiting for another move" in move(wait_timeout=5)["msg"]
    assert aws.world.writes() == []
    ok(move())
    move.has_moved(stacks)
    assert list(move.journal.parent.iterdir()) == [move.journal]


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade stacksets.aws"),
        (lambda text: text[:-20], "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: "[" * 100_000, "is damaged"),
        (lambda text: text.replace("arn:aws", "urn"), "is damaged"),
        (lambda text: text.replace('"large"', "7"), "is damaged"),
        (lambda text: text.replace("ansible-v1", "no id"), "is damaged"),
        (lambda text: '{"version": 1, "checksums": {}}', "not a move's journal"),
    ],
)
def test_a_journal_that_cannot_be_used_is_left_alone(aws, move, damage, says):
    move.set_up(accounts=[PROD_WEB])
    assert move.killed(0, False, IMPORT)
    damaged = damage(move.journal.read_text())
    move.journal.write_text(damaged)
    assert says in aws.refuses(move)
    assert move.journal.read_text() == damaged


def test_a_journal_that_cannot_be_written_releases_nothing(aws, move):
    move.set_up()
    move.journal.with_suffix(".json.part").mkdir()
    result = move()
    assert ("cannot be written" in result["msg"], aws.world.writes()) == (True, [])


@pytest.mark.parametrize("kill", [False, True])
def test_a_hidden_value_moves_without_being_written_down(aws, move, kill):
    secret = {"no_log_parameters": ["Size"]}
    stacks = move.set_up(overrides={PROD_WEB: {"Size": "hunter2-secret", "Owner": "ops"}})
    seen = [move(check_mode=True, **secret)]
    if kill:
        assert move.killed(1, False, IMPORT, **secret)
        seen += [move.journal.read_text(), move(check_mode=True)]
    seen.append(ok(move(**secret)))
    assert "hunter2" not in repr(seen)
    move.has_moved(stacks)
