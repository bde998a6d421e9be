---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A service-managed set gets a role of its own, and gives it up
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-custom-execution-role"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    definition:
      name: "{{ set_name }}"
      template: "{{ baseline_template }}"
      permission_model: SERVICE_MANAGED
      capabilities: [CAPABILITY_NAMED_IAM]
      execution_role_template: role.yml
      output_bucket: "{{ bucket }}"
      stack_instances:
        - deployment_targets: {organizational_unit_ids: ["{{ ous.dev.id }}"]}
          regions: ["{{ home_region }}"]
  tasks:
    - name: Test, and clean up
      block:
        - name: A role template without the role's name is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ definition }}"
            says: [execution_role_template, execution_role_name, stacksets-exec-custom-]

        - name: Have a bucket
          ansible.builtin.include_tasks: ../common/steps/bucket.yml

        - name: Deploy with the custom role
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ definition | combine({'execution_role_name': 'stacksets-exec-custom-test'}) }}"

        - name: AWS has the role, its template and the bucket
          ansible.builtin.assert:
            that:
              - real.stack_set.execution_role_name == 'stacksets-exec-custom-test'
              - real.instance_counts.succeeded == 1
              - not in_sandbox or state.execution_role_template == lookup('file', 'role.yml', rstrip=false)
              - not in_sandbox or state.output_bucket == bucket

        - name: Go back to the role that AWS provides
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: {name: "{{ set_name }}", use_admin_execution_role: true}

        - name: The custom role is no longer used
          ansible.builtin.assert:
            that:
              - real.plan.changes == ['execution_role_name']
              - real.stack_set.execution_role_name != 'stacksets-exec-custom-test'
              - not in_sandbox or state.execution_role_template is none
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
