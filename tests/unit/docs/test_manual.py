"""The manual stays short, and its links lead somewhere."""

import re

import pytest
from support.playbooks import ROOT

PATTERNS = ("*.md", "docs/**/*.md", "roles/*/README.md", "sandbox/README.md", "tests/integration/README.md")
PAGES = sorted(path for pattern in PATTERNS for path in ROOT.glob(pattern))


def prose_of(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1", "", page.read_text())


def anchors_in(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_manual_has_at_most_18_000_words():
    assert sum(len(page.read_text().split()) for page in ROOT.glob("docs/*.md")) <= 18_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            broken.append(link)
    assert broken == []


def test_the_index_names_every_page():
    index = (ROOT / "docs" / "README.md").read_text()
    assert {page.name for page in ROOT.glob("docs/*.md") if f"({page.name})" not in index} == {
        "README.md",
        "development.md",
    }
