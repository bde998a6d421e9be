---
argument_specs:
  main:
    short_description: Write a report of stack sets and plans
    version_added: 1.0.0
    author: stacksets.aws contributors (!UNKNOWN)
    description:
      - Writes one self-contained web page, or Markdown for a pull request, with M(stacksets.aws.cfn_stack_set_report),
        and registers its result as C(report_result).
      - Credentials and region come from the environment, or from C(module_defaults) for C(group/stacksets.aws.aws).
    options:
      report_path:
        description: The file to write, ending in C(.html) or C(.md).
        type: str
        default: stacksets-report.html
      report_stack_sets:
        description: The names of the sets to show. All active ones where this is empty.
        type: list
        elements: str
        default: []
      report_plans:
        description:
          - Plans to show. A mapping of set names to plans, a registered result, a list of these, or JSON text.
        type: raw
        default: {}
      report_title:
        description: The report's heading.
        type: str
        default: StackSets report
