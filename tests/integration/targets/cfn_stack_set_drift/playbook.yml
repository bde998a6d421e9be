---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: Detect drift down to the property
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set_drift
    set_name: "{{ prefix }}-drift"
  tasks:
    - name: Test, and clean up
      block:
        - name: Deploy a set
          stacksets.aws.cfn_stack_set:
            name: "{{ set_name }}"
            template: "{{ baseline_template }}"
            permission_model: SERVICE_MANAGED
            stack_instances:
              - deployment_targets: {organizational_unit_ids: "{{ ous.prod.id }}"}
                regions: "{{ other_region }}"

        - name: Change a resource by hand
          ansible.builtin.set_fact:
            bent: >-
              {{ lookup('sandbox', 'drift', stack_set=set_name, account=account.prod_web.id, region=other_region,
                        resource='AuditLog', property_path='/RetentionInDays', expected=30, actual=1) }}
            cleared: "{{ lookup('sandbox', 'clear_calls') }}"
          when: in_sandbox

        - name: Dry run
          stacksets.aws.cfn_stack_set_drift:
            name: "{{ set_name }}"
          check_mode: true
          register: dry

        - name: Detect
          stacksets.aws.cfn_stack_set_drift:
            name: "{{ set_name }}"
          register: real

        - name: Gate on that detection
          stacksets.aws.cfn_stack_set_drift:
            name: "{{ set_name }}"
            max_age: 3600
            fail_on_drift: true
          register: rerun
          ignore_errors: true

        - name: One detection has found the property
          ansible.builtin.assert:
            that:
              - "[dry, real, rerun] | select('changed') | list == []"
              - dry.drift_status == 'NOT_CHECKED'
              - real.drift_status == ('DRIFTED' if in_sandbox else 'IN_SYNC')
              - rerun.operation_id == real.operation_id
              - rerun.drifted == real.drifted
              - (rerun is failed) == in_sandbox
              - not in_sandbox or real.drifted | map(attribute='actual') | list == ['1']
              - not in_sandbox or account.prod_web.id in rerun.msg and '/RetentionInDays' in rerun.msg
              - not in_sandbox or lookup('sandbox', 'writes') | length == 1

        - name: A negative age is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: {name: "{{ set_name }}", max_age: -5}
            says: [max_age is -5]
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
