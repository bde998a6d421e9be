"""The report's style sheet. It is Python text because Ansible ships nothing else with a module."""

from __future__ import annotations

STYLE = """
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --line: #e1e4ea; --text: #1a2130; --quiet: #596377; --link: #1d55c4;
  --green: #136c3a; --green-wash: #e2f5e9; --red: #b3202c; --red-wash: #fde8e9;
  --amber: #835200; --amber-wash: #fdf0d0; --violet: #6837c0; --violet-wash: #efe8fd;
  --blue: #1d55c4; --blue-wash: #e4edfe; --grey: #4f586b; --grey-wash: #ebedf1;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0e1218; --card: #171c25; --line: #2a3140; --text: #e6e9f0; --quiet: #9ba5b8; --link: #8ab4ff;
    --green: #62d394; --green-wash: #142e22; --red: #ff949a; --red-wash: #411c22;
    --amber: #f2c15c; --amber-wash: #372b12; --violet: #c3a6ff; --violet-wash: #2c2247;
    --blue: #8ab4ff; --blue-wash: #182a4b; --grey: #b0b8c8; --grey-wash: #272e3b;
  }
}
.current, .create { --ink: var(--green); --wash: var(--green-wash); }
.failed, .inoperable, .delete { --ink: var(--red); --wash: var(--red-wash); }
.outdated, .detach { --ink: var(--amber); --wash: var(--amber-wash); }
.drifted { --ink: var(--violet); --wash: var(--violet-wash); }
.running, .update { --ink: var(--blue); --wash: var(--blue-wash); }
.suspended, .zero { --ink: var(--grey); --wash: var(--grey-wash); }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
html { scroll-padding-top: 72px; }
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 14px/1.45 Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
main { max-width: 1200px; margin: 0 auto; padding: 28px 28px 36px; }
h1, h2, h3, p, dl, dd, ul { margin: 0; padding: 0; }
h1, h3, p, dd, li { overflow-wrap: anywhere; }
h1 { font-size: 24px; letter-spacing: -.02em; }
h2 { margin: 24px 0 10px; color: var(--quiet); font-size: 12px; letter-spacing: .07em; text-transform: uppercase; }
h3 { font-size: 15px; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
code, samp { font: 12px/1.55 ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
header { display: flex; flex-wrap: wrap; gap: 2px 16px; align-items: baseline; justify-content: space-between; }
header { margin-bottom: 16px; }
header p, .head p, th code, .places code, .places span, .rest { color: var(--quiet); }

b {
  display: inline-block; padding: 2px 10px 2px 6px; border-radius: 6px; background: var(--wash); color: var(--ink);
  font-size: 12.5px; font-weight: 600; white-space: nowrap;
}
b::before { content: var(--sign); display: inline-block; width: 18px; margin-right: 2px; text-align: center; }
b + b { margin-left: 3px; }
.tally { display: inline-flex; flex-wrap: wrap; gap: 4px 2px; }

.verdict {
  display: flex; gap: 12px; align-items: center; margin-bottom: 10px; padding: 12px 16px; border-radius: 10px;
  background: var(--wash); color: var(--ink); font-size: 16px; font-weight: 600;
}
.verdict::before {
  content: var(--sign); flex: none; width: 26px; border-radius: 50%; background: var(--ink); color: var(--card);
  font-size: 14px; line-height: 26px; text-align: center;
}
.note {
  margin-bottom: 10px; padding: 8px 16px; border-radius: 8px; background: var(--amber-wash); color: var(--amber);
}
.card .note { margin: 0 16px 12px; }
.card, .tiles div { border: 1px solid var(--line); border-radius: 10px; background: var(--card); }
.card { margin-top: 10px; }
.set:nth-of-type(n+5), .plan:nth-of-type(n+5) { content-visibility: auto; contain-intrinsic-size: auto 800px; }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(125px, 1fr)); gap: 10px; }
.tiles div { padding: 11px 16px 8px; }
.tiles dt { color: var(--quiet); font-size: 13px; font-weight: 500; }
.tiles [class] dt::before { content: var(--sign); margin-right: 6px; color: var(--ink); font-weight: 700; }
.tiles dd { color: var(--ink, var(--text)); font-size: 27px; font-weight: 650; letter-spacing: -.02em; }
.tiles small { font-size: 15px; font-weight: 500; letter-spacing: 0; }

.scroll { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; }
th, td { padding: 6px 16px; border-top: 1px solid var(--line); text-align: left; white-space: nowrap; }
thead th { color: var(--quiet); font-size: 12px; font-weight: 600; vertical-align: bottom; }
tbody th { font-weight: 500; }
tbody tr:hover { background: var(--page); }
th code { margin-left: 4px; }
.sets thead th { border: 0; }
.sets tr > :nth-child(2) { width: 1%; text-align: right; font-variant-numeric: tabular-nums; }
.sets td:nth-child(3) { width: 24%; min-width: 120px; }
.bar { display: flex; gap: 2px; height: 8px; overflow: hidden; border-radius: 4px; }
.bar i { min-width: 4px; background: var(--ink); }
.grid td:nth-child(2) { color: var(--quiet); }
.grid tr > :nth-child(-n+2) { width: 24%; min-width: 150px; white-space: normal; overflow-wrap: anywhere; }
.grid tr > :first-child { width: 29%; }
.grid th code { white-space: nowrap; }
.grid tr > :nth-child(n+3) { padding-right: 8px; padding-left: 8px; }
.grid td:empty:nth-child(n+3)::before { content: "·"; margin-left: 11px; color: var(--quiet); }
.compact tr > :nth-child(n+3) { padding-right: 3px; padding-left: 3px; }
.compact tr > :nth-child(n+3):last-child { padding-right: 16px; }
.compact thead span { display: inline-block; margin-left: 4px; writing-mode: vertical-rl; rotate: 180deg; }
.compact b { padding: 0; font-size: 0; vertical-align: middle; }
.compact b::before { width: 26px; margin: 0; font-size: 13px; line-height: 22px; }
.compact b.failed, .compact b.inoperable, .compact b.delete { background: var(--ink); color: var(--card); }

.head { display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: center; justify-content: space-between; }
.head, .cause { padding: 13px 16px; }
.head p { font-size: 13px; }
.facts { display: grid; grid-template-columns: 140px 1fr; gap: 3px 20px; padding: 0 16px 13px; }
.facts code { user-select: all; }
.facts dt { color: var(--quiet); }
.cause { display: grid; gap: 8px; }
.cause h3 b { margin-right: 6px; }
.cause h3 a { color: inherit; }
.cause samp { display: block; padding: 8px 12px; border-radius: 6px; background: var(--page); }
.places { display: flex; flex-wrap: wrap; gap: 6px; list-style: none; font-size: 13px; }
.places li { padding: 1px 8px; border: 1px solid var(--line); border-radius: 6px; }
.places span::before { content: "· "; }
.places .rest { border-color: transparent; }
summary { margin-top: 10px; color: var(--link); cursor: pointer; }
.more { padding: 10px 16px; border-top: 1px solid var(--line); color: var(--quiet); }
.more button { margin-left: 8px; }

form {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 8px 16px; align-items: center;
  margin: 16px 0 -16px; padding: 10px 0; background: var(--page); color: var(--quiet);
}
input, select, button {
  height: 32px; max-width: 240px; padding: 0 10px; border: 1px solid var(--line); border-radius: 7px;
  background: var(--card); color: var(--text); font: inherit;
}
label > * { min-width: 150px; margin-left: 4px; }
button { cursor: pointer; }
@media (max-width: 640px) { main { padding: 16px 12px; } form { position: static; } }
@media print { form { display: none; } b, .bar, .verdict { print-color-adjust: exact; } }
"""
