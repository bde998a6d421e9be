"""What the plan's page adds to the report's style sheet, and its filters.

They are Python text because Ansible ships nothing else with a module.
"""

from __future__ import annotations

PLAN_STYLE = """
.verdict { margin: 0; font-size: 18px; letter-spacing: 0; }
.verdict.failed { --sign: "!"; } .verdict.update { --sign: "~"; } .verdict.current { --sign: "✓"; }
form { margin: 6px 0 0; }
label > * { min-width: 120px; }
main > p { margin-top: 12px; color: var(--quiet); }
main > .scroll { margin-top: 8px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
main > .scroll thead th { border: 0; }
ul { padding-left: 20px; }
li { margin: 4px 0; }
li code, p code { padding: 1px 4px; border-radius: 4px; background: var(--grey-wash); color: var(--text); }
strong { color: var(--red); }
td { min-width: 90px; white-space: normal; vertical-align: baseline; }
td code { display: inline-block; width: max-content; max-width: 340px; overflow-wrap: anywhere; }
td span { display: inline-block; min-width: 150px; }
section.card { margin-top: 24px; overflow: hidden; content-visibility: auto; contain-intrinsic-size: auto 600px; }
section > h2 { margin: 0; padding: 13px 16px; color: var(--text); text-transform: none; letter-spacing: 0; }
section > h2 code { font-size: 16px; font-weight: 700; }
section > p, section ul, section summary { margin: 0; padding: 8px 16px; border-top: 1px solid var(--line); }
section ul { padding-left: 34px; }
section .scroll { max-height: 480px; overflow-y: auto; }
section thead th { position: sticky; top: 0; background: var(--grey-wash); }
tr[data-action="delete"] > :first-child, tr[data-action$="replace"] > :first-child { color: var(--red); }
tr[data-action="create"] > :first-child, tr[data-action="add"] > :first-child { color: var(--green); }
tr[data-action] > :first-child { font-weight: 600; }
pre { margin: 0; padding: 8px 0; border-top: 1px solid var(--line); white-space: pre-wrap; overflow-wrap: anywhere; }
pre { font: 12px/1.55 ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
pre span { display: block; padding: 0 16px; }
pre .added { background: var(--green-wash); color: var(--green); }
pre .removed { background: var(--red-wash); color: var(--red); }
pre .hunk { color: var(--quiet); }
@media (max-width: 640px) {
  main > .scroll thead, main > .scroll td:empty { display: none; }
  main > .scroll td { display: block; padding: 2px 16px; border: 0; }
  main > .scroll tr + tr { border-top: 1px solid var(--line); }
  main > .scroll td:first-child code { font-weight: 700; }
}
@media print { section .scroll { max-height: none; } }
"""

SCRIPT = """
"use strict";
(() => {
  const form = document.getElementById("filters");
  if (!form) return;
  const {set, unit, account, work, matches} = form.elements;
  const data = JSON.parse(document.getElementById("data").textContent);
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  const rows = all("[data-row]"), sections = all("section[data-sets]"), lists = all(".list");
  const setsOf = (node) => node.closest("[data-sets]")?.dataset.sets.split(" ");

  function filter() {
    const text = account.value.trim().toLowerCase(), byAccount = Boolean(text || unit.value);
    const chosen = new Set(Object.keys(data.accounts).filter((id) => {
      const [name, path] = data.accounts[id];
      if (unit.value && !`${path}/`.startsWith(`${unit.value}/`)) return false;
      return `${name} ${id}`.toLowerCase().includes(text);
    }));
    const reaches = (ids) => !byAccount || ids.some((id) => chosen.has(id));
    const groups = data.groups.map(reaches);
    const fits = ({dataset}) => (!dataset.group || groups[dataset.group])
      && (!work.value || !dataset.action || dataset.action === work.value);
    const acting = new Set(rows.filter((row) => row.dataset.action && fits(row)).flatMap(setsOf));
    const shows = (name) => (!set.value || name === set.value) && reaches(data.sets[name] || [])
      && (!work.value || acting.has(name));
    const shown = new Set(Array.from(set.options, ({value}) => value).filter((name) => name && shows(name)));
    const filtering = Boolean(byAccount || set.value || work.value);
    const inShownSet = (node) => !filtering || (setsOf(node) || []).some((name) => shown.has(name));
    for (const row of rows) row.hidden = !(fits(row) && inShownSet(row));
    for (const section of sections) section.hidden = !inShownSet(section);
    for (const list of lists) list.hidden = !list.querySelector("[data-row]:not([hidden])");
    matches.value = filtering ? `${shown.size} of ${set.options.length - 1} stack sets shown` : "";
  }

  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => {
    set.value = unit.value = account.value = work.value = "";
    filter();
  });
  form.hidden = false;
})();
"""
