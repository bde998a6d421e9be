---
# Read by ansible-test.
modules:
  python_requires: ">=3.10"
