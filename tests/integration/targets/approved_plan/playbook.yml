---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Only the plan that was approved is applied
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-approved-plan"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    wanted:
      name: "{{ set_name }}"
      template: "{{ baseline_template }}"
      parameters: {RetentionDays: 90}
      permission_model: SERVICE_MANAGED
      stack_instances:
        - deployment_targets: {organizational_unit_ids: ["{{ ous.prod.id }}"]}
          regions: ["{{ home_region }}"]
    approved: "{{ wanted | combine({'expected_plan': preview.plan.checksum}) }}"
  tasks:
    - name: Test, and clean up
      block:
        - name: Make the plan to approve
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ wanted.template }}"
            parameters: "{{ wanted.parameters }}"
            permission_model: "{{ wanted.permission_model }}"
            stack_instances: "{{ wanted.stack_instances }}"
          check_mode: true
          register: preview

        - name: Another value is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ approved | combine({'parameters': {'RetentionDays': 1}}) }}"
            says: [expected_plan, "{{ preview.plan.checksum }}", check mode]

        - name: An account that joined the OU since is not approved
          when: in_sandbox
          block:
            - name: Move an account in
              ansible.builtin.set_fact:
                moved: "{{ lookup('sandbox', 'move_account', account=account.dev.id, parent=ous.prod.id) }}"

            - name: The plan is refused
              ansible.builtin.include_tasks: ../common/steps/refuses.yml
              vars:
                arguments: "{{ approved }}"
                says: [expected_plan, accounts]

            - name: Move it back
              ansible.builtin.set_fact:
                moved: "{{ lookup('sandbox', 'move_account', account=account.dev.id, parent=ous.dev.id) }}"

        - name: Apply the approved plan, which stays valid for the rerun
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ approved }}"

        - name: What was approved is deployed
          ansible.builtin.assert:
            that:
              - real.plan == preview.plan
              - real.instance_counts.succeeded == 2
              - not in_sandbox or state.instances | map(attribute='parameters.RetentionDays') | list == ['90', '90']
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
