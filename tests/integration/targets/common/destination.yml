---
# Every target begins with this play. The targets delete stacks, so none may reach an organization by accident.
- name: Refuse any destination but a sandbox or the organization that was named
  hosts: localhost
  gather_facts: false
  vars_files: [organization.yml]
  tasks:
    - name: Demand a sandbox
      ansible.builtin.assert:
        quiet: true
        that: sandbox_url is match('http://127[.]0[.]0[.]1:[0-9]+$')
        fail_msg: >-
          AWS_ENDPOINT_URL names no sandbox, so this target would create and delete stacks in real accounts.
          Run it under `stacksets-sandbox run`, or set real_organization to the id of an organization made for tests.
      when: in_sandbox

    - name: Demand the credentials of the organization that was named
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -c
          - import boto3; print(boto3.client("organizations").describe_organization()["Organization"]["Id"])
      register: destination_answer
      changed_when: false
      check_mode: false
      failed_when: destination_answer.stdout != real_organization
      when: not in_sandbox
