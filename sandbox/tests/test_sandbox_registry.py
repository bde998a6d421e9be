"""DescribeType."""

import json

import pytest
from stacksets_sandbox import AwsError


def describe(aws, name, region="us-east-1"):
    return aws.world.call("cloudformation", "DescribeType", {"Type": "RESOURCE", "TypeName": name}, region=region)


def test_a_type_has_its_schema_and_describing_it_is_no_write(aws):
    described = describe(aws, "AWS::S3::Bucket")
    assert "/properties/BucketName" in json.loads(described["Schema"])["createOnlyProperties"]
    assert (described["ProvisioningType"], aws.world.writes()) == ("FULLY_MUTABLE", [])


def test_each_region_has_its_own_types(aws):
    assert describe(aws, "AWS::Kendra::Index")["TypeName"] == "AWS::Kendra::Index"
    with pytest.raises(AwsError, match="TypeNotFoundException"):
        describe(aws, "AWS::Kendra::Index", "ap-northeast-3")
