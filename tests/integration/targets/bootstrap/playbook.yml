---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

# In a real organization this leaves the roles, trusted access and the delegated administrator in place.
- name: From a bare organization to deployed sets
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    set_name: "{{ prefix }}-bootstrap"
    in_prod:
      - deployment_targets: {organizational_unit_ids: ["{{ ous.prod.path }}"]}
        regions: ["{{ home_region }}"]
  tasks:
    - name: Test, and clean up
      block:
        - name: Self-managed, with variables as a survey sends them
          ansible.builtin.include_tasks: converges.yml
          vars:
            bootstrap_permission_model: self_managed
            bootstrap_accounts: ""
            bootstrap_organizational_units: "{{ ous.prod.path }}"
            bootstrap_regions: "{{ home_region }}, {{ other_region }}"
            bootstrap_execution_actions: "logs:*\nsns:*"
            bootstrap_extend_foreign_roles: "false"
            outcome: "{{ bootstrap_roles }}"

        - name: Make room for the next set
          ansible.builtin.include_tasks: ../common/steps/remove.yml

        - name: Service-managed
          ansible.builtin.include_tasks: converges.yml
          vars:
            bootstrap_permission_model: SERVICE_MANAGED
            bootstrap_delegated_administrators: ["{{ account.audit.name }}"]
            outcome: "{{ bootstrap_access }}"

        - name: The delegated administrator is registered
          ansible.builtin.assert:
            that: account.audit.id in bootstrap_access.delegated_administrators
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
