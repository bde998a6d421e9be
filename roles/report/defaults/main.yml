---
report_path: stacksets-report.html
report_stack_sets: []
report_regions: []
report_plans: {}
report_title: StackSets report
report_no_log_parameters: []
