---
namespace: stacksets
name: aws
version: 2.0.0
readme: README.md
authors:
  - stacksets.aws contributors
description: Idempotent AWS CloudFormation StackSets, with exact dry runs, canaries, drift detection and reports
license:
  - GPL-3.0-or-later
tags:
  - aws
  - cloud
  - cloudformation
  - organizations
  - stacksets
# Galaxy demands a URL here, and the project has no public home yet. Set it before publishing.
repository: https://example.com/stacksets/aws
# The build does not read .gitignore. tests/packaging checks the result against a list of what may ship.
build_ignore:
  - ".*"
  - "*.tar.gz"
  - ansible.cfg
  - benchmarks
  - build
  - changelogs/.*
  - changelogs/config.yaml
  - changelogs/fragments
  - CONTRIBUTING.md
  - docs/development.md
  - docs/images/*.py
  - examples
  - Makefile
  - pyproject.toml
  - requirements
  - sandbox
  - scripts
  - tests
