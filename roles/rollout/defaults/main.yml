---
rollout_waves: ""
rollout_waves_cover: definition
rollout_check_tasks: ""
rollout_pause: 0
rollout_rollback: ""
rollout_rollback_when: failure
rollout_backup: ""
rollout_files_dir: ""
rollout_require_approval: false
