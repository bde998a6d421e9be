"""`lookup('sandbox', 'fail_account', account=...)` calls a control of the sandbox at `sandbox_url`."""

from __future__ import annotations

import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from ansible.errors import AnsibleLookupError, AnsibleUndefinedVariable
from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **arguments):
        url = self._templar.template(variables["sandbox_url"])
        if not url:
            # Undefined, because ansible-core 2.16 evaluates even the variables that a condition never gets to.
            raise AnsibleUndefinedVariable(f"{terms[0]} needs the sandbox. Give the step `when: in_sandbox`.")
        try:
            with build_opener(ProxyHandler({})).open(
                f"{url}/_sandbox/{terms[0]}", json.dumps(arguments).encode(), timeout=120
            ) as response:
                return [json.load(response)]
        except HTTPError as error:
            raise AnsibleLookupError(f"The sandbox refused {terms[0]}: {error.read().decode()}") from None
