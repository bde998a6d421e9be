"""Which regions exist, and which of them an account must opt in to."""

from __future__ import annotations

from functools import cache

from botocore.loaders import Loader

_ENABLED_BY_DEFAULT = frozenset(
    {
        *("us-east-1", "us-east-2", "us-west-1", "us-west-2", "ca-central-1", "sa-east-1"),
        *("eu-central-1", "eu-north-1", "eu-west-1", "eu-west-2", "eu-west-3"),
        *("ap-northeast-1", "ap-northeast-2", "ap-northeast-3", "ap-south-1", "ap-southeast-1", "ap-southeast-2"),
    }
)


@cache
def known_regions() -> dict[str, str]:
    """Every region that botocore knows, with its partition."""
    partitions = Loader().load_data("endpoints")["partitions"]
    return {region: partition["partition"] for partition in partitions for region in partition["regions"]}


def partition_of(region: str) -> str:
    return "aws" if region in _ENABLED_BY_DEFAULT else known_regions().get(region, "aws")


def is_supported(region: str, home_region: str) -> bool:
    exists = region in _ENABLED_BY_DEFAULT or region in known_regions()
    return exists and partition_of(region) == partition_of(home_region)


def is_opt_in(region: str) -> bool:
    return region not in _ENABLED_BY_DEFAULT and partition_of(region) == "aws"
