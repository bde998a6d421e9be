"""The inventory and the lookup without Ansible. Each returns what a task of the harness does."""

from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.census import INVENTORY, read_query
from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.plan import lay_out
from ansible_collections.stacksets.aws.plugins.module_utils._features.inventory.run import take_census
from ansible_collections.stacksets.aws.plugins.module_utils._features.stack_output.run import (
    STACK_OUTPUT,
    look_up_outputs,
    read_question,
)


def inventory(aws, taken=None, **arguments):
    def task(options, connect):
        census = take_census(connect(), read_query(options))
        layout = lay_out(census, options["name_hosts_by"] == "id", taken or {})
        return {"census": census, "layout": layout, "hosts": {host.name: host for host in layout.hosts}}

    return aws.run(INVENTORY, task, arguments)


def stack_output(aws, *terms, **arguments):
    def task(options, connect):
        question = read_question(terms, options)
        return {"values": look_up_outputs(connect(), question)}

    return aws.run(STACK_OUTPUT, task, arguments)
