---
# Creates the kit's templates in AWX. It needs the collection awx.awx, CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN,
# and the four objects that `job` names.
- name: Set up AWX for stack sets
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    organization: Default
    job:
      project: StackSets
      inventory: Localhost
      credential: AWS
      execution_environment: stacksets-ee
    job_templates:
      - name: StackSets dry run
        playbook: deploy.yml
        job_type: check
        extra_vars: {stacksets_vars_file: organization.yml}
      - name: StackSets apply
        playbook: deploy.yml
        job_type: run
        extra_vars: {stacksets_vars_file: organization.yml, deploy_require_approval: true}
      - name: StackSets rollout dry run
        playbook: rollout.yml
        job_type: check
        extra_vars: {stacksets_vars_file: organization.yml}
      - name: StackSets rollout apply
        playbook: rollout.yml
        job_type: run
        extra_vars: {stacksets_vars_file: organization.yml, rollout_require_approval: true}
      - name: StackSets drift
        playbook: drift.yml
        job_type: run
        extra_vars: {stacksets_vars_file: organization.yml}
        survey: drift.json
      - name: StackSets repair dry run
        playbook: repair.yml
        job_type: check
        extra_vars: {stacksets_vars_file: organization.yml}
        survey: repair.json
      - name: StackSets repair
        playbook: repair.yml
        job_type: run
        extra_vars: {stacksets_vars_file: organization.yml}
        survey: repair.json
    workflows:
      - {name: StackSets deploy, survey: deploy.json, dry_run: StackSets dry run, apply: StackSets apply}
      - {name: StackSets rollout, survey: rollout.json, dry_run: StackSets rollout dry run, apply: StackSets rollout apply}
  tasks:
    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        project: "{{ job.project }}"
        inventory: "{{ job.inventory }}"
        credentials: ["{{ job.credential }}"]
        execution_environment: "{{ job.execution_environment }}"
        playbook: "{{ item.playbook }}"
        job_type: "{{ item.job_type }}"
        diff_mode: true
        extra_vars: "{{ item.extra_vars }}"
        survey_enabled: "{{ 'survey' in item }}"
        survey_spec: "{{ lookup('file', 'surveys/' ~ item.survey) | from_json if 'survey' in item else omit }}"
      loop: "{{ job_templates }}"

    - name: Create the workflows
      awx.awx.workflow_job_template:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        survey_enabled: true
        survey_spec: "{{ lookup('file', 'surveys/' ~ item.survey) | from_json }}"
        workflow_nodes:
          - identifier: dry-run
            unified_job_template: {name: "{{ item.dry_run }}", type: job_template, organization: {name: "{{ organization }}"}}
            related: {success_nodes: [{identifier: approval}]}
          - identifier: approval
            unified_job_template:
              name: Approve {{ item.name }}
              type: workflow_approval
              description: Read the dry run's output. The apply refuses any other plan.
              timeout: 86400
            related: {success_nodes: [{identifier: apply}]}
          - identifier: apply
            unified_job_template: {name: "{{ item.apply }}", type: job_template, organization: {name: "{{ organization }}"}}
      loop: "{{ workflows }}"

    - name: Detect drift every night
      awx.awx.schedule:
        name: Nightly drift
        organization: "{{ organization }}"
        unified_job_template: StackSets drift
        rrule: DTSTART:20250101T020000Z RRULE:FREQ=DAILY;INTERVAL=1
        # AWX refuses a schedule that leaves out a required question, even one with a default.
        extra_data: {stacksets_region: us-east-1, stacksets_call_as: SELF, drift_fail: "yes"}
