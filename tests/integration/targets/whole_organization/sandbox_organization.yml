---
# The built-in organization's accounts, with nothing set up for stack sets.
version: 1
trusted_access: false
require_roles: true
accounts: [{id: "111111111111", name: management}, {id: "999999999999", name: playground}]
organizational_units:
  - name: Security
    id: ou-ab12-11111111
    accounts: [{id: "222222222222", name: audit}, {id: "333333333333", name: log-archive}]
  - name: Workloads
    id: ou-ab12-22222222
    accounts: [{id: "444444444444", name: shared-services}]
    organizational_units:
      - name: Prod
        id: ou-ab12-33333333
        accounts: [{id: "555555555555", name: prod-web}, {id: "666666666666", name: prod-data}]
      - {name: Prod EU, id: ou-ab12-44444444, accounts: [{id: "777777777777", name: prod-eu}]}
      - {name: Dev, id: ou-ab12-55555555, accounts: [{id: "888888888888", name: dev}]}
