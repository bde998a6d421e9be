---
# A bare organization: no trusted access, no delegated administrator, and no roles.
version: 1
root_id: r-ab12
management_account: "111111111111"
trusted_access: false
require_roles: true
organizational_units:
  - name: Security
    accounts: [{id: "222222222222", name: audit}]
  - name: Workloads
    organizational_units:
      - name: Prod
        id: ou-ab12-33333333
        accounts: [{id: "555555555555", name: prod-web}, {id: "666666666666", name: prod-data}]
