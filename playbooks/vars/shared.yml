---
# The shared options of every module, from variables that a survey may send as text or leave blank.
stacksets_shared_options:
  region: "{{ stacksets_region | default('') }}"
  call_as: "{{ stacksets_call_as | default('') }}"
  profile: "{{ stacksets_profile | default('') }}"
  wait_timeout: "{{ stacksets_wait_timeout | default('') }}"
  ignore_failed_instances: "{{ stacksets_ignore_failed_instances | default('') }}"
  detach_unreachable: "{{ stacksets_detach_unreachable | default('') }}"
  acknowledge_auto_deployment: "{{ stacksets_acknowledge_auto_deployment | default('') }}"
  operation_preferences: >-
    {{ (stacksets_operation_preferences | trim and stacksets_operation_preferences | from_yaml or '')
       if stacksets_operation_preferences | default(none) is string
       else stacksets_operation_preferences | default('') }}
  default_tags: >-
    {{ (stacksets_default_tags | trim and stacksets_default_tags | from_yaml or '')
       if stacksets_default_tags | default(none) is string
       else stacksets_default_tags | default('') }}
  update_no_echo: "{{ stacksets_update_no_echo | default('') }}"
  ignore_alarms: "{{ stacksets_ignore_alarms | default('') }}"
  member_role_name: "{{ stacksets_member_role_name | default('') }}"
  resource_preview: "{{ stacksets_resource_preview | default('') }}"
  allow_destroy: >-
    {{ stacksets_allow_destroy | from_yaml
       if stacksets_allow_destroy | default(none) is string and stacksets_allow_destroy is match(' *[-[]')
       else stacksets_allow_destroy | default('') }}
  # Blank is an error for the rest, since it would lift a guard.
  protect_resources: "{{ stacksets_protect_resources | default(omit) }}"
  preflight: "{{ stacksets_preflight | default(omit) }}"
  allowed_caller_account_ids: "{{ stacksets_allowed_caller_account_ids | default(omit) }}"
  assume_role: "{{ {'role_arn': stacksets_role_arn} if stacksets_role_arn is defined else omit }}"

# A playbook that runs by name has its own folder inside the collection, where the user's files are not.
stacksets_files_dir: "{{ stacksets_vars_file | default('', true) | trim | expanduser | dirname | realpath }}"
