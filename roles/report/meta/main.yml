---
galaxy_info:
  author: stacksets.aws contributors
  description: Write a report of CloudFormation stack sets and plans
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
