"""Random rules on random organizations, held against an oracle that judges one instance at a time."""

import random

import pytest
from stacksets_sandbox import ManualClock, World
from support.harness import Harness
from support.scenes import ALL_AT_ONCE, NAME, R1, R2, R3, in_units, live, ok, template

PATHS = ("/A", "/A/B", "/A/C", "/D")
REGIONS = (R1, R2, R3)
TEMPLATE = template(Q={"Default": "q"}, R={"Default": "r"})


def some(rng, items):
    return rng.sample(list(items), rng.randint(1, min(3, len(items))))


def random_accounts(rng):
    homes = [*PATHS, *rng.choices(PATHS, k=rng.randint(0, 8))]
    return [
        {"id": f"{index + 1:012}", "name": f"team-{index}", "path": path, "tags": {"env": rng.choice("xyz")}}
        for index, path in enumerate(homes)
    ]


def organization_of(accounts):
    def unit(path, *children):
        own = [{key: each[key] for key in ("id", "name", "tags")} for each in accounts if each["path"] == path]
        return {"name": path[-1], "accounts": own, "organizational_units": list(children)}

    return {"organizational_units": [unit("/A", unit("/A/B"), unit("/A/C")), unit("/D")]}


def random_values(rng):
    return {name: rng.choice(["1", "2", "007"]) for name in some(rng, "PQR")}


def random_rule(rng, accounts):
    narrowing = {
        "organizational_unit_ids": some(rng, PATHS),
        "accounts": [each[rng.choice(["id", "name"])] for each in some(rng, accounts)],
        "account_tags": {"env": some(rng, "xyz")},
        "regions": some(rng, REGIONS),
    }
    chosen = {key: value for key, value in narrowing.items() if rng.random() < 0.35}
    return {**chosen, "parameter_overrides": random_values(rng)}


def is_under(account, paths):
    return any(f"{account['path']}/".startswith(f"{path}/") for path in paths)


def oracle(account, region, own, rules):
    values = dict(own or {})
    for rule in rules:
        if "organizational_unit_ids" in rule and not is_under(account, rule["organizational_unit_ids"]):
            continue
        if "accounts" in rule and account["id"] not in rule["accounts"] and account["name"] not in rule["accounts"]:
            continue
        if "account_tags" in rule and account["tags"]["env"] not in rule["account_tags"]["env"]:
            continue
        if region in rule.get("regions", REGIONS):
            values.update(rule["parameter_overrides"])
    return values


@pytest.mark.parametrize("seed", range(30))
def test_every_instance_has_exactly_what_the_oracle_says(seed):
    rng = random.Random(seed)
    accounts = random_accounts(rng)
    aws = Harness(World(organization_of(accounts), ManualClock()))
    model = rng.choice(["SERVICE_MANAGED", "SELF_MANAGED"])
    ok(aws.stack_set(name=NAME, template_body=TEMPLATE, permission_model=model))
    expected = {}
    for _task in range(4):
        rules = [random_rule(rng, accounts) for _rule in range(rng.randint(0, 4))]
        options = {"name": NAME, "override_rules": rules, "operation_preferences": ALL_AT_ONCE}
        if expected and rng.random() < 0.3:
            task, own = aws.stack_set, None
            reached = [(each, region) for each in accounts for region in REGIONS if (each["id"], region) in expected]
        else:
            paths, regions, own = some(rng, PATHS), some(rng, REGIONS), rng.choice([None, random_values(rng)])
            group = in_units(*paths, regions=regions, overrides=own)
            task, targets = rng.choice([(aws.instances, group), (aws.stack_set, {"stack_instances": [group]})])
            options.update(targets)
            reached = [(each, region) for each in accounts for region in regions if is_under(each, paths)]
        before = dict(expected)
        expected.update({(each["id"], region): oracle(each, region, own, rules) for each, region in reached})

        dry = ok(task(**options, check_mode=True))
        ok(task(**options, expected_plan=dry["plan"]["checksum"]))

        assert {(each["account"], each["region"]): each["overrides"] for each in live(aws)["instances"]} == expected
        updated = {(account, region) for region, listed in dry["plan"]["to_update"].items() for account in listed}
        assert updated == {place for place in before if before[place] != expected[place]}
        aws.is_idle(task, **options)
