---
- name: Write the report
  stacksets.aws.cfn_stack_set_report:
    # A survey sends a blank for a field that was left empty.
    path: "{{ report_path | default('', true) | trim or 'stacksets-report.html' }}"
    stack_sets: "{{ report_stack_sets or omit }}"
    regions: "{{ report_regions if [report_regions] | flatten | join | trim else omit }}"
    plans: "{{ report_plans or omit }}"
    no_log_parameters: "{{ report_no_log_parameters }}"
    title: "{{ report_title or omit }}"
  register: report_result
