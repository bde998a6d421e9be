"""plan.permissions: each grant gained or lost, however the statement is spelled."""

import json

import pytest
from support.previews import dry_run, outcome, resource, stack
from support.scenes import R1, R2, A, B, diff_text

READ = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": "*"}
TRUST = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": "ec2.amazonaws.com"}}


def role(*statements, trust=TRUST, **more):
    policies = [{"PolicyName": "own", "PolicyDocument": {"Statement": list(statements)}}]
    return stack(R=resource("IAM::Role", AssumeRolePolicyDocument={"Statement": trust}, Policies=policies, **more))


def grants(old, new):
    return sorted(f"{'+' if grant.added else '-'} {grant.line}" for grant in outcome(old, new).grants)


def test_a_grant_is_in_the_plan_and_under_its_resource_in_the_diff(aws):
    regional = {**READ, "Action": "kms:Decrypt", "Resource": {"Fn::Sub": "arn:${AWS::Region}:${AWS::AccountId}"}}
    result = dry_run(aws, role(READ), role({**READ, "Action": "s3:*"}, regional), (A, B), (R1, R2))
    assert [tuple(item.values()) for item in result["plan"]["permissions"]] == [
        ("R", "added", "allow kms:Decrypt on arn:eu-west-1:${AWS::AccountId}", 2),
        ("R", "added", "allow kms:Decrypt on arn:us-east-1:${AWS::AccountId}", 2),
        ("R", "added", "allow s3:* on *", 4),
        ("R", "removed", "allow s3:GetObject on *", 4),
    ]
    assert "    + allow s3:* on *\n    - allow s3:GetObject on *\n" in diff_text(result)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([{**READ, "Action": ["a:A", "a:B"]}], [{**READ, "Action": "a:B", "Sid": "x"}, {**READ, "Action": ["A:a"]}]),
        ([{**READ, "Principal": "*"}], [{**READ, "Principal": {"AWS": ["*"]}}]),
        ([{**READ, "Principal": {"AWS": A}}], [{**READ, "Principal": {"AWS": f"arn:aws:iam::{A}:root"}}]),
        ([{**READ, "Condition": {"Bool": {"a": True}}}], [{**READ, "Condition": {"Bool": {"a": ["true"]}}}]),
    ],
)
def test_a_statement_that_is_only_spelled_otherwise_grants_the_same(old, new):
    assert role(*old) != role(*new)
    assert grants(role(*old), role(*new)) == []


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (role(READ, trust={**TRUST, "Principal": {"AWS": "*"}}), "+ allow sts:AssumeRole to *"),
        (role(READ, ManagedPolicyArns=["arn:admin"]), "+ managed policy arn:admin"),
        (role(READ, {"Effect": "Deny", "NotAction": ["b", "a"], "Resource": "*"}), "+ deny all but a, b on *"),
        (role({**READ, "Condition": {"Bool": {"mfa": "true"}}}), "+ allow s3:GetObject on * if mfa Bool true"),
    ],
)
def test_identity_and_trust_policies(new, expected):
    assert expected in grants(role(READ), new)


@pytest.mark.parametrize("as_text", [False, True])
def test_a_resource_policy(as_text):
    def bucket_policy(*statements):
        document = {"Statement": list(statements)}
        return stack(R=resource("S3::BucketPolicy", PolicyDocument=json.dumps(document) if as_text else document))

    public = {**READ, "Principal": "*"}
    assert grants(bucket_policy(READ), bucket_policy(READ, public)) == ["+ allow s3:GetObject on * to *"]


def test_a_lambda_permission_is_a_statement():
    permission = resource("Lambda::Permission", Action="lambda:InvokeFunction", FunctionName="f", Principal="*")
    assert grants(stack(R=permission), stack()) == ["- allow lambda:InvokeFunction on f to *"]


def test_a_policy_that_goes_to_another_role_is_a_grant():
    old, new = (stack(R=resource("IAM::Policy", PolicyDocument={"Statement": READ}, Roles=[name])) for name in "ab")
    assert grants(old, new) == ["+ for the role b", "- for the role a"]
