"""Random organizations, tasks, faults and kills, against promises that must always hold.

STACKSETS_MODEL_SCENARIOS sets the length of the run, and STACKSETS_MODEL_SEED picks other scenarios.
"""

from collections import Counter

import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._engine import marked_overrides
from ansible_collections.stacksets.aws.plugins.module_utils._model.errors import Failure
from hypothesis import event
from stacksets_sandbox import World
from support.model_runs import NAME, SHARDS, Killed, Stage, play_shard
from support.oracle import expect, instances_of, parameters_after
from support.scenarios import PASSING_FAULTS, env_of, name_of, scenarios
from support.scenes import warned

# Random tasks can be wrong in these ways. Any other refusal is a fault.
REFUSALS = {
    Failure.AMBIGUOUS_OVERRIDES,
    Failure.OUTSIDE_ITS_OUS,
    Failure.WOULD_ENROL_OU,
    Failure.UNDELETABLE,
    Failure.UNMATCHED_TAGS,
    Failure.MISSING_SET,
    Failure.MISSING_INSTANCE,
}
# A collection that refused everything would keep every other promise. A long run reaches about 0.98 and 0.87, and
# the 25 scenarios of a short one scatter widely.
LEAST_CONVERGING_SCENARIOS, LEAST_CONVERGING_STEPS = 0.75, 0.55


def units_removed(result):
    return {unit for units in result["plan"]["targets_removed"].values() for unit in units}


def targets_added(result):
    return {(unit, region) for region, units in result["plan"]["targets_added"].items() for unit in units}


class MortalWorld(World):
    calls_left = None

    def call(self, *arguments):
        try:
            return super().call(*arguments)
        finally:
            if self.calls_left is not None:
                self.calls_left -= 1
                if self.calls_left == 0:
                    raise Killed


@pytest.mark.parametrize("shard", range(SHARDS))
def test_promises_hold(shard, monkeypatch):
    # These sets are so small that reading each instance would be cheaper than going by the marks.
    monkeypatch.setattr(marked_overrides, "calls_worth", lambda instances: 1000 * instances)
    tally = Counter()

    def play(scenario):
        converged = Run(scenario).play()
        tally.update(scenarios=1, converging=any(converged), steps=len(converged), converged=sum(converged))

    play_shard(shard, scenarios(), play)
    print(dict(tally))
    assert tally["converging"] >= LEAST_CONVERGING_SCENARIOS * tally["scenarios"], tally
    assert tally["converged"] >= LEAST_CONVERGING_STEPS * tally["steps"], tally


class Run(Stage):
    def __init__(self, scenario):
        super().__init__(scenario, MortalWorld)
        self.approval = {}

    def play(self):
        """Say for each step whether it ended with all that its task wants."""
        converged = []
        for step in self.scenario.steps:
            self.change_organization(step.event)
            converged.append(self.play_step(step))
        return converged

    def change_organization(self, change):
        action, account, *unit = change or (None, None)
        if action == "suspend_account":
            self.world.suspend_account(account)
            self.tree.suspended.add(account)
        elif action and account in self.tree.accounts:
            self.world.move_account(account, *unit)
            self.tree.moved.add(account)
        elif action:
            self.world.add_account(account, *unit, name_of(account), {"env": env_of(account)})
        if unit:
            self.tree.accounts[account] = unit[0]
        self.world.settle()

    def task(self, step, **extra):
        self.world.clear_calls()
        result = getattr(self.aws, step.module)(**self.options(step.arguments), **self.approval, **extra)
        assert "approval_void" not in result, result["msg"]
        return result

    def play_step(self, step):
        before, self.approval = self.world.snapshot(NAME), {}
        dry = self.task(step, check_mode=True)
        assert self.world.writes() == []
        if dry["failed"] or any("A real run fails here" in warning for warning in dry["warnings"]):
            real = self.task(step)
            assert real["failed"], dry
            assert self.aws.last_failure in REFUSALS, real["msg"]
            assert self.world.writes() == []
            event("refused")
            return False
        expected = expect(self.tree, step.module, step.arguments, instances_of(before), self.service_managed)
        if step.arguments.get("state") == "absent" and any(kind == "denied" for kind, _times, _skip in step.faults):
            # Without the organization, a task has to go by the OU that an instance reports.
            expected.may_go |= {place for place in instances_of(before) if place[0] in self.tree.moved}
        # An approval that only its own work has touched has to hold through every fault, kill and rerun.
        if step.approved and not (step.foreign_seconds and "Secret" in str(step.arguments)):
            self.approval = {"expected_plan": dry["plan"]["checksum"]}
            # An approved removal names every account, which can take other calls, and so another number of steps.
            dry["plan"]["sequential_steps"] = self.task(step, check_mode=True)["plan"]["sequential_steps"]
        cure = self.cure_for_what_cannot_go(step, expected)
        if cure:
            result = self.task(step)
            assert not result["failed"] or cure in result["msg"], result["msg"]
            self.check_nothing_else_is_touched(before, expected)
            if not result["failed"]:
                self.check_converged(step, before, expected)
            return not result["failed"]
        if step.failing_delete and not step.arguments.get("retain_stacks") and self.with_a_stack(expected.doomed):
            return self.play_failed_deletion(step, before, expected)
        self.troubled_run(step, dry, before, expected)

        rerun = self.task(step)
        if rerun["failed"] and self.may_refuse_by_now(step, expected):
            assert self.world.writes() == []
            self.check_nothing_else_is_touched(before, expected)
            return False
        assert not rerun["failed"], rerun["msg"]
        self.world.settle()
        self.check_nothing_else_is_touched(before, expected)
        self.check_converged(step, before, expected)

        idle = self.task(step)
        assert (idle["failed"], idle["changed"], self.world.writes()) == (False, False, []), idle
        if any(overrides is not None for overrides in expected.wanted.values()):
            self.play_aftermath(step, expected)
        return True

    def with_a_stack(self, places):
        found = instances_of(self.world.snapshot(NAME))
        return sorted(place for place in places if found[place]["deployments"])

    def play_failed_deletion(self, step, before, expected):
        """AWS leaves such an instance INOPERABLE. The task names it, and the cure that it gives finishes the work."""
        account, _region = self.with_a_stack(expected.doomed)[0]
        self.world.fail_account(account, actions=["DELETE"])
        result = self.task(step)
        self.world.heal_account()
        assert result["failed"], result
        assert account in result["msg"], result["msg"]
        self.check_nothing_else_is_touched(before, expected)
        assert (self.task(step)["failed"], self.aws.last_failure) == (True, Failure.UNDELETABLE)
        self.approval = {}
        cured = self.task(step, detach_unreachable=True)
        if cured["failed"]:
            assert self.may_refuse_by_now(step, expected), cured["msg"]
            return False
        self.world.settle()
        self.check_nothing_else_is_touched(before, expected)
        self.check_converged(step, before, expected)
        assert account in {stack["account"] for stack in self.world.retained_stacks()}
        event("failed deletion")
        return True

    def may_refuse_by_now(self, step, expected):
        if self.aws.last_failure is Failure.MISSING_INSTANCE:
            # After someone else's update a secret is sent again, which a canary in a suspended account cannot do.
            return step.foreign_seconds and "Secret" in str(step.arguments) and self.tree.suspended
        # After a removal, nothing vouches for a target that AWS does not list and that has no instance.
        return self.hides_targets and expected.doomed and self.aws.last_failure is Failure.WOULD_ENROL_OU

    def play_aftermath(self, step, expected):
        """Whatever others do to overrides, and however that is buried or forgotten, the task puts them right."""
        self.approval = {}
        managed = sorted(
            place
            for place, overrides in expected.wanted.items()
            if overrides is not None and place[0] not in self.tree.suspended | self.tree.moved
        )
        if not (managed and step.aftermath):
            return
        for happening, number in step.aftermath:
            self.let_happen(happening, number, managed[number % len(managed)])
            self.world.settle()
            self.world.clock.sleep(number % 2 * 300)
        result = self.task(step)
        assert not result["failed"], result["msg"]
        self.world.settle()
        found = instances_of(self.world.snapshot(NAME))
        assert {place: found[place]["overrides"] for place in managed} == {
            place: expected.wanted[place] for place in managed
        }
        idle = self.task(step)
        assert (idle["failed"], idle["changed"]) == (False, False), idle
        event(f"aftermath, overrides read afterwards: {bool(self.world.calls(action='DescribeStackInstance'))}")

    def let_happen(self, happening, number, place):
        if happening == "override":
            request = {"ParameterOverrides": [{"ParameterKey": "Size", "ParameterValue": "foreign"}]}
            self.world.start_foreign_operation(NAME, 1, accounts=[place[0]], regions=[place[1]], params=request)
        elif happening == "detect_drift":
            self.world.start_foreign_operation(NAME, 1, "DETECT_DRIFT")
        elif happening == "forget":
            # Only old operations are forgotten. Nobody could know of one that is gone while reads still lag behind it.
            self.world.clock.sleep(3600)
            self.world.forget_operations(NAME, keep=number % 4)
        else:
            stored = self.world.snapshot(NAME)
            text, size = stored["template"], {"Size": stored["parameters"]["Size"]}
            first = (
                {"template_body": text.replace("  Size: {Type: String, Default: s}\n", "")}
                if happening == "drop_parameter"
                else {"template_body": text + "Metadata: {Note: buried}\n"}
            )
            for arguments in (first, {"template_body": text, "parameters": size, "purge_parameters": False}):
                result = self.aws.stack_set(**self.options(arguments))
                assert not result["failed"], result["msg"]

    def cure_for_what_cannot_go(self, step, expected):
        """Two kinds of instance may be beyond any delete. The task then has to fail with the way out."""
        accounts = {account for account, _region in expected.doomed | expected.may_go}
        if accounts & self.tree.suspended and not step.arguments.get("retain_stacks"):
            return "retain_stacks: true"
        if accounts & self.tree.moved and self.scenario.switches.get("moved_account_addressed_by") == "current_ou":
            return "move it back"
        return None

    def troubled_run(self, step, dry, before, expected):
        # No list lags behind an operation that is old enough to be forgotten.
        ages = [
            self.world.clock.now() - item["ended"] for item in (before or {}).get("operations", ()) if item["ended"]
        ]
        forgotten = before and before["instances"] and all(age >= 3600 for age in ages)
        for kind, times, skip in step.faults:
            if not (forgotten and kind == "lagging_list"):
                self.world.inject(kind, times=times, skip=skip)
        if step.failing_account:
            self.world.fail_account(step.failing_account, actions=["CREATE", "UPDATE"])
        if step.foreign_seconds and before:
            self.world.start_foreign_operation(NAME, step.foreign_seconds)
        self.world.calls_left = step.kill_after
        try:
            result = self.task(step, wait=step.waits)
        except Killed:
            result = None
        self.world.calls_left = None
        self.world.clear_faults()
        self.world.heal_account()
        event("killed" if result is None else "failed" if result["failed"] else f"changed={result['changed']}")
        if result is None or not step.waits or any(kind not in PASSING_FAULTS for kind, _times, _skip in step.faults):
            return
        if step.foreign_seconds and "Secret" in str(step.arguments.get("parameters")):
            # Someone else's update may have set the secret otherwise, so it is sent again.
            return
        if result["failed"]:
            failed = {instance["account"] for cause in result.get("failures", ()) for instance in cause["instances"]}
            assert failed == {step.failing_account}, result["msg"]
            return
        # A checksum names the set's newest operation.
        moved_on = {"checksum": None} if step.foreign_seconds else {}
        if self.hides_targets and (expected.doomed or dry["plan"]["targets_removed"]):
            # Such a target can only be inferred. Where a removal ends the grounds for that, the task makes sure of it.
            moved_on["targets_added"] = None
            assert targets_added(dry) <= targets_added(result)
        elif expected.doomed and self.scenario.switches.get("filtered_delete_target") == "dropped":
            # AWS ends a target along with its last instance. The wanted OUs below it then become targets themselves.
            moved_on["targets_added"] = None
            surprises = targets_added(result) - targets_added(dry)
            assert targets_added(dry) <= targets_added(result)
            assert all(self.lay_below_a_target(unit, region, before) for unit, region in surprises), surprises
        deletes_set = dry["plan"]["stack_set"] == "delete"
        if (self.hides_targets and deletes_set) or warned(dry, "AWS does not list the regions"):
            moved_on["targets_removed"] = None
            assert units_removed(result) == units_removed(dry)
        assert (result["changed"], {**result["plan"], **moved_on}) == (dry["changed"], {**dry["plan"], **moved_on})
        self.world.settle()
        self.check_converged(step, before, expected)
        self.check_plan_names_what_happened(result["plan"], before)

    def lay_below_a_target(self, unit, region, before):
        return any(region in before["targets"].get(above, ()) for above in self.tree.above(unit))

    def check_nothing_else_is_touched(self, before, expected):
        old, new = instances_of(before), instances_of(self.world.snapshot(NAME))
        for place, was in old.items():
            if place in expected.doomed | expected.may_go:
                continue
            assert place in new, f"{place} was deleted"
            if was["deployments"]:
                assert new[place]["stack_id"] == was["stack_id"], f"{place} was replaced"
            if expected.wanted.get(place) is None:
                assert new[place]["overrides"] == was["overrides"], place
            if place not in expected.wanted and place not in expected.rolled_out:
                assert new[place]["deployments"] == was["deployments"], f"{place} was deployed to"
        assert set(new) - set(old) <= set(expected.wanted)

    def check_converged(self, step, before, expected):
        after = self.world.snapshot(NAME)
        old, new = instances_of(before), instances_of(after)
        assert not expected.doomed & set(new)
        if step.module == "stack_set" and step.arguments.get("state") == "absent":
            assert after is None
        if "template_body" in step.arguments:
            assert after["template"] == step.arguments["template_body"]
            assert after["parameters"] == parameters_after(step.arguments, before)
            assert after["tags"] == step.arguments.get("tags", before["tags"] if before else {})
        for place, overrides in expected.wanted.items():
            if place[0] not in self.tree.suspended:
                assert new[place]["deployments"], f"{place} has no stack"
                assert overrides in (None, new[place]["overrides"]), place
        for place in expected.rolled_out | (expected.wanted.keys() - old.keys()):
            if place[0] not in self.tree.suspended:
                row = new[place]
                assert (row["status"], row["template"]) == ("CURRENT", after["template"]), place
                assert row["parameters"] == {**after["parameters"], **row["overrides"]}, place

    def check_plan_names_what_happened(self, plan, before):
        def places(*keys):
            listed = {
                (account, region) for key in keys for region, accounts in plan[key].items() for account in accounts
            }
            return {place for place in listed if place[0] not in self.tree.suspended}

        def active(snapshot):
            return {place: row for place, row in instances_of(snapshot).items() if place[0] not in self.tree.suspended}

        old, new = active(before), active(self.world.snapshot(NAME))
        assert set(old) - set(new) == places("to_delete", "to_detach")
        deployed = {
            place for place, row in new.items() if row["deployments"] > old.get(place, {}).get("deployments", 0)
        }
        assert deployed == places("to_create", "to_update")
