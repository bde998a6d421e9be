"""Plans every set, and leaves the plan in files for people and for `apply`. It never writes to AWS."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..._aws.stack_sets import active_set_names
from ..._documents.blocks import Block, Limits
from ..._documents.details import details
from ..._documents.markdown import fitted_markdown
from ..._documents.page import web_page
from ..._documents.review import Details, Provenance, Review
from ..._documents.summary import provenance_line, summary, summary_lines, verdict
from ..._engine.context import Context
from ..._engine.task import DryRun
from ..._model.errors import StackSetError
from ..._options.spec import Options
from ..._results.views import View
from ..files.writing import json_text
from ..stack_sets.entry import Entry
from ..stack_sets.run import Fleet
from .findings import Findings, findings_of
from .fleet import Connect, ReadEntries, homes_of, listed_entries, provenance_of, with_names, write_files
from .plan_file import Home, earlier_ways_back, plan_data, set_aside_if_halted


def write_plan(task: Options, read_entries: ReadEntries, connect: Connect, check_mode: bool) -> View:
    """The files are written after a refusal or an error too, and then the task fails."""
    review, homes, result, failure = Review(), dict[str, Home](), dict[str, object](), None
    fleet, findings, provenance = None, dict[str, Findings](), provenance_of(task, None)
    folder = Path(task["plan_dir"]).absolute()

    def inspect(entry: Entry, context: Context, found: DryRun) -> None:
        findings[entry.name] = findings_of(entry, context, found)

    try:
        earlier = earlier_ways_back(folder)
        entries = [replace(entry, earlier=earlier.get(entry.name)) for entry in listed_entries(task, read_entries)]
        # No earlier task can supply what is missing, so it is an error here, as in a real run.
        fleet = Fleet(entries, lambda options: replace(connect(options), check_mode=False), task)
        homes, provenance = homes_of(fleet), provenance_of(task, fleet)
        result = fleet.plan(inspect)
    except StackSetError as error:
        result, failure = error.result, error
    if fleet and result:
        review = _with_surroundings(_with_findings(fleet.review(with_details=True), findings), fleet, homes)
    elif failure:
        review = Review(error=failure.message)

    if not check_mode:
        plans = {name: item.result.get("plan", {}) for name, item in fleet.outcomes.items()} if fleet else {}
        ways_back = {name: found.way_back for name, found in findings.items()}
        body = _body(review, Limits(), provenance)
        texts = {
            "plan.md": fitted_markdown(
                lambda limits: [verdict(review), *_body(review, limits, provenance)], "plan.html"
            ),
            "plan.html": web_page("StackSets plan", [verdict(review)], body, review.whereabouts),
            "plan.json": json_text(plan_data(review, plans, homes, ways_back, provenance), indent=1),
        }
        set_aside_if_halted(folder)
        write_files(folder, texts, "plan_dir")
    result = {
        **result,
        "changed": review.changed,
        "destructive": review.destructive,
        "unlisted": list(review.unlisted),
        "review": summary_lines(review),
        "folder": str(folder),
    }
    if failure is None and (review.changed or review.attention) and task["fail_on_changes"]:
        problem = "has changes. Apply it, or change the variables" if review.changed else "shows what needs attention"
        failure = StackSetError(f"fail_on_changes is set, and the plan in {folder} {problem}.")
        result["review"] = [*summary_lines(review), failure.message]
    if failure:
        failure.result = {**result, "changed": False}
        raise failure
    return result


def _body(review: Review, limits: Limits, provenance: Provenance) -> list[Block]:
    top, rest = summary(review, limits)
    return [*top, *rest, *details(review, limits), provenance_line("Planned", provenance)]


def _with_findings(review: Review, findings: Mapping[str, Findings]) -> Review:
    sets = []
    for item in review.sets:
        found, own = findings.get(item.name, Findings()), item.details
        more = found.details
        diff = more.template_diff if own.template_diff is None else own.template_diff
        joined = Details([*more.values, *own.values], [*own.notes, *more.notes], diff)
        sets.append(replace(item, details=joined, no_way_back=found.no_way_back))
    return replace(review, sets=sets)


def _with_surroundings(review: Review, fleet: Fleet, homes: dict[str, Home]) -> Review:
    """Add the sets that the task does not name, and the names of accounts and OUs. A plan can do without both."""
    named: dict[tuple[Home, str], list[str]] = {}
    for entry in fleet.entries:
        named.setdefault((homes[entry.name], entry.wanted.call_as), []).append(entry.name)
    listed = {(entry.wanted.stack_set.name, homes[entry.name]) for entry in fleet.entries}
    in_several = len({home.region for home in homes.values()}) > 1
    unlisted, warnings = set[str](), []
    for (home, call_as), names in named.items():
        try:
            found = active_set_names(fleet.contexts[names[0]].aws, call_as)
        except StackSetError as error:
            warnings.append(f"The other stack sets are not known (cloudformation:ListStackSets). {error.message}")
        else:
            others = (name for name in found if (name, home) not in listed)
            unlisted.update(f"{name}@{home.region}" if in_several else name for name in others)
    return replace(with_names(review, fleet), unlisted=sorted(unlisted), warnings=warnings)
