"""The usual cure for each refusal and failure that AWS is known to give."""

from __future__ import annotations

import re
from typing import NamedTuple

_TRANSFORMS = "A service-managed set runs transforms only with execution_role_template."

_FAILED_VALIDATION = r"Validation failed with \d+ error"
_NO_PERMISSION = (
    "The execution role lacks a permission, or a service control policy denies it. "
    "A role that is new can take a minute to work: run the task again."
)
# A set's entry has no state for its instances, and cfn_stack_set_instance has no purge.
_DROP = (
    "leave it out of the targets, set purge_instances and {option} to true, and give max_deletions "
    "(cfn_stack_set_instance takes state: absent in place of the purge)"
)


class Repair(NamedTuple):
    """This spells the command that mends a set's instances. Each part has a form that a shell takes as it is."""

    name: str = "NAME"
    region: str | None = None
    call_as: str = "SELF"
    role_name: str | None = None

    def command(self, fix: str) -> str:
        variables = {
            "repair_stack_set": self.name,
            "repair_fix": fix,
            "stacksets_region": self.region,
            "stacksets_call_as": None if self.call_as == "SELF" else self.call_as,
            "stacksets_member_role_name": self.role_name or "ROLE",
        }
        given = (f"-e {name}={value}" for name, value in variables.items() if value)
        return " ".join(("ansible-playbook stacksets.aws.repair", *given))


_FOR_ERRORS = (
    (
        "NoCredentialsError|PartialCredentialsError",
        "Give access_key and secret_key or a profile, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    ),
    (
        "ExpiredToken|RequestExpired",
        "The credentials have expired. Renew them and run the task again to continue; "
        "assume_role renews itself through a long rollout.",
    ),
    (
        "InvalidClientTokenId|SignatureDoesNotMatch|UnrecognizedClient",
        "Check the keys, and that the region is enabled.",
    ),
    ("EndpointConnectionError|ConnectTimeoutError|ProxyConnectionError", "Check region, endpoint_url and the network."),
    ("SSLError", "Give the certificate authority in aws_ca_bundle."),
    ("Unknown parameter in", "The installed botocore is too old for this option: pip install --upgrade boto3"),
    (
        "not a delegated administrator|Failed to check account is Delegated Administrator",
        "call_as is DELEGATED_ADMIN, which fails for three causes: this is the management account (use call_as: SELF); "
        "the account is not registered as a delegated administrator for StackSets; "
        "or the caller lacks organizations:ListDelegatedAdministrators.",
    ),
    (
        "must be the (management account|master) or delegated admin",
        "From a delegated administrator's account, set call_as: DELEGATED_ADMIN.",
    ),
    (
        "must enable organizations access",
        "Activate trusted access for StackSets in the management account; the bootstrap role does that.",
    ),
    ("iam:PassRole", "Allow the caller iam:PassRole on the set's administration role."),
    ("sts:AssumeRole", "Check the role's ARN, its trust policy and the external id."),
    ("AccessDenied", "Allow the caller this action."),
    ("InsufficientCapabilities", "Add what AWS names to capabilities."),
    ("must have values", "Give these in parameters: AWS needs them on the set even where instances override them."),
    ("Region .* is not supported", "Correct regions; an opt-in region must be enabled in this account too."),
    ("Template format error|Invalid template", "Correct the template."),
    ("(?i)transform|macro", _TRANSFORMS),
    (
        "StackNotFoundException|is not the ARN of a stack",
        "Correct stack_ids: each is the full id of a stack that exists.",
    ),
    ("already belongs to a StackSet", "Remove its instance from the other set first, with retain_stacks: true."),
    (
        "StackSetNotEmpty",
        "Run the task again with purge_instances: true; an INOPERABLE instance needs detach_unreachable: true too.",
    ),
    ("NameAlreadyExists", "A set of this name exists but is not visible with this call_as. Check call_as."),
    (
        "Organizational unit .* not found in StackSet",
        "If an account has moved, move it back under the OU that deployed it, and run the task again.",
    ),
    ("LimitExceeded", "A CloudFormation quota is used up. Remove what is not needed, or ask AWS to raise it."),
)

# The stack has no events that would tell more about these.
_FOR_OUTER_REASONS = (
    (
        r"should enable (\S+) and have",
        "Enable the opt-in region {0} in the account, or leave the region out for it.",
    ),
    (
        r"should have '([^']+)' role with trust relationship to CloudFormation",
        "Create the role {0} in the administrator account, trusting cloudformation.amazonaws.com "
        "(the bootstrap role does that), and run the task again.",
    ),
    (
        r"should have '([^']+)' role with trust relationship",
        "Restore the role {0} in the account, trusting the administration role, and run the task again. "
        f"If the account is gone for good, {_DROP.format(option='retain_stacks')}.",
    ),
    (
        r"(?i)termination ?protection",
        "Turn termination protection off. The instance is now INOPERABLE. {inoperable}",
    ),
    (r"(?i)account ?gate", "The account's AWSCloudFormationStackSetAccountGate function said no. See its log."),
    (r"UPDATE_ROLLBACK_FAILED state", "{stuck}"),
    (
        r"(?i)template.*(not match|differ)",
        "A stack can be imported only with the same template as the set. Update the stack, and import it again.",
    ),
    (r"failure tolerance has exceeded", "It was not tried, because others failed first. Run the task again."),
    (r"security token included in the request is invalid", _NO_PERMISSION),
    (r"(?i)transform|macro", _TRANSFORMS),
)
_FOR_INNER_REASONS = (
    (
        r"ResourceLogicalId:([^,]+),.*already exists",
        "The name of {0} is taken in the account. Delete or import that resource, or give it another name; "
        "a global resource such as a role can be made in one region only.",
    ),
    (r"is not authorized|role has insufficient|security token included in the request is invalid", _NO_PERMISSION),
    (r"ResourceStatusReason:Resource \w+ cancelled", "That resource was only cancelled, because another one failed."),
    (r"Embedded stack", "A resource in that nested stack failed."),
    (
        r"ResourceLogicalId:([^,]+),",
        "The resource {0} failed. Mend it in the template or the account, and run the task again.",
    ),
    (_FAILED_VALIDATION, "The cause is only in the events of the stack in that account and region."),
)

SUSPENDED = (
    "Reopen the account and run the task again (with force_update, if it cannot read the organization), "
    f"or {_DROP.format(option='detach_unreachable')}."
)
MANAGEMENT_ACCOUNT = "Deploy there with a self-managed set or a plain stack."


def hint_for_error(code: str, message: str) -> str | None:
    return next((hint for pattern, hint in _FOR_ERRORS if re.search(pattern, f"{code}: {message}")), None)


def inoperable(repair: Repair) -> str:
    drop = _DROP.format(option="detach_unreachable")
    return f"To drop it and keep its stack, {drop}. To bring it back, run: {repair.command('inoperable')}"


def stuck(repair: Repair) -> str:
    return f"The stack takes no update until its failed rollback is finished. Run: {repair.command('rollback')}"


def drifted(repair: Repair) -> str:
    return f"To put back what the template says, run: {repair.command('drift')}"


def is_failed_validation(reason: str) -> bool:
    return bool(re.search(_FAILED_VALIDATION, reason))


def arose_in_the_stack(reason: str) -> bool:
    return "ResourceLogicalId:" in reason or not any(
        re.search(pattern, reason) for pattern, _hint in _FOR_OUTER_REASONS
    )


def hint_for_reason(reason: str, repair: Repair) -> str:
    for pattern, hint in _FOR_INNER_REASONS if arose_in_the_stack(reason) else _FOR_OUTER_REASONS:
        match = re.search(pattern, reason)
        if match:
            return hint.format(*match.groups(), inoperable=inoperable(repair), stuck=stuck(repair))
    return "See the stack's events in that account and region, mend the cause, and run the task again."
