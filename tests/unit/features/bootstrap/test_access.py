import pytest
from ansible_collections.stacksets.aws.plugins.module_utils._features.bootstrap.access import ACCESS, ensure_access
from stacksets_sandbox import ManualClock, World, default_organization
from support.harness import Harness
from support.organization import AUDIT, DEV_APP, LOG_ARCHIVE, MANAGEMENT, PLAYGROUND, PROD_WEB
from support.reports import BASELINE

FIVE_OTHERS = ["dev", "playground", "prod-web", "prod-data", "prod-eu"]


def access_of(aws):
    return lambda **arguments: aws.run(ACCESS, ensure_access, arguments)


@pytest.fixture
def bare():
    organization = {**default_organization(), "trusted_access": False, "delegated_administrators": []}
    return Harness(World(organization, ManualClock()))


def answer(monkeypatch, aws, action, change):
    """Alters the replies to one action, for states that the sandbox does not have."""
    call = aws.world.call

    def altered(service, name, *rest):
        reply = call(service, name, *rest)
        return change(reply) if name == action else reply

    monkeypatch.setattr(aws.world, "call", altered)


def test_a_deployment_fails_before_and_succeeds_after(bare):
    deployment = {
        "name": "baseline",
        "template_body": BASELINE,
        "permission_model": "SERVICE_MANAGED",
        "stack_instances": [{"deployment_targets": {"organizational_unit_ids": "/Security"}, "regions": "us-east-1"}],
    }
    assert "the bootstrap role" in bare.stack_set(**deployment)["msg"]
    result = bare.converges(access_of(bare), delegated_administrators=["audit"])
    assert [call["action"] for call in result["writes"]] == [
        "ActivateOrganizationsAccess",
        "RegisterDelegatedAdministrator",
    ]
    assert result["diff"]["after"] == f"trusted access: ENABLED\ndelegated administrator: {AUDIT}\n"
    bare.account = AUDIT
    assert bare.stack_set(**deployment, call_as="DELEGATED_ADMIN")["instance_counts"]["succeeded"] == 2


def test_activation_is_waited_for_before_anyone_is_registered(bare, monkeypatch):
    shows_at = bare.world.clock.now() + 300
    late = lambda reply: reply if bare.world.clock.now() >= shows_at else {"Status": "DISABLED"}  # noqa: E731
    answer(monkeypatch, bare, "DescribeOrganizationsAccess", late)
    assert not access_of(bare)(delegated_administrators=AUDIT, wait=False)["failed"]
    assert bare.world.writes()[-1]["time"] >= shows_at


def test_an_activation_that_never_shows_times_out(bare, monkeypatch):
    answer(monkeypatch, bare, "DescribeOrganizationsAccess", lambda reply: {"Status": "DISABLED"})
    result = access_of(bare)(wait_timeout=60)
    assert (result["timed_out"], result["changed"]) == (True, True)
    assert "trusted access" in result["msg"]
    assert not access_of(bare)(wait_timeout=60, wait=False)["failed"]


def test_others_stay_unless_they_are_purged(aws):
    access = access_of(aws)
    assert aws.converges(access, delegated_administrators="dev")["delegated_administrators"] == [AUDIT, DEV_APP]
    result = aws.converges(access, delegated_administrators=FIVE_OTHERS, purge_delegated_administrators=True)
    assert result["plan"]["to_deregister"] == [AUDIT]
    assert len(result["delegated_administrators"]) == 5
    result = aws.converges(access, delegated_administrators="none", purge_delegated_administrators=True)
    assert result["delegated_administrators"] == []


def test_a_name_may_hold_spaces(aws):
    aws.world.add_account("123456789012", name="Security Tooling")
    result = aws.converges(access_of(aws), delegated_administrators=["Security Tooling"])
    assert result["plan"]["to_register"] == ["123456789012"]


def test_a_lost_response_is_no_failure(aws):
    aws.world.inject("lost_response", "RegisterDelegatedAdministrator")
    assert aws.converges(access_of(aws), delegated_administrators=[DEV_APP])["plan"]["to_register"] == [DEV_APP]


def test_a_delegated_administrator_may_look_but_not_change(aws):
    aws.account = AUDIT
    aws.is_idle(access_of(aws), delegated_administrators=["audit"])
    assert f"only the management account, {MANAGEMENT}" in aws.refuses(
        access_of(aws), delegated_administrators=PROD_WEB
    )
    aws.account = LOG_ARCHIVE
    assert f"belong to account {LOG_ARCHIVE}" in aws.refuses(access_of(aws))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"delegated_administrators": ["audti"]}, "Did you mean 'audit'?"),
        ({"delegated_administrators": [MANAGEMENT]}, "is the management account"),
        ({"delegated_administrators": ["123456789012"]}, "no active account"),
        ({"delegated_administrators": [PLAYGROUND]}, "no active account"),
        ({"delegated_administrators": [1402433619]}, "in quotes"),
        ({"delegated_administrators": [*FIVE_OTHERS[2:], "dev", "audit", LOG_ARCHIVE]}, "AWS allows 5"),
        ({"purge_delegated_administrators": True}, "List those that stay"),
        ({"purge_delegated_administrators": True, "delegated_administrators": " "}, "List those that stay"),
    ],
)
def test_bad_input_is_refused_before_access_is_activated(bare, arguments, says):
    bare.world.suspend_account(PLAYGROUND)
    assert says in bare.refuses(access_of(bare), **arguments)


def test_an_organization_that_cannot_have_it_is_told_why(bare, monkeypatch):
    bare.world.inject("error", "DescribeOrganization", times=2, code="AWSOrganizationsNotInUseException", message="No")
    assert "in no organization" in bare.refuses(access_of(bare))
    answer(monkeypatch, bare, "DescribeOrganizationsAccess", lambda reply: {"Status": "DISABLED_PERMANENTLY"})
    assert "AWS Support" in bare.refuses(access_of(bare))
    billing = {"Organization": {"Id": "o-1", "FeatureSet": "CONSOLIDATED_BILLING"}}
    answer(monkeypatch, bare, "DescribeOrganization", lambda reply: billing)
    assert "Enable all features" in bare.refuses(access_of(bare))
