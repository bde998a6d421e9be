---
# Put the collection's tarball beside this file, then: ansible-builder build --tag stacksets-ee
version: 3
images:
  base_image:
    name: rockylinux:9
dependencies:
  python_interpreter:
    package_system: python3.11
    python_path: /usr/bin/python3.11
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  # The collection names boto3 itself.
  galaxy:
    collections:
      - name: collections/stacksets-aws-2.0.0.tar.gz
        type: file
additional_build_files:
  - src: stacksets-aws-2.0.0.tar.gz
    dest: collections
