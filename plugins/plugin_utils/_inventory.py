"""Reads an inventory file and fills Ansible's inventory, through Ansible's own base classes."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError, AnsibleParserError
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable

from ..module_utils._features.inventory.census import INVENTORY
from ..module_utils._features.inventory.plan import Host, Layout
from ..module_utils._model.errors import key_name, near_matches
from ..module_utils._options.prepare import canonical_names
from ..module_utils._options.variables_file import listed_sets, load_variables
from ._files import read_variables_file
from ._in_process import PLUGIN_CONNECTION
from ._text import evaluated, inert, plain

SPEC = {**PLUGIN_CONNECTION, **INVENTORY}
_OURS = canonical_names(SPEC)
# A host in an inventory would otherwise get the system's Python, which may lack boto3.
_LOCAL = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}


class AccountInventory(BaseInventoryPlugin, Constructable, Cacheable):  # type: ignore[misc]
    def set_options(self, task_keys: Any = None, var_options: Any = None, direct: Any = None) -> None:
        """Ansible gets only its own options. It would check ours before they are templated, and quote a secret."""
        super().set_options(task_keys, var_options, {key: direct[key] for key in direct or () if key not in _OURS})

    def read_arguments(self, path: str) -> dict[str, Any]:
        """Read the file, and return our options in it with their templates filled in."""
        given = self._read_config_data(path)
        known = {*_OURS, *self.option_definitions}
        for key in given:
            if key not in known:
                raise AnsibleParserError(f"{key_name(key)} is not an option. {near_matches(str(key), known)}")
        self.templar.available_variables = self._vars
        return {str(key): self._templated(key, value) for key, value in given.items() if key in _OURS}

    def listed_in(self, source: str, name: str | None) -> list[dict[str, str]]:
        if name is None:
            return []
        at_fault, path = f"vars_file {name!r}", Path(source).parent / Path(name).expanduser()
        given = load_variables(read_variables_file(self.loader, str(path), at_fault), at_fault)
        self.templar.available_variables = {**given, **self._vars}
        shared = {key: given.get(f"stacksets_{key}") for key in ("region", "call_as")}
        defaults = {key: str(evaluated(self.templar, str(text), at_fault)) for key, text in shared.items() if text}
        return [
            {**defaults, **item} for item in listed_sets(given, lambda text: evaluated(self.templar, text, at_fault))
        ]

    def cached(self, key: str, read: Callable[[], str], fresh: bool) -> str:
        text: str | None = None if fresh else self.cache.get(key, {}).get("census")
        if text is None:
            text = read()
            self.cache[key] = {"census": text}
        return text

    def taken_names(self) -> dict[str, str | None]:
        """Return the names of earlier sources' hosts, each with its account if it is one, and those of groups."""
        hosts = {name: host.vars.get("account_id") for name, host in self.inventory.hosts.items()}
        groups = (*self.inventory.groups, *map(self._sanitize_group_name, self.get_option("groups")))
        return {**hosts, **dict.fromkeys(groups)}

    def fill(self, layout: Layout) -> None:
        for warning in layout.warnings:
            self.display.warning(warning)
        for group, parent in layout.groups.items():
            self.inventory.add_group(group)
            if parent:
                self.inventory.add_child(self.inventory.add_group(parent), group)
        for host in layout.hosts:
            self._add(host)
        # Ansible takes a name for a group's before a host's, so no keyed group is made until all hosts are set up.
        for host in layout.hosts:
            self._add_to_keyed_groups(host.name)
        for host in layout.hosts:
            if host.name in self.inventory.groups and host.name != host.account_id:
                self.inventory.remove_host(self.inventory.get_host(host.name))
                self._add(replace(host, name=host.account_id))
                self._add_to_keyed_groups(host.account_id)

    def _add(self, host: Host) -> None:
        self.inventory.add_host(host.name)
        added = self.inventory.get_host(host.name)
        for group in host.groups:
            self.inventory.add_host(host.name, group)
        # The inventory's own set_variable would copy each value to note its origin, which is most of our time.
        for name, value in _LOCAL.items():
            added.set_variable(name, value)
        for name, value in host.variables.items():
            added.set_variable(name, inert(value))
        strict = self.get_option("strict")
        if compose := self.get_option("compose"):
            self._set_composite_vars(compose, added.get_vars(), host.name, strict)
        self._add_host_to_composed_groups(self.get_option("groups"), {}, host.name, strict)

    def _add_to_keyed_groups(self, host: str) -> None:
        self._add_host_to_keyed_groups(self.get_option("keyed_groups"), {}, host, self.get_option("strict"))

    def _templated(self, option: str, value: object) -> Any:
        try:
            return plain(self.templar.template(value))
        except AnsibleError as error:
            # Ansible's own error would show the lines around this one, and its message may quote the value.
            may_be_secret = SPEC[_OURS[option]].get("no_log") or isinstance(value, Mapping)
            cause = "" if may_be_secret else f" ({error.message})"
        raise AnsibleParserError(
            f"{option} could not be templated or decrypted{cause}. An inventory file has lookups and extra "
            "variables, and no others. Correct the value, or give the vault's password."
        )
