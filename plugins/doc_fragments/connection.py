# Copyright: the stacksets.aws contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options:
  access_key:
    description:
      - The AWS access key id. If it is omitted, E(AWS_ACCESS_KEY_ID) or E(AWS_ACCESS_KEY) is used, and after those the
        credentials that boto3 finds by itself.
      - It needs O(secret_key), and cannot be combined with O(profile).
    type: str
    aliases: [aws_access_key_id, aws_access_key]
  secret_key:
    description: The AWS secret access key. If it is omitted, E(AWS_SECRET_ACCESS_KEY) or E(AWS_SECRET_KEY) is used.
    type: str
    aliases: [aws_secret_access_key, aws_secret_key]
  session_token:
    description:
      - The session token of temporary credentials.
      - If it is omitted, E(AWS_SESSION_TOKEN) is used, except when the key comes from O(access_key).
    type: str
    aliases: [aws_session_token]
  profile:
    description:
      - The name of a profile in the AWS config files. It takes precedence over keys in the environment.
      - If it is omitted and the environment holds no keys, E(AWS_PROFILE) is used.
    type: str
    aliases: [aws_profile]
  region:
    description:
      - The region that holds the stack set itself. The set's stacks may go to other regions.
      - If it is omitted, E(AWS_REGION), E(AWS_DEFAULT_REGION) or the profile's region is used. One of them must be set.
    type: str
    aliases: [aws_region]
  endpoint_url:
    description:
      - A URL to call in place of AWS's own endpoints.
      - If it is omitted, E(AWS_URL) or boto3's E(AWS_ENDPOINT_URL) is used.
    type: str
    aliases: [aws_endpoint_url]
  validate_certs:
    description: Whether to verify the endpoint's TLS certificate.
    type: bool
    default: true
  aws_ca_bundle:
    description:
      - A PEM file of certificate authorities, on the host that calls AWS. If it is omitted, E(AWS_CA_BUNDLE) is used.
    type: path
  aws_config:
    description:
      - Arguments for C(botocore.config.Config), such as C(proxies) or C(read_timeout).
      - C(retries) has no effect, because the collection retries by itself for as long as O(wait_timeout) lasts.
    type: dict
  allowed_caller_account_ids:
    description:
      - The accounts whose credentials may be used. Credentials of any other account are refused.
      - With O(assume_role), the account that is checked is the account of that role.
    type: list
    elements: raw
  assume_role:
    description: An IAM role to assume for all calls. Its credentials are renewed for as long as the task runs.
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
      - Use V(DELEGATED_ADMIN) when the credentials belong to a delegated administrator, which is a member account that
        may manage the organization's service-managed stack sets.
      - The default is V(SELF), unless the set is named by a Terraform ID that holds a value, as
        V(baseline,DELEGATED_ADMIN) does.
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
    description: For how many seconds to retry a call that AWS throttles, or that fails with a temporary error.
    type: int
    default: 3600
notes:
  - This plugin runs on the controller, so the Python that runs Ansible needs boto3. It reads the environment variables
    of Ansible itself. It sees neither C(module_defaults) nor the C(environment) of a play or task.
"""
