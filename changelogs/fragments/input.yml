---
minor_changes:
  - >-
    ``parameters``, ``parameter_overrides`` and ``tags`` take the AWS CLI's lists, and ``accounts_url`` takes a JSON array
    or a table with a header row.
  - >-
    There are warnings for an instance that a task passes over, a value that YAML may have changed, an override with no
    value to keep, and a new ``Default`` that does not take effect.
  - "``unverified_parameters`` also lists the parameters of SSM types, and those with dynamic references."
  - A failure's message has one block for each cause, with the names of the accounts.
  - Options have limits of depth and size, which docs/input.md lists. Python before 3.10 gets a message with the cure.
  - >-
    The sandbox serves ``DescribeType``, and has five new switches and the fault ``concurrent_modification``. It enforces
    a parameter's constraints and the region in a template's URL, and its drift detection overwrites ``LastOperationId``.
bugfixes:
  - A task that gives only tags, a description, roles or capabilities now retries its failed update.
  - An account that is active again gets the updates that it missed, and the report shows whether it is suspended now.
  - A failed override is still retried after drift detection has run.
  - A value that breaks a constraint of the template is refused before any write, in overrides and kept values too.
  - "``s3://bucket/key?versionId=V`` deploys version V, where it used to deploy the latest one. A misspelt pin is refused."
  - The name of an account or an OU may hold a comma.
  - In a survey's text, numbers and dates stay as they were typed. An unquoted date no longer crashes a task on ansible-core 2.16.
  - A large template that is unchanged needs no ``template_bucket``.
  - A value that AWS trims counts as unchanged, and a parameter whose default is empty is sent.
  - A task fails where AWS resets the parameters that a call has to leave out, and names the values to restore.
  - >-
    A denied ``HeadBucket`` still gives the bucket's region, STS is regional with every botocore, ``AWS_SECURITY_TOKEN``
    is read, and a concurrent modification in Organizations or IAM is tried again.
  - The schedule in the AWX kit answers its survey, and docs/iam.md has a complete confined policy.
