"""Limits and errors that only the service's model tells of."""

from support.organization import PROD, PROD_DATA, PROD_WEB
from support.scenes import NAME, R1, grid, in_units, large_template, places, service_managed, template


def test_a_url_past_the_limit_is_refused(aws):
    message = aws.refuses(aws.stack_set, name=NAME, template_url="https://b.s3.amazonaws.com/" + "k" * 5100)
    assert message.startswith("template_url has 5,127 characters")


def test_a_role_template_past_the_limit_is_refused(aws):
    role = {"execution_role_name": "stacksets-exec-custom-a", "execution_role_template_body": large_template(60_000)}
    message = aws.refuses(aws.stack_set, name=NAME, template_body=template(), **role)
    assert "execution_role_template_url" in message


def test_an_internal_error_of_organizations_is_tried_again(aws):
    service_managed(aws)
    aws.world.inject("error", "ListAccounts", times=2, code="ServiceException", status=400)
    result = aws.instances(name=NAME, **in_units(PROD))
    assert (result["failed"], result["plan"]["complete"]) == (False, True)
    assert places(aws) == grid([PROD_WEB, PROD_DATA], [R1])
