import pytest
from support.previews import resource, stack, topic
from support.scenes import NAME, A, ok, self_managed


@pytest.mark.parametrize("misspelt", ["S3:Bucket", "S3::Bucket::Policy", "S3::Bucket "])
def test_a_name_that_no_type_can_have_is_a_problem_and_hides_no_other(aws, misspelt):
    self_managed(aws, A, template_body=stack(T=topic()))
    changed = stack(T=topic(), Misspelt=resource(misspelt), Unknown=resource("Zoo::Keeper"))

    plan = ok(aws.stack_set(name=NAME, template_body=changed, check_mode=True))["plan"]

    assert {problem["logical_id"] for problem in plan["problems"]} >= {"Misspelt", "Unknown"}
