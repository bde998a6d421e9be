"""Changes that ship in waves, while alarms trip, accounts fail, runs are killed and a second pipeline writes.

No instance gets a change before its wave, no gate is skipped, and the same command always goes on. After a rollback,
each instance has the old definition or is named.
"""

from collections import Counter
from contextlib import suppress
from random import Random
from typing import NamedTuple

import pytest
from stacksets_sandbox import AwsError, SandboxError, World
from support.model_runs import NAME, SHARDS, Killed, Stage, play_shard
from support.oracle import instances_of, parameters_after
from support.pull_requests import Pipeline
from support.scenarios import MANAGEMENT, shipping_scenarios

WRITES = ("UpdateStackSet", "UpdateStackInstances", "CreateStackInstances", "DeleteStackInstances")
PAUSE, ALARM = 600, "errors"
# A wave may begin this long after an alarm has tripped, since a task reads the set again after its pause.
GRACE = 100


class Write(NamedTuple):
    operation_id: str
    # The set just before it.
    stored: dict
    at: float
    run: object
    through_wave: int | None
    # Whether the run has had every chance to see that the alarm is on.
    is_late: bool
    goes_back: bool
    contested: bool


class WatchedWorld(World):
    """Tells of the pipeline's writes, lets things happen before some of its calls, and kills it after one."""

    on_write = None

    def watch(self, on_write, events):
        """`events` has what happens at a moment such as ("before", "call", 12) or ("after", "write", 1)."""
        self.on_write, self.events, self.made = on_write, events, Counter()

    def call(self, service, action, params=None, *rest):
        on_write, self.on_write = self.on_write, None
        if on_write is None:
            return super().call(service, action, params, *rest)
        # In the moment between a task's last look and its write, no other task can run from start to end.
        kind = "write" if action in WRITES else "call"
        self.made[kind] += 1
        try:
            self.events.pop(("before", kind, self.made[kind]), bool)()
            stored = self.snapshot(NAME) if kind == "write" else None
            reply = super().call(service, action, params, *rest)
            if stored:
                on_write(params, stored)
            return reply
        finally:
            self.events.pop(("after", kind, self.made[kind]), bool)()
            self.on_write = on_write


def kill():
    raise Killed


@pytest.mark.parametrize("shard", range(SHARDS))
def test_waves_keep_their_promises(shard, tmp_path_factory):
    tally, folder = Counter(), tmp_path_factory.mktemp("plans")

    def play(drawn):
        run = Run(drawn[0], folder, tally)
        for entry, rival, seed in drawn[1]:
            run.ship(entry, rival, Random(seed))

    play_shard(shard, shipping_scenarios(), play)
    print(dict(tally))
    # A collection that refused everything would keep every other promise.
    assert tally["finished"] + tally["went back"] >= 0.3 * tally["changes"], tally


def definition(row):
    return {"template": row["template"], "tags": row["tags"], **(row["parameters"] or {})}


def without_secret(values):
    """A hidden value cannot be taken back."""
    return {key: value for key, value in values.items() if key != "Secret"}


class Run(Stage):
    def __init__(self, scenario, folder, tally):
        super().__init__(scenario, WatchedWorld)
        self.pipeline, self.tally, self.before = Pipeline(self.aws, folder), tally, None
        (folder / "plan.json").unlink(missing_ok=True)
        for step in scenario.steps:
            getattr(self.aws, step.module)(**self.options(step.arguments))

    def ship(self, entry, rival, random):
        self.world.heal_account()
        self.world.settle()
        self.world.clock.sleep(2 * PAUSE)
        self.set_alarm("OK")
        gates = {"wave_pause": random.choice([0, PAUSE]), "wave_alarms": [ALARM]}
        self.entry = self.options({**entry, **gates, "rollback": random.choice(["", "previous"])})
        self.earlier = self.before
        self.before, self.random, self.rival = self.world.snapshot(NAME), random, rival
        self.contested, self.rivalled, self.hotfixed, self.writes = False, False, set(), []
        planned = self.pipeline.plan([self.entry])
        assert self.world.writes() == []
        self.tally.update(changes=1, refused=planned["failed"])
        if planned["failed"]:
            return
        self.plan = self.pipeline.data()["plans"][NAME]
        self.wave_of = {
            (account, region): wave["number"]
            for wave in self.plan["waves"]
            for region, accounts in wave["instances"].items()
            for account in accounts
        }
        for _run in range(random.randint(1, 3)):
            self.troubled_run()
            self.world.clock.sleep(random.choice([0, 0, 300, 2 * PAUSE]))
        (self.go_back if random.random() < 0.5 else self.finish)()
        self.world.settle()
        self.check_writes()
        self.tally.update(contested=self.contested)

    def apply(self, events=None, tripped=False, **options):
        """Return the set's outcome, or None where the run was killed."""
        self.tripped, self.too_late, self.number = None, tripped, object()
        self.through_wave = options.get("through_wave")
        self.set_alarm("ALARM" if tripped else "OK")
        self.world.watch(self.note_write, events or {})
        try:
            result = self.pipeline.apply([self.entry], **{key: value for key, value in options.items() if value})
        except Killed:
            self.tally.update(killed=1)
            return None
        finally:
            self.world.on_write = None
        if result.get("approval_void") and not self.contested:
            # What a rollback cannot undo may make the same change more than the plan has shown.
            assert any(write.goes_back for write in self.writes), result["msg"]
            self.contested = True
        assert result["failed"] or not self.too_late or options.get("rollback"), "an alarm was passed"
        return {**result, **result["stack_sets"][NAME]}

    def note_write(self, request, stored):
        now = self.world.clock.now()
        is_late = self.too_late or (self.tripped is not None and now - self.tripped > GRACE)
        goes_back = request.get("OperationPreferences", {}).get("FailureTolerancePercentage") == 100
        facts = (self.number, self.through_wave, is_late, goes_back, self.contested)
        self.writes.append(Write(request["OperationId"], stored, now, *facts))
        self.too_late |= self.tripped is not None

    def troubled_run(self):
        random, events = self.random, self.kills()
        self.maybe_fail_an_account()
        trouble = random.choice(["none", "none", "on", "write", "later", "rival", "hotfix"])
        if trouble == "write":
            events["before", "write", random.randint(1, 3)] = self.trip
        elif trouble not in ("none", "on"):
            event = {"later": self.trip, "rival": self.let_rival_in, "hotfix": self.give_a_hotfix}[trouble]
            events["before", "call", random.randint(1, 80)] = event
        outcome = self.apply(events, trouble == "on", through_wave=random.choice([1, 1, 2, None]))
        self.tally.update(alarms=bool(outcome and "is on" in outcome.get("msg", "")))
        if outcome and outcome.get("rolled_back"):
            self.tally.update({"went back by itself": 1})
            self.check_gone_back(outcome)

    def kills(self):
        moment = self.random.choice([("call", self.random.randint(1, 120)), ("write", self.random.randint(1, 4))])
        return {("after", *moment): kill} if self.random.random() < 0.4 else {}

    def maybe_fail_an_account(self):
        self.world.heal_account()
        if self.random.random() < 0.3:
            account = self.random.choice([key for key in self.tree.accounts if key != MANAGEMENT])
            self.world.fail_account(account, times=self.random.choice([1, None]), actions=["CREATE", "UPDATE"])

    def set_alarm(self, state):
        self.world.set_alarm(ALARM, state, self.aws.account)

    def trip(self):
        self.set_alarm("ALARM")
        self.tripped = self.world.clock.now()

    def let_rival_in(self):
        self.contested = self.rivalled = True
        module, arguments = self.rival
        getattr(self.aws, module)(**self.options(arguments), wait=self.random.random() < 0.5)

    def give_a_hotfix(self):
        self.contested = True
        request = {"ParameterOverrides": [{"ParameterKey": "Size", "ParameterValue": "hotfix"}]}
        for account, region in self.random.sample(sorted(self.wave_of), min(1, len(self.wave_of))):
            with suppress(AwsError, SandboxError):
                self.world.start_foreign_operation(NAME, 60, accounts=[account], regions=[region], params=request)
                self.hotfixed.add((account, region))

    def finish(self):
        self.world.heal_account()
        outcome = self.apply()
        if self.contested:
            return
        assert (outcome["failed"], outcome["waves_left"]) == (False, 0), outcome["msg"]
        self.tally.update(finished=1)
        now = instances_of(self.world.snapshot(NAME))
        assert all(self.has_the_change(now[place]) for place in self.wave_of)
        assert (self.apply()["changed"], self.world.writes()) == (False, [])

    def go_back(self):
        self.maybe_fail_an_account()
        outcome = self.apply(self.kills(), True, rollback=True) or self.apply(tripped=True, rollback=True)
        if "not_restored" in outcome:
            self.tally.update({"went back": 1})
            self.check_gone_back(outcome)
        elif outcome["failed"]:
            self.tally.update({"no way back": 1})
            assert self.contested or self.plan["rollback"]["problem"], outcome["msg"]
        elif not self.contested and self.before:
            # Nothing was there to take back.
            now = self.world.snapshot(NAME)
            assert without_secret(definition(now)) == without_secret(definition(self.before))

    def has_the_change(self, row):
        size = row["overrides"].get("Size", parameters_after(self.entry, self.before)["Size"])
        if "override_rules" in self.entry and "stack_instances" not in self.entry:
            size = self.entry["override_rules"][0]["parameter_overrides"]["Size"]
        return (row["status"], row["template"], row["parameters"]["Size"]) == (
            "CURRENT",
            self.entry["template_body"],
            size,
        )

    def check_gone_back(self, outcome):
        self.world.settle()
        now, old = self.world.snapshot(NAME), self.before
        named = {(account, region) for region, accounts in outcome["not_restored"].items() for account in accounts}
        self.tally.update(named=len(named))
        if self.rivalled:
            return
        is_halted = any(row["status"] != "CURRENT" for row in old["instances"]) or self.plan["stack_set"] == "none"
        for place, was in instances_of(old).items():
            row = instances_of(now).get(place)
            if row is None or place in named | self.hotfixed or not was["template"]:
                continue
            # A plan that resumes a halted rollout goes back to where that one began.
            olds = [was, *([instances_of(self.earlier).get(place, was)] if self.earlier else ())]
            assert without_secret(row["overrides"]) in [without_secret(one["overrides"]) for one in olds], place
            # An instance that was behind may get what the set had.
            as_the_set = {**definition(now), **row["overrides"]}
            assert without_secret(definition(row)) in map(without_secret, (definition(was), as_the_set)), place
        # The set is as it was, or as the instances were that a halted rollout had left behind.
        origins = [old, *([self.earlier] if is_halted and self.earlier else ())]
        origins += [row for row in old["instances"] if row["status"] != "CURRENT"]
        assert any(
            all(definition(now)[key] == value for key, value in definition(one).items() if key not in left_aside)
            for one in origins
            for left_aside in [{"Secret", *one.get("overrides", ())}]
        )

    def check_writes(self):
        operations = (
            {item["operation_id"]: item for item in self.world.snapshot(NAME)["operations"]} if self.writes else {}
        )
        done, last = [], None
        for write in self.writes:
            operation = operations[write.operation_id]
            reached = {(row["account"], row["region"]) for row in operation["results"] if row["status"] == "SUCCEEDED"}
            if write.goes_back:
                done = []
                continue
            removes = operation["action"] == "DELETE"
            numbers = (
                {len(self.plan["waves"])}
                if removes
                else {self.wave_of[place] for place in reached & self.wave_of.keys()}
            )
            if not numbers:
                # It may have opened a wave, by changing a setting.
                last = (write.run, None)
                continue
            number, stored = max(numbers), instances_of(write.stored)
            assert number <= (write.through_wave or number)
            assert last in ((write.run, number), (write.run, None)) or not write.is_late, (
                "a wave began while the alarm was on"
            )
            for earlier, ended in done:
                assert earlier >= number or write.at >= ended + self.entry["wave_pause"] - 0.01, "a pause was cut short"
            for place, wave in self.wave_of.items():
                if (wave < number or removes) and not write.contested:
                    assert self.has_the_change(stored[place]), (place, number)
            done.append((number, operation["ended"]))
            last = (write.run, number)
            self.tally.update({"writes in later waves": number > 1})
