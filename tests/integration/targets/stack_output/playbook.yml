---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Look up outputs
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    set_name: "{{ prefix }}-outputs"
    where:
      stack_set: "{{ set_name }}"
      account: "{{ account.prod_web.name }}"
      stack_region: "{{ other_region }}"
      outputs_role_name: OrganizationAccountAccessRole
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy a set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: outputs.yml
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
                regions: "{{ other_region }}"

        - name: Store outputs that look like Jinja and like a list
          ansible.builtin.set_fact:
            several: "{{ query('stacksets.aws.stack_output', 'Account', 'Jinja', **where) }}"
            listed: "{{ lookup('stacksets.aws.stack_output', 'Listed', **where) }}"
            ignored: "{{ query('stacksets.aws.stack_output', 'Missing', errors='ignore', **where) }}"

        - name: Each is the text that AWS gave
          ansible.builtin.assert:
            that:
              - several == [account.prod_web.id, '{' ~ '{ 6 * 7 }' ~ '}']
              - listed == '[1, 2]'
              - ignored == []

        - name: Ask for a missing output
          ansible.builtin.debug:
            msg: "{{ lookup('stacksets.aws.stack_output', 'Acount', **where) }}"
          register: refused
          ignore_errors: true

        - name: The error offers the right key
          ansible.builtin.assert:
            that: refused.msg is search("Did you mean 'Account'")
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
