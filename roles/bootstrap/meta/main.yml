---
galaxy_info:
  author: stacksets.aws contributors
  description: Prepare an account or an organization for CloudFormation StackSets
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
