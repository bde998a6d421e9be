"""The benchmark's arithmetic and verdicts. Nothing here is timed."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]

with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(ROOT)
    from benchmarks import __main__ as command
    from benchmarks import figures, report
    from benchmarks.playbook import interleaved
    from benchmarks.rows import waiting

PAGE = f"Before\n{report.BEGIN}\nold figures\n{report.END}\nAfter\n"


@pytest.fixture
def page(tmp_path, monkeypatch):
    path = tmp_path / "benchmarks.md"
    path.write_text(PAGE)
    monkeypatch.setattr(command, "PAGE", path)
    rows = {
        "good": lambda: [figures.at_most("Few calls", 4, 4, "calls")],
        "bad": lambda: [figures.at_most("Slow", 1.2501, 1.25, "times")],
    }
    monkeypatch.setattr(command, "ROWS", rows)
    return path


def test_a_miss_sets_the_exit_status_and_only_named_rows_run(page, capsys):
    assert command.main(["good"]) == 0
    assert "Slow" not in capsys.readouterr().out
    assert command.main([]) == 1
    assert "| `bad` | Slow | **1.25** times | at most 1.25 times | **missed** |" in capsys.readouterr().out
    assert page.read_text() == PAGE


def test_write_records_what_was_printed_misses_included(page, capsys):
    command.main(["--write"])
    assert page.read_text() == PAGE.replace("old figures\n", capsys.readouterr().out.removesuffix("\n"))


def test_a_row_that_breaks_is_a_miss_and_nothing_is_recorded(page, capsys):
    command.ROWS["bad"] = lambda: figures.require(False, "the playbook failed")
    assert command.main(["--write"]) == 1
    assert "the playbook failed" in capsys.readouterr().err
    assert page.read_text() == PAGE


@pytest.mark.parametrize(
    ("arguments", "message"), [(["god"], "no row 'god': choose from good, bad"), (["--write", "good"], "name no rows")]
)
def test_bad_arguments(page, capsys, arguments, message):
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
    assert message in capsys.readouterr().err


def test_the_real_page_has_a_place_for_the_figures_and_explains_every_row():
    text = command.PAGE.read_text()
    assert "new figures" in report.with_figures(text, "new figures")
    assert [name for name in command.ROWS if f"| `{name}` |" not in text.partition("## Method")[2]] == []


@pytest.mark.parametrize(
    ("verdict", "met"),
    [
        (figures.at_most, [True, True, False]),
        (figures.at_least, [False, True, True]),
        (figures.under, [True, False, False]),
        (figures.exactly, [False, True, False]),
    ],
)
def test_verdicts_around_the_target(verdict, met):
    assert [verdict("work", value, 2, "calls").met for value in (1, 2, 3)] == met


def test_sides_alternate():
    turns = iter(range(6))
    assert interleaved(3, lambda: next(turns), lambda: next(turns)) == ([0, 3, 4], [1, 2, 5])


def test_the_worst_moment_is_judged_by_its_allowance():
    assert [waiting.allowance(length) for length in (1, 100, 3600)] == [2, 5, 30]
    assert waiting.worst_moment([1, 4, *range(5, 1000), 1028]) == (1, 3)
    assert waiting.worst_moment([15, 16]) == (0, 15)


def test_the_busiest_hour_need_not_be_the_first():
    assert waiting.busiest_hour([0, 3000, 3600, 3700, 6599, 6600]) == 4
