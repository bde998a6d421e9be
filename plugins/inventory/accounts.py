# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: accounts
short_description: The accounts of an AWS organization, grouped by OU and by stack set
version_added: 1.1.0
author: stacksets.aws contributors (!UNKNOWN)
description:
  - This plugin makes a host of each active account in an AWS organization. Each host uses a local connection and the
    Python that runs Ansible. The plugin only reads AWS.
  - The name of the inventory file must end in C(stacksets_accounts.yml) or C(stacksets_accounts.yaml).
  - Each host has the variables C(account_id), C(account_name), C(organizational_unit_path), C(account_tags) and
    C(stack_sets). Their values are never run as Jinja.
  - C(stack_sets) holds the status of the account's instances, by set and region. An instance is a set's stack in one
    account and region, and its status is V(CURRENT), V(OUTDATED) or V(INOPERABLE).
  - Each organizational unit (OU) becomes a group inside the group of its parent, such as C(ou_Workloads_Prod) inside
    C(ou_Workloads). Each set becomes a group of the accounts that have an instance of it, such as
    C(stack_set_audit_log) for C(audit-log).
extends_documentation_fragment:
  - stacksets.aws.connection
  - stacksets.aws.connection.plugins
  - ansible.builtin.constructed
  - ansible.builtin.inventory_cache
options:
  plugin:
    description: The name of this plugin. It tells Ansible which plugin reads the file.
    type: str
    required: true
    choices: [stacksets.aws.accounts]
  stack_sets:
    description:
      - The names of the sets whose instances are read. A set that does not exist gives a warning.
      - By default, the plugin reads all active sets that it finds with O(region) and O(call_as). With V([]), it reads
        none.
    type: list
    elements: str
  regions:
    description:
      - The regions whose sets to read, or V(enabled) for all that the caller's account has enabled. By default, that is
        O(region). A name that several of them have is written C(NAME@REGION) in C(stack_sets).
    type: list
    elements: raw
    version_added: 2.0.0
  vars_file:
    description:
      - The path of a variables file, relative to this file. Each set that it lists is read too, in its own region.
    type: str
    version_added: 2.0.0
  read_account_tags:
    description:
      - Whether to read the accounts' tags, which takes one call for each account. With V(false), C(account_tags) is
        undefined.
    type: bool
    default: true
  name_hosts_by:
    description:
      - With V(name), a host is named after its account. Spaces and punctuation other than dots and hyphens become
        underscores, because they have a meaning in host patterns. For example, C(Log Archive) becomes C(Log_Archive).
      - The account's id is used instead if the name is not unique, consists of 12 digits, is C(localhost), or is
        already the name of a group or of a host from an earlier inventory.
      - With V(id), every host is named after its account's id.
    type: str
    choices: [name, id]
    default: name
notes:
  - The options of this plugin, including the connection options, may hold Jinja with lookups and extra variables, and
    values from Ansible Vault.
  - If AWS denies a read, the plugin fails. Otherwise a group could be missing, and a host pattern that excludes that
    group would match too many hosts.
  - A cached inventory is used only for the same file, caller, endpoint and options. A run that uses the cache asks STS
    who the caller is, and reads nothing else from AWS.
seealso:
  - plugin: stacksets.aws.stack_output
    plugin_type: lookup
  - module: stacksets.aws.cfn_stack_set_info
"""

EXAMPLES = r"""
# stacksets_accounts.yml
plugin: stacksets.aws.accounts
region: us-east-1
stack_sets: [baseline]
keyed_groups:
  - key: account_tags.env
    prefix: env
groups:
  behind: "'OUTDATED' in (stack_sets.baseline | default({})).values()"
compose:
  admin_role_arn: "'arn:aws:iam::' ~ account_id ~ ':role/OrganizationAccountAccessRole'"
"""

from typing import Any

from ansible.errors import AnsibleParserError

from ..module_utils._features.inventory.census import Census, read_query
from ..module_utils._features.inventory.plan import lay_out
from ..module_utils._features.inventory.run import cache_digest, take_census
from ..module_utils._options.prepare import validated
from ..plugin_utils._in_process import connect, failing_with
from ..plugin_utils._inventory import SPEC, AccountInventory


class InventoryModule(AccountInventory):
    NAME = "stacksets.aws.accounts"

    def verify_file(self, path: str) -> bool:
        return path.endswith(("stacksets_accounts.yml", "stacksets_accounts.yaml")) and super().verify_file(path)

    def parse(self, inventory: Any, loader: Any, path: str, cache: bool = True) -> None:
        """Ansible turns `cache` off for `meta: refresh_inventory` and `--flush-cache`."""
        super().parse(inventory, loader, path, cache)
        arguments = self.read_arguments(path)
        with failing_with(AnsibleParserError, arguments):
            options = validated(arguments, SPEC)
            query = read_query(options, self.listed_in(path, options["vars_file"]))
            connection, context = connect(options)
            if self.get_option("cache"):
                key = f"{self.get_cache_key(path)}_{cache_digest(connection, context.aws, query)}"
                text = self.cached(key, lambda: take_census(context, query).to_text(), fresh=not cache)
                census = Census.from_text(text)
            else:
                census = take_census(context, query)
        self.fill(lay_out(census, options["name_hosts_by"] == "id", self.taken_names()))
