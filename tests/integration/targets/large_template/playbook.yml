---
- name: Check where the calls will go
  ansible.builtin.import_playbook: ../common/destination.yml

- name: A template over 51,200 bytes goes through a bucket
  hosts: localhost
  gather_facts: false
  vars_files: [../common/organization.yml]
  vars:
    module: cfn_stack_set
    set_name: "{{ prefix }}-large-template"
    state: "{{ lookup('sandbox', 'snapshot', stack_set=set_name) }}"
    definition:
      name: "{{ set_name }}"
      template_body:
        Metadata: {Padding: "{{ 'x' * 60000 }}"}
        Resources:
          Alerts: {Type: "AWS::SNS::Topic"}
      permission_model: SERVICE_MANAGED
      stack_instances:
        - deployment_targets: {organizational_unit_ids: ["{{ ous.dev.id }}"]}
          regions: ["{{ home_region }}"]
  tasks:
    - name: Test, and clean up
      block:
        - name: Without a bucket it is refused
          ansible.builtin.include_tasks: ../common/steps/refuses.yml
          vars:
            arguments: "{{ definition }}"
            says: [template_body, "51,200", template_bucket]

        - name: Have a bucket
          ansible.builtin.include_tasks: ../common/steps/bucket.yml

        - name: Deploy it
          ansible.builtin.include_tasks: ../common/steps/converges.yml
          vars:
            arguments: "{{ definition | combine({'template_bucket': bucket ~ '/' ~ prefix}) }}"

        - name: The upload is named by its content, and is what the stack runs
          ansible.builtin.assert:
            that:
              - real.instance_counts.succeeded == 1
              - not in_sandbox or actions == ['PutObject', 'CreateStackSet', 'CreateStackInstances']
              - not in_sandbox or writes[1].params.TemplateURL.endswith(bucket ~ '/' ~ prefix ~ '/' ~ digest ~ '.template')
              - not in_sandbox or state.instances[0].template | from_json == definition.template_body
          vars:
            actions: "{{ writes | map(attribute='action') | list }}"
            digest: "{{ state.template | hash('sha256') }}"
      always:
        - name: Clean up
          ansible.builtin.include_tasks: ../common/steps/remove.yml
