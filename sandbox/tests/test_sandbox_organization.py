"""The organization file, and the Organizations calls."""

import pytest
from stacksets_sandbox import AwsError, SandboxError, World, default_organization

AUDIT, A = "222222222222", "555555555555"
PRINCIPAL = {"ServicePrincipal": "member.org.stacksets.cloudformation.amazonaws.com"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("accounts: [012345670123]", r"accounts\[0\].id is 1402433619: .* quote it"),
        ("version: 2", "version is 2: this sandbox reads version 1"),
        ("acounts: []", "unknown key 'acounts'"),
        ("accounts: {a: b}", "accounts is a dict: give a list"),
        (f"accounts: ['{A}', '{A}']", "listed twice"),
        ("organizational_units: [{name: X, id: x}]", r"organizational_units\[0\].id is 'x'"),
        ("organizational_units: &loop [{name: X, organizational_units: *loop}]", "too deep"),
        (f"delegated_administrators: ['{A}']", "give a listed account"),
        ("opt_in_regions: [mars-1]", "give an AWS region"),
        ("trusted_access: maybe", "give true or false"),
        ("a: [", "is not valid YAML"),
        ("", "give a mapping"),
    ],
)
def test_a_bad_file_gets_a_clear_error(tmp_path, text, message):
    path = tmp_path / "organization.yml"
    path.write_text(text)
    with pytest.raises(SandboxError, match=message):
        World(path)


def test_the_tree_can_be_walked(aws):
    units = aws.organizations("ListOrganizationalUnitsForParent", ParentId="ou-ab12-22222222")["OrganizationalUnits"]
    assert [unit["Name"] for unit in units] == ["Prod", "Prod EU", "Dev"]
    account = aws.organizations("ListAccountsForParent", AUDIT, ParentId=units[0]["Id"])["Accounts"][0]
    assert account["Paths"] == [f"o-sandbox0001/r-ab12/ou-ab12-22222222/ou-ab12-33333333/{A}/"]
    assert aws.organizations("ListParents", ChildId=A)["Parents"] == [
        {"Id": units[0]["Id"], "Type": "ORGANIZATIONAL_UNIT"}
    ]
    assert aws.organizations("ListTagsForResource", ResourceId=A)["Tags"] == [{"Key": "env", "Value": "prod"}]
    with pytest.raises(AwsError, match="AccessDeniedException"):
        aws.organizations("ListAccounts", A)


def test_service_access_alone_is_not_trusted_access(aws):
    aws.world.reset({**default_organization(), "trusted_access": False, "delegated_administrators": []})
    with pytest.raises(AwsError, match="ConstraintViolation"):
        aws.organizations("RegisterDelegatedAdministrator", AccountId=A, **PRINCIPAL)
    aws.organizations("EnableAWSServiceAccess", **PRINCIPAL)
    with pytest.raises(AwsError, match="You must enable organizations access"):
        aws.create_service_managed()
    aws.call("ActivateOrganizationsAccess", StackSetName=None)
    aws.organizations("RegisterDelegatedAdministrator", AccountId=A, **PRINCIPAL)
    assert aws.create_service_managed(caller=A, CallAs="DELEGATED_ADMIN").startswith("demo:")
    assert "Deregister" in aws.refusal("DeactivateOrganizationsAccess", StackSetName=None)


@pytest.mark.parametrize(
    ("control", "arguments", "message"),
    [
        ("inject", {"kind": "gremlins"}, "give one of throttling"),
        ("inject", {"kind": "denied", "action": "ListAcounts"}, "give an AWS action"),
        ("set_switch", {"name": "non_ascii", "value": "x"}, "give 'kept' or 'question_marks'"),
        ("configure", {"latency": -1}, "latency is -1"),
        ("configure", {"speed": 1}, "unknown key 'speed'"),
        ("fail_account", {"account": "123"}, "exactly 12 digits"),
        ("move_account", {"account": A, "parent": "/Nowhere"}, "give an OU's id or path"),
        ("start_foreign_operation", {"stack_set": "nope", "seconds": 1}, "give an existing stack set"),
    ],
)
def test_a_bad_control_gets_a_clear_error(aws, control, arguments, message):
    with pytest.raises(SandboxError, match=message):
        getattr(aws.world, control)(**arguments)


def test_account_management_pages_is_slow_and_needs_its_own_trusted_access(aws):
    def regions(caller=None, **params):
        aws.clock.advance(1)
        return aws.world.call("account", "ListRegions", params, aws.world.access_key(caller))

    member = {"AccountId": "555555555555", "RegionOptStatusContains": ["ENABLED", "ENABLING"]}
    assert (len(regions()["Regions"]), "NextToken" in regions(), "NextToken" in regions(MaxResults=50)) == (
        20,
        True,
        False,
    )
    with pytest.raises(AwsError, match="trusted access"):
        regions(**member)
    aws.organizations("EnableAWSServiceAccess", ServicePrincipal="account.amazonaws.com")
    aws.world.set_region("555555555555", "af-south-1", "enabling")
    assert regions(**member)["Regions"] == [{"RegionName": "af-south-1", "RegionOptStatus": "ENABLING"}]
    for caller, account in ((None, "111111111111"), ("222222222222", "555555555555")):
        with pytest.raises(AwsError, match="AccessDenied"):
            regions(caller, AccountId=account)
    for _call in range(5):
        aws.world.call("account", "ListRegions")
    with pytest.raises(AwsError, match="TooManyRequests"):
        aws.world.call("account", "ListRegions")
