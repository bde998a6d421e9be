"""The report's filters. It is Python text because Ansible ships nothing else with a module."""

from __future__ import annotations

SCRIPT = """
"use strict";
(() => {
  const form = document.getElementById("filters");
  if (!form) return;
  const {account, unit, status, matches} = form.elements;
  const number = (value) => value.toLocaleString("en");
  const grids = Array.from(document.querySelectorAll("table.grid"), (table) => ({
    card: table.closest(".card"),
    more: table.closest(".card").querySelector(".more"),
    rows: Array.from(table.tBodies[0].rows),
    step: Number(table.dataset.step),
  }));

  function fits(row, text, path, state) {
    if (state && !row.dataset.states.split(" ").includes(state)) return false;
    if (path && !`${row.cells[1].textContent}/`.startsWith(`${path}/`)) return false;
    return !text || row.cells[0].textContent.toLowerCase().includes(text);
  }

  function show(grid) {
    const shown = new Set(grid.found.slice(0, grid.limit));
    for (const row of grid.rows) if (row.hidden === shown.has(row)) row.hidden = !row.hidden;
    grid.card.hidden = !grid.found.length;
    grid.more.hidden = shown.size === grid.found.length;
    grid.more.firstChild.textContent = `${number(shown.size)} of ${number(grid.found.length)} accounts shown`;
  }

  function filter() {
    const choice = [account.value.trim().toLowerCase(), unit.value, status.value];
    for (const grid of grids) {
      grid.found = grid.rows.filter((row) => fits(row, ...choice));
      grid.limit = grid.step;
      show(grid);
    }
    if (!choice.some(Boolean)) {
      matches.value = "";
      return;
    }
    const {size} = new Set(grids.flatMap((grid) => grid.found.map((row) => row.cells[0].textContent)));
    matches.value = size > 1 ? `${number(size)} accounts match` : `${size || "No"} account matches`;
  }

  for (const grid of grids) {
    grid.more.querySelector("button").addEventListener("click", () => {
      grid.limit *= 4;
      show(grid);
    });
  }
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => {
    account.value = unit.value = status.value = "";
    filter();
  });
  document.addEventListener("click", ({target}) => {
    if (target.hash && document.getElementById(target.hash.slice(1)).hidden) form.reset();
  });
  form.hidden = false;
  filter();
})();
"""
