# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  access_key:
    description:
      - The AWS access key id. Otherwise E(AWS_ACCESS_KEY_ID) or E(AWS_ACCESS_KEY), and then boto3's own sources.
      - Needs O(secret_key), and cannot be combined with O(profile).
    type: str
    aliases: [aws_access_key_id, aws_access_key]
  secret_key:
    description: The AWS secret access key. Otherwise E(AWS_SECRET_ACCESS_KEY) or E(AWS_SECRET_KEY).
    type: str
    aliases: [aws_secret_access_key, aws_secret_key]
  session_token:
    description:
      - The token of temporary credentials.
      - Otherwise E(AWS_SESSION_TOKEN), which is never paired with a key from O(access_key).
    type: str
    aliases: [aws_session_token]
  profile:
    description:
      - A profile in the AWS config files. It takes precedence over keys in the environment.
      - Otherwise E(AWS_PROFILE), where the environment holds no keys.
    type: str
    aliases: [aws_profile]
  region:
    description:
      - The region where the stack set lives, which need not be one where its stacks go.
      - Otherwise E(AWS_REGION), E(AWS_DEFAULT_REGION) or the profile's region. One of these is required.
    type: str
    aliases: [aws_region]
  endpoint_url:
    description: A URL to call in place of AWS's endpoints. Otherwise E(AWS_URL), or boto3's E(AWS_ENDPOINT_URL).
    type: str
    aliases: [aws_endpoint_url]
  validate_certs:
    description: Whether to verify the endpoint's TLS certificate.
    type: bool
    default: true
  aws_ca_bundle:
    description: A PEM file of certificate authorities, on the host that calls AWS. Otherwise E(AWS_CA_BUNDLE).
    type: path
  aws_config:
    description:
      - Arguments for C(botocore.config.Config), such as C(proxies) or C(read_timeout).
      - C(retries) has no effect, because the collection retries by itself for as long as O(wait_timeout) lasts.
    type: dict
  allowed_caller_account_ids:
    description:
      - Refuse to run with credentials of any account but these.
      - With O(assume_role), the role's account is the one that counts.
    type: list
    elements: raw
  assume_role:
    description: A role to assume for all calls. Its credentials are renewed for as long as the task runs.
    type: dict
    suboptions:
      role_arn:
        description: The role's ARN.
        type: str
        required: true
      external_id:
        description: The external id that the role's trust policy asks for.
        type: str
      session_name:
        description: The session's name, as CloudTrail shows it.
        type: str
        default: stacksets-aws
  call_as:
    description:
      - V(DELEGATED_ADMIN) acts on the organization's service-managed sets from a delegated administrator's account.
      - Where this is omitted, the value inside a Terraform ID applies, and otherwise V(SELF).
    type: str
    choices: [SELF, DELEGATED_ADMIN]
requirements:
  - python >= 3.10
  - boto3 >= 1.35.0
"""

    # Modules have a wait_timeout of their own, among the shared options.
    PLUGINS = r"""
options:
  wait_timeout:
    description: Seconds after which a call that AWS throttles, or that fails for a passing cause, is not tried again.
    type: int
    default: 3600
notes:
  - This runs on the controller, so the Python that runs Ansible needs boto3. It sees the variables in the environment
    of Ansible itself, and neither C(module_defaults) nor the C(environment) of a play or task.
"""
