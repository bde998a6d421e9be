#!/usr/bin/python
"""The least that a module can do with AWS: import boto3, make a client, and call once."""

import boto3
from ansible.module_utils.basic import AnsibleModule


def main() -> None:
    module = AnsibleModule(argument_spec={"name": {"type": "str", "required": True}})
    reply = boto3.client("cloudformation").describe_stack_set(StackSetName=module.params["name"])
    module.exit_json(changed=False, status=reply["StackSet"]["Status"])


if __name__ == "__main__":
    main()
