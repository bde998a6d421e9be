"""Random scenarios for the model-based test: an organization, switches, and tasks with what goes wrong in each."""

from dataclasses import dataclass, field
from random import Random

from hypothesis import strategies as st
from stacksets_sandbox import SWITCHES
from support.switches import SURVIVABLE

ROOT = "r-ab12"
MANAGEMENT = "100000000000"
ADMINISTRATOR = "100000000001"
REGIONS = ("eu-west-1", "us-east-1", "us-west-2")
TEMPLATES = tuple(
    "Parameters:\n  Size: {Type: String, Default: s}\n  Secret: {Type: String, NoEcho: true, Default: none}\n"
    f"Resources:\n  {name}: {{Type: AWS::SNS::Topic}}\n"
    for name in ("First", "Second")
)
# Each comes with a number, which picks the instance or says how much history stays.
AFTERMATH = ("override", "override", "update", "detect_drift", "forget", "drop_parameter")
PASSING_FAULTS = ("throttling", "server_error", "lost_response", "lost_request", "stale_request", "empty_page")


@dataclass
class Tree:
    """The test's own picture of the organization."""

    # The parent of each OU and of each account.
    units: dict
    accounts: dict
    suspended: set = field(default_factory=set)
    moved: set = field(default_factory=set)

    def above(self, key):
        parent = self.accounts.get(key) or self.units.get(key)
        return [parent, *self.above(parent)] if parent else []

    def path(self, unit):
        return "/" + "/".join(f"Unit {key[-1]}" for key in reversed([unit, *self.above(unit)][:-1]))

    def as_file(self, unit=ROOT):
        accounts = [
            {"id": key, "name": name_of(key), "tags": {"env": env_of(key)}}
            for key, parent in self.accounts.items()
            if parent == unit
        ]
        children = [
            {"id": key, "name": f"Unit {key[-1]}", **self.as_file(key)}
            for key, parent in self.units.items()
            if parent == unit
        ]
        top = {"management_account": MANAGEMENT, "delegated_administrators": [ADMINISTRATOR]} if unit == ROOT else {}
        return {**top, "accounts": accounts, "organizational_units": children}


def name_of(account):
    return f"team {account[-2:]}"


def env_of(account):
    return "prod" if int(account) % 2 else "dev"


@dataclass
class Step:
    # What happens in the organization beforehand: a World method and its arguments.
    event: tuple | None
    module: str
    arguments: dict
    # (kind, times, skip)
    faults: list
    failing_account: str | None
    # Whether the deletion of a stack fails, in place of the other faults.
    failing_delete: bool
    kill_after: int | None
    foreign_seconds: int
    waits: bool
    # Whether it runs under the checksum of its dry run.
    approved: bool
    # What happens to the set between the task's success and its next run, in order.
    aftermath: list


@dataclass
class Scenario:
    tree: Tree
    switches: dict
    settings: dict
    shared: dict
    steps: list


def some(items, least=1, most=3):
    return st.lists(st.sampled_from(items), min_size=least, max_size=most, unique=True)


def rarely(strategy, odds=4):
    return st.integers(1, odds).flatmap(lambda roll: strategy if roll == odds else st.none())


def given_only(**options):
    return {name: value for name, value in options.items() if value is not None}


@st.composite
def trees(draw):
    units = {}
    for index in range(1, draw(st.integers(1, 5)) + 1):
        units[f"ou-ab12-0000000{index}"] = draw(st.sampled_from([ROOT, *units]))
    members = [str(int(MANAGEMENT) + index) for index in range(1, draw(st.integers(2, 7)) + 1)]
    return Tree(units, {MANAGEMENT: ROOT, **{key: draw(st.sampled_from([*units, ROOT])) for key in members}})


def account_lists(tree):
    """By id or by name."""
    chosen = some([key for key in tree.accounts if key != MANAGEMENT] + [MANAGEMENT])
    return st.tuples(chosen, st.booleans()).map(lambda pair: [name_of(key) if pair[1] else key for key in pair[0]])


def unit_lists(tree, most=3):
    """By id or by path."""
    chosen = some([*tree.units, ROOT], most=most)
    return st.tuples(chosen, st.booleans()).map(lambda pair: [tree.path(key) if pair[1] else key for key in pair[0]])


@st.composite
def groups(draw, tree):
    overrides = st.fixed_dictionaries({}, optional={"Size": st.sampled_from("ml"), "Secret": secrets()})
    group = given_only(regions=draw(some(REGIONS)), parameter_overrides=draw(rarely(overrides, 2)))
    if draw(st.integers(0, 3)) == 3:
        return {**group, "accounts": draw(account_lists(tree))}
    chosen_filter = draw(rarely(st.sampled_from(["DIFFERENCE", "UNION", "INTERSECTION"]), 2))
    targets = given_only(
        organizational_unit_ids=draw(unit_lists(tree)),
        account_filter_type=chosen_filter,
        accounts=draw(account_lists(tree)) if chosen_filter else None,
        exclude_accounts=draw(rarely(account_lists(tree), 8)),
        exclude_organizational_units=draw(rarely(unit_lists(tree, 1), 8)),
        account_tags=draw(rarely(st.just({"env": "prod"}), 8)),
        include_nested=draw(rarely(st.just(False), 8)),
    )
    if chosen_filter == "INTERSECTION" and draw(st.integers(0, 3)):
        # Left to chance, most would name an account outside their OUs, and be refused.
        chosen = draw(some(list(tree.accounts)))
        targets.update(
            accounts=chosen, organizational_unit_ids=[draw(st.sampled_from(tree.above(key))) for key in chosen]
        )
    return {**group, "deployment_targets": targets}


def secrets():
    return st.sampled_from(["first-secret", "second-secret"])


@st.composite
def waves(draw, tree):
    where = draw(st.sampled_from(["accounts", "organizational_unit_ids", "regions"]))
    choices = {"accounts": account_lists(tree), "organizational_unit_ids": unit_lists(tree), "regions": some(REGIONS)}
    return {where: draw(choices[where]), **given_only(regions=draw(rarely(some(REGIONS))))}


@st.composite
def tasks(draw, tree, first):
    kind = "groups" if first else draw(st.sampled_from(KINDS))
    removal = {"retain_stacks": draw(st.booleans())}
    if kind == "instances":
        return "instances", draw(groups(tree))
    if kind == "absent":
        everything = draw(rarely(st.sampled_from([{"regions": "all"}, {"accounts": "all"}]))) or {}
        group = {"regions": draw(some(REGIONS))} if "accounts" in everything else draw(groups(tree))
        return "instances", {**group, **everything, **removal, "state": "absent"}
    if kind == "delete":
        return "stack_set", {"state": "absent", "purge_instances": True, **removal}
    if kind == "settings":
        return "stack_set", draw(st.sampled_from([{"managed_execution": True}, {"managed_execution": False}]))
    parameters = st.fixed_dictionaries({}, optional={"Size": st.sampled_from("sx"), "Secret": secrets()})
    arguments = given_only(
        template_body=draw(st.sampled_from(TEMPLATES)),
        parameters=draw(rarely(parameters, 2)),
        tags=draw(rarely(st.sampled_from([{}, {"team": "a"}]))),
    )
    if kind in ("groups", "purge"):
        arguments["stack_instances"] = draw(st.lists(groups(tree), min_size=1, max_size=3))
    if kind == "purge":
        arguments.update(purge_instances=True, max_deletions=-1, **removal)
    if kind == "canary":
        arguments["update_targets"] = draw(waves(tree))
    return "stack_set", arguments


KINDS = ("instances",) * 3 + ("absent", "purge", "canary", "definition") * 2 + ("groups", "settings", "delete")


@st.composite
def steps(draw, tree, first):
    members = [key for key in tree.accounts if key != MANAGEMENT]
    member, unit = st.sampled_from(members), st.sampled_from([*tree.units, ROOT])
    event = st.one_of(
        st.tuples(st.just("move_account"), member, unit),
        st.tuples(st.just("add_account"), st.sampled_from(["100000000020", "100000000021"]), unit),
        st.tuples(st.just("suspend_account"), st.sampled_from(members[1:])),
    )
    fault = st.tuples(
        st.sampled_from((*PASSING_FAULTS, "lagging_list", "denied")), st.integers(1, 3), st.integers(0, 6)
    )
    return Step(
        draw(rarely(event, 3)),
        *draw(tasks(tree, first)),
        faults=draw(st.lists(fault, max_size=2)),
        failing_account=draw(rarely(member)),
        failing_delete=bool(draw(rarely(st.just(True)))),
        kill_after=draw(rarely(st.integers(1, 40), 3)),
        foreign_seconds=draw(rarely(st.sampled_from([1, 600]), 6)) or 0,
        waits=draw(st.integers(0, 7)) < 7,
        approved=draw(st.booleans()),
        aftermath=draw(st.lists(st.tuples(st.sampled_from(AFTERMATH), st.integers(0, 20)), max_size=4)),
    )


@st.composite
def scenarios(draw, most_steps=5):
    tree = draw(trees())
    service_managed = draw(st.integers(0, 3)) < 3
    settings = given_only(
        permission_model="SERVICE_MANAGED" if service_managed else None,
        auto_deployment={"enabled": draw(st.booleans())} if service_managed else None,
        managed_execution=draw(st.booleans()),
    )
    preferences = st.fixed_dictionaries(
        {}, optional={"failure_tolerance_count": st.just(2), "region_order": some(REGIONS)}
    )
    shared = given_only(
        call_as="DELEGATED_ADMIN" if service_managed and draw(st.booleans()) else None,
        operation_preferences=draw(preferences),
        no_echo_fingerprint_key="a key that is long enough",
    )
    # Faults hide in pairs of switches, so up to half of them are flipped at once.
    chance, random = draw(st.sampled_from([0, 0.1, 0.5, 0.5])), Random(draw(st.integers(0, 2**32)))
    flipped = [name for name in SURVIVABLE if random.random() < chance]
    later = draw(st.lists(steps(tree, False), min_size=1, max_size=most_steps))
    switches = {name: SWITCHES[name].values[1] for name in flipped}
    return Scenario(tree, switches, settings, shared, [draw(steps(tree, True)), *later])


@dataclass
class Contest:
    """A task or a rollout that runs under an approval, and what a second pipeline does meanwhile."""

    task: tuple
    # The options of a rollout, or None for a plain task.
    rollout: dict | None
    # A module and its arguments, or None.
    rival: tuple | None
    rival_waits: bool
    # With a number here, the second pipeline is another tool, which gives a hotfix to the overrides of one instance.
    hotfix: int | None
    # Whether the task gets its plan with the lists, and not only the checksum.
    saved: bool
    # The second pipeline comes before this call, counted from the dry run's end, or after the wave of this number.
    rival_call: int | None
    rival_wave: int | None
    failing_wave: int | None
    failing_account: str | None
    # What a later run gives as its rollback, to go back at once.
    later_rollback: object


def rollbacks():
    """`previous`, or the parts of the old definition that the rollback gives."""
    return st.one_of(st.just("previous"), some(["template_body", "parameters", "tags"]))


@st.composite
def contests(draw, tree):
    module, arguments = draw(tasks(tree, False))
    rollout = None
    if "template_body" in arguments and draw(st.integers(0, 3)):
        arguments.pop("update_targets", None)
        wave = st.one_of(st.sampled_from([{"percent": 1}, {"percent": 40}]), waves(tree))
        rollout = given_only(
            waves=draw(st.lists(wave, min_size=1, max_size=2)),
            waves_cover=draw(st.sampled_from(["definition", "everything"])),
            rollback=draw(rollbacks()),
            rollback_when=draw(st.sampled_from(["failure", "failure", "never"])),
        )
    rival_wave = draw(rarely(st.integers(1, 2), 2)) if rollout else None
    return Contest(
        (module, arguments),
        rollout,
        rival=draw(rarely(tasks(tree, False), 2) if rollout else tasks(tree, False)),
        rival_waits=draw(st.booleans()),
        hotfix=draw(rarely(st.integers(0, 20), 3)),
        saved=draw(st.booleans()),
        rival_call=None if rival_wave else draw(st.one_of(st.just(0), st.integers(1, 40))),
        rival_wave=rival_wave,
        failing_wave=draw(rarely(st.integers(1, 2), 2)),
        failing_account=draw(rarely(st.sampled_from([key for key in tree.accounts if key != MANAGEMENT]))),
        later_rollback=draw(rollbacks()),
    )


@st.composite
def contested_scenarios(draw):
    """A short scenario, and the contests that follow it."""
    scenario = draw(scenarios(most_steps=1))
    return scenario, draw(st.lists(contests(scenario.tree), min_size=2, max_size=4))


@st.composite
def shipments(draw, tree):
    """An entry with waves, what a second pipeline may do meanwhile, and the seed of all else that goes wrong."""
    change = tasks(tree, False).filter(lambda task: "template_body" in task[1])
    entry = {key: value for key, value in draw(change)[1].items() if key != "update_targets"}
    shares = st.sampled_from([{"percent": 1}, {"percent": 40}])
    entry["waves"] = draw(st.lists(st.one_of(shares, shares, shares, waves(tree)), min_size=1, max_size=2))
    if draw(st.integers(0, 2)) == 0:
        entry["override_rules"] = [{"parameter_overrides": {"Size": draw(st.sampled_from("ml"))}}]
    rival = draw(tasks(tree, False).filter(lambda task: task[0] == "instances" or "state" not in task[1]))
    return entry, rival, draw(st.integers(0, 2**32))


@st.composite
def shipping_scenarios(draw):
    """A set on the whole organization, one random step, and the changes that are then shipped in waves."""
    scenario = draw(scenarios(most_steps=1))
    group = {"deployment_targets": {"organizational_unit_ids": [ROOT]}, "regions": draw(some(REGIONS, most=2))}
    if draw(st.integers(0, 3)):
        scenario.steps[0].arguments["stack_instances"] = [group]
    return scenario, draw(st.lists(shipments(scenario.tree), min_size=1, max_size=2))
