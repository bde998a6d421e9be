"""Environment variables that send every AWS client to the sandbox and nowhere else."""

from __future__ import annotations

import os
from collections.abc import Mapping

SECRET_KEY = "sandbox-dummy-secret"
REGION = "us-east-1"
# Besides AWS_*: older names that Ansible's AWS collections read, and moto's settings.
_PREFIXES = ("AWS_", "EC2_", "MOTO_", "AMAZON_")
_NAMES = ("S3_URL", "BOTO_CONFIG", "BOTO_PATH")


def variables(url: str, access_key: str) -> dict[str, str]:
    return {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": access_key,
        "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        "AWS_REGION": REGION,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }


def names_to_unset(current: Mapping[str, str]) -> list[str]:
    return sorted(name for name in current if name.startswith(_PREFIXES) or name in _NAMES)


def proxy_bypass(current: Mapping[str, str]) -> dict[str, str]:
    listed = f"{current.get('no_proxy', '')},{current.get('NO_PROXY', '')},127.0.0.1,localhost".split(",")
    hosts = dict.fromkeys(host.strip() for host in listed if host.strip())
    return dict.fromkeys(("no_proxy", "NO_PROXY"), "*" if "*" in hosts else ",".join(hosts))


def isolated(current: Mapping[str, str], sandbox_variables: Mapping[str, str]) -> dict[str, str]:
    unset = names_to_unset(current)
    kept = {name: value for name, value in current.items() if name not in unset}
    return {**kept, **proxy_bypass(current), **sandbox_variables}
