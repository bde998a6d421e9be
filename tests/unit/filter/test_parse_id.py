import pytest
from ansible.errors import AnsibleFilterError
from ansible_collections.stacksets.aws.plugins.filter.parse_id import FilterModule

parse_id = FilterModule().filters()["parse_id"]
UUID = "0b1c2d3e-1111-2222-3333-444455556666"
SET_ALONE = {"name": "baseline", "call_as": None, "accounts": [], "organizational_unit_ids": [], "regions": []}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("baseline", {}),
        (f"baseline:{UUID}", {}),
        (f"arn:aws-us-gov:cloudformation:us-gov-west-1:111122223333:stackset/baseline:{UUID}", {}),
        ("baseline,DELEGATED_ADMIN", {"call_as": "DELEGATED_ADMIN"}),
        ("baseline,SELF,", {"call_as": "SELF"}),
        ("baseline,SELF,OU", {"call_as": "SELF"}),
        ("baseline,012345670123,us-west-2", {"accounts": ["012345670123"], "regions": ["us-west-2"]}),
        (
            "baseline,ou-ab12-11111111/r-ab12,us-west-2,delegated_admin",
            {
                "organizational_unit_ids": ["ou-ab12-11111111", "r-ab12"],
                "regions": ["us-west-2"],
                "call_as": "DELEGATED_ADMIN",
            },
        ),
    ],
)
def test_every_form_has_the_same_keys(text, parts):
    assert parse_id(text) == {**SET_ALONE, **parts}


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ("baseline,,us-west-2", "baseline,ou-xxxx-xxxxxxxx,us-west-2"),
        ("baseline,12345,us-west-2", "'12345' where an account id of 12 digits"),
        ("", "does not name a stack set"),
        (None, "None is not text"),
        (["baseline"], "use map"),
    ],
)
def test_a_bad_id_is_a_filter_error(given, said):
    with pytest.raises(AnsibleFilterError, match=said):
        parse_id(given)


def test_a_mapping_is_not_quoted():
    with pytest.raises(AnsibleFilterError, match="a mapping") as caught:
        parse_id([{"parameters": {"Token": "hunter2"}}])
    assert "hunter2" not in str(caught.value)
