---
deploy_state: present
deploy_purge_instances: false
deploy_max_parallel: 20
deploy_outputs_role_name: ""
deploy_files_dir: ""
deploy_require_approval: false
