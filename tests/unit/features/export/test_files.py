"""The export's folder: nothing in it is lost, and its diff shows no secret."""

import errno
import os
from pathlib import Path

import pytest
from support.exports import call, create_set, export, text_in
from support.scenes import OLD, SECRET, WITH_SECRET, diff_text, failed, lacking, ok, template


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def exported(aws, tmp_path):
    create_set(aws, WITH_SECRET, parameters={"P": "old", "Token": "hidden"})
    ok(export(aws, tmp_path))
    return tmp_path


def test_check_mode_foretells_the_run_and_a_rerun_is_unchanged(aws, tmp_path):
    create_set(aws, OLD)
    folder = tmp_path / "new" / "folder"
    dry = ok(export(aws, folder, check_mode=True))
    assert contents(tmp_path) == {}

    assert ok(export(aws, folder)) == dry

    assert dry["changed"]
    assert not lacking(diff_text(dry), "+  - name: baseline\n", "+Resources:\n")
    assert sorted(contents(folder)) == ["files", "files/baseline.yml", "stacksets.yml"]
    assert not ok(export(aws, folder))["changed"]


def test_a_checkout_with_windows_line_ends_is_unchanged(aws, exported):
    for path in exported.rglob("*.yml"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert not ok(export(aws, exported))["changed"]


@pytest.mark.parametrize("name", ["stacksets.yml", "files/baseline.yml"])
@pytest.mark.parametrize("content", [b"mine\n", b"", b"\xff\xfe\0"])
def test_a_file_that_differs_is_overwritten_only_with_force(aws, exported, name, content):
    wanted = contents(exported)[name]
    (exported / name).write_bytes(content)
    (exported / "files" / "other.yml").write_text("mine")
    create_set(aws, OLD, "added")
    before = contents(exported)

    for check_mode in (True, False):
        assert not lacking(failed(export(aws, exported, check_mode=check_mode))["msg"], name, "set force")
    assert ok(export(aws, exported, force=True, check_mode=True))["changed"]
    assert contents(exported) == before

    ok(export(aws, exported, force=True, stack_sets="baseline"))
    assert contents(exported) == {**before, name: wanted}


def test_two_templates_never_land_in_one_file(aws, exported):
    (exported / "files" / "linked.yml").symlink_to("baseline.yml")
    create_set(aws, OLD, "linked")
    before = contents(exported)
    assert "lead to one file" in failed(export(aws, exported, force=True))["msg"]
    assert contents(exported) == before


def test_a_full_disk_changes_no_file(aws, exported, monkeypatch):
    call(aws, "UpdateStackSet", TemplateBody=OLD)
    before, write_bytes = contents(exported), Path.write_bytes

    def until_full(path, content):
        if b"deploy_stack_sets" in content:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_bytes(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    assert not lacking(failed(export(aws, exported, force=True))["msg"], "stacksets.yml", "No space left")
    assert contents(exported) == before


def test_a_rerun_finishes_an_export_that_broke_off_between_files(aws, tmp_path):
    create_set(aws, OLD)

    def move(draft, path):
        if path.endswith("stacksets.yml"):
            raise OSError(errno.EIO, "broken")
        os.replace(draft, path)

    failed(export(aws, tmp_path, move))
    assert sorted(contents(tmp_path)) == ["files", "files/baseline.yml"]
    assert ok(export(aws, tmp_path))["changed"]


@pytest.mark.parametrize(
    ("dest", "words"), [("files", "names a file"), ("new.yml", "names a file"), (".", "Not a dir"), ("a\0", "a path")]
)
def test_what_is_in_the_way_is_an_error_in_check_mode_too(aws, tmp_path, dest, words):
    create_set(aws, OLD)
    (tmp_path / "files").write_text("mine")
    for check_mode in (True, False):
        assert words in failed(export(aws, tmp_path / dest, force=True, check_mode=check_mode))["msg"]
    assert contents(tmp_path) == {"files": b"mine"}


def test_the_diff_shows_an_old_value_that_is_public(aws, exported):
    ok(aws.stack_set(name="baseline", parameters={"P": "new"}))
    assert "-      P: old\n+      P: new\n" in diff_text(ok(export(aws, exported, force=True)))


@pytest.mark.parametrize(
    "edit",
    [
        f"      Token: {SECRET}",
        f"      Token: |\n        P: {SECRET}",
        f"      Token:\n        value: {SECRET}",
        f"      # {SECRET}",
        f"      Q: a  # {SECRET}",
        f"      Token:{SECRET}",
        f"    no_echo_fingerprint_key: {SECRET}",
        f"    override_rules: [{{parameter_overrides: {{P: a, Token: {SECRET}}}}}]",
        f"    override_rules: [{{parameter_overrides: [{{ParameterKey: Token, ParameterValue: {SECRET}}}]}}]",
        f"    override_rules: |\n      - parameter_overrides: {{Token: {SECRET}}}",
        f"  - name: not-exported\n    parameters:\n      P: {SECRET}",
        f"    description: &a {SECRET}\nvault_token: *a",
        f"vault_token: {SECRET}",
        f"? [a]\n: {SECRET}",
        f"---\n{SECRET}",
        f"a:\t{SECRET}\n---",
    ],
)
def test_the_diff_withholds_a_secret_that_someone_wrote_into_the_variables(aws, exported, edit):
    text = text_in(exported).replace("      Token: {use_previous_value: true}\n", "")
    (exported / "stacksets.yml").write_text(f"{text}{edit}\n")
    diff = diff_text(ok(export(aws, exported, force=True)))
    assert SECRET not in diff
    assert "withheld" in diff


@pytest.mark.parametrize(
    "old",
    [
        template(Token={"Default": SECRET}),
        template(Other={"NoEcho": True, "Default": SECRET}) + f"# {SECRET}\n",
        template(Token={"NoEcho": True, "Default": SECRET}) + "}{",
    ],
)
def test_the_diff_withholds_a_default_that_someone_put_back(aws, exported, old):
    (exported / "files" / "baseline.yml").write_text(old)
    assert SECRET not in diff_text(ok(export(aws, exported, force=True)))


def test_a_variables_file_that_is_one_secret_line_is_withheld(aws, exported):
    (exported / "stacksets.yml").write_text(f"{SECRET}\n")
    assert SECRET not in diff_text(ok(export(aws, exported, force=True)))
