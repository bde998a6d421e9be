---
galaxy_info:
  author: stacksets.aws contributors
  description: Roll a change of a stack set out in waves
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
