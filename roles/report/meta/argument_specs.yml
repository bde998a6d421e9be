---
argument_specs:
  main:
    short_description: Write a report of stack sets and plans
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - This role writes a report on stack sets, as a web page in one file or as Markdown for a pull request. It uses
        M(stacksets.aws.cfn_stack_set_report), and registers the result as C(report_result).
      - Credentials and the region come from the environment, or from C(module_defaults) for C(group/stacksets.aws.aws).
    options:
      report_path:
        description: The file to write. Its name must end in C(.html) or C(.md).
        type: str
        default: stacksets-report.html
      report_stack_sets:
        description: The names of the sets to show. If this is empty, all active sets are shown.
        type: list
        elements: str
        default: []
      report_regions:
        description: The regions whose sets to show, or V(enabled) for all. If this is empty, it is the task's region.
        type: list
        elements: str
        default: []
        version_added: 2.0.0
      report_plans:
        description:
          - The plans to show. A plan is the C(plan) that a module such as M(stacksets.aws.cfn_stack_set) returns.
          - Give a mapping of set names to plans, the registered result of a task or a loop, or a list of these. JSON
            text works too.
        type: raw
        default: {}
      report_title:
        description: The report's heading.
        type: str
        default: StackSets report
      report_no_log_parameters:
        description: The names of parameters whose values are masked where AWS quotes them, in any set that has them.
        type: raw
        default: []
        version_added: 2.0.0
