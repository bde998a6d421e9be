---
plugin: stacksets.aws.accounts
keyed_groups:
  - key: account_tags.env
    prefix: env
