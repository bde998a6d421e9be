---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Rules for overrides, a file of parameters, and an instance that cannot be deleted
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-rules-and-files"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    overrides: "{{ state.instances | items2dict(key_name='account', value_name='overrides') }}"
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy with a file of parameters and two rules
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments:
              name: "{{ set_name }}"
              template: "{{ baseline_template }}"
              parameters_file: configuration.json
              parameters: {Encrypt: true}
              permission_model: SERVICE_MANAGED
              auto_deployment: {enabled: true}
              acknowledge_auto_deployment: true
              stack_instances:
                - deployment_targets: {organizational_unit_ids: ["{{ ous.prod.path }}", "{{ ous.dev.path }}"]}
                  regions: ["{{ home_region }}"]
              override_rules:
                - account_tags: {env: prod}
                  parameter_overrides: {RetentionDays: 365}
                - accounts: ["{{ account.prod_data.name }}"]
                  parameter_overrides: [{ParameterKey: RetentionDays, ParameterValue: "3653"}]

        - name: The later rule wins, and nothing warns of auto-deployment
          ansible.builtin.assert:
            that:
              - "real.stack_set.parameters == {'RetentionDays': '60', 'Encrypt': 'true'}"
              - real.warnings | default([]) | select('search', 'auto-deployment') | list == []
              - not in_sandbox or overrides[account.prod_web.id].RetentionDays == '365'
              - not in_sandbox or overrides[account.prod_data.id].RetentionDays == '3653'
              - not in_sandbox or overrides[account.dev.id] == {}

        - name: Purge past an INOPERABLE instance
          when: in_sandbox
          block:
            - name: Break the instance
              ansible.builtin.set_fact:
                broken: >-
                  {{ lookup('sandbox', 'make_inoperable', stack_set=set_name, account=account.prod_data.id, region=home_region) }}

            - name: Keep only one OU
              ansible.builtin.include_tasks: ../common/steps/converges.yml
              vars:
                arguments:
                  name: "{{ set_name }}"
                  stack_instances:
                    - deployment_targets: {organizational_unit_ids: ["{{ ous.dev.path }}"]}
                      regions: ["{{ home_region }}"]
                  purge_instances: true
                  max_deletions: 1
                  detach_unreachable: true

            - name: Its stack is retained
              ansible.builtin.assert:
                that:
                  - real.plan.to_delete[home_region] == [account.prod_web.id]
                  - real.plan.to_detach[home_region] == [account.prod_data.id]
                  - lookup('sandbox', 'retained_stacks') | map(attribute='account') | list == [account.prod_data.id]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
