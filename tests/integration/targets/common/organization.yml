---
# Where the targets deploy. These values are the sandbox's built-in organization; ../../README.md covers a real one.

# The id of a real organization, such as o-a1b2c3d4e5. With it, steps that need the sandbox's controls are skipped.
real_organization: ""
in_sandbox: "{{ real_organization | length == 0 }}"
sandbox_url: "{{ lookup('env', 'AWS_ENDPOINT_URL') if in_sandbox else '' }}"

# Stack sets get names that start with this.
prefix: stacksets-test
home_region: us-east-1
other_region: eu-west-1
# In the management account and the home region. It must exist; on the sandbox the targets make it.
bucket: stacksets-test-templates

# Each OU holds exactly the accounts that are listed for it below.
ous:
  root: {id: r-ab12, path: /}
  security: {id: ou-ab12-11111111, path: /Security}
  workloads: {id: ou-ab12-22222222, path: /Workloads}
  prod: {id: ou-ab12-33333333, path: /Workloads/Prod}
  prod_eu: {id: ou-ab12-44444444, path: /Workloads/Prod EU}
  dev: {id: ou-ab12-55555555, path: /Workloads/Dev}
  empty: {id: ou-ab12-66666666, path: /Empty}

# The accounts in prod and prod_eu carry the tag env=prod, and no other does.
account:
  management: {id: "111111111111", name: management}  # in root
  playground: {id: "999999999999", name: playground}  # in root
  audit: {id: "222222222222", name: audit}  # in security; the delegated administrator
  log_archive: {id: "333333333333", name: log-archive}  # in security
  shared_services: {id: "444444444444", name: shared-services}  # in workloads
  prod_web: {id: "555555555555", name: prod-web}  # in prod
  prod_data: {id: "666666666666", name: prod-data}  # in prod
  prod_eu: {id: "777777777777", name: prod-eu}  # in prod_eu
  dev: {id: "888888888888", name: dev}  # in dev

# A role in the delegated administrator's account that the management account may assume.
delegated_role_arn: "arn:aws:iam::{{ account.audit.id }}:role/OrganizationAccountAccessRole"

baseline_template: "{{ playbook_dir }}/../../../../examples/files/baseline.yml"
