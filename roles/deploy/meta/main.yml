---
galaxy_info:
  author: stacksets.aws contributors
  description: Deploy or remove many stack sets in dependency order
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
