import json

import pytest

from tests.support import Machine, fake_token, submission_text


@pytest.fixture
def storeless(tmp_path):
    return Machine(tmp_path / "none", "laptop", tmp_path)


def test_each_file_is_judged_without_a_store(storeless, tmp_path):
    (tmp_path / "good.md").write_text(submission_text("A claim."))
    (tmp_path / "bad.md").write_text(submission_text(body=f"# Title\n{fake_token()}\n", cwd="shop"))
    good, bad, gone, folder = storeless.json("validate", "good.md", "bad.md", "gone.md", ".", exit_code=1)
    assert good == {"path": "good.md", "ok": True, "problems": [], "warnings": []}
    assert [(each["kind"], each["line"]) for each in bad["problems"]] == [("schema", 5), ("secret", 11)]
    assert "no such file" in gone["problems"][0]["message"]
    assert "folder" in folder["problems"][0]["message"]
    assert not storeless.path.exists()


def test_a_person_gets_file_and_line_but_never_the_secret(storeless, tmp_path):
    name = f"{fake_token()}.md"
    (tmp_path / name).write_text(submission_text(body=fake_token(), cwd="shop"))
    lines = storeless.run("validate", name, exit_code=1).output.splitlines()
    assert lines[0] == "[secret].md:5: schema: cwd must be an absolute path"
    assert lines[1].startswith("[secret].md:10: secret: ")
    assert fake_token() not in json.dumps(storeless.json("validate", name, exit_code=1)) + "".join(lines)


@pytest.mark.parametrize("arguments", [["-"], []])
def test_standard_input_is_read_and_nothing_is_filled_in(storeless, arguments):
    assert storeless.run("validate", *arguments, stdin=submission_text("中文 →")).output == "-: ok\n"
    assert "no frontmatter" in storeless.run("validate", *arguments, stdin="A finding.", exit_code=1).output


def test_files_and_staged_exclude_each_other(storeless):
    storeless.run("validate", "a.md", "--staged", exit_code=2)


def test_staged_bytes_are_judged_rather_than_the_file(machine):
    path = machine.path / "inbox/pending/new.md"
    path.write_text(submission_text(body=fake_token()))
    machine.git("add", path)
    path.write_text(submission_text("A claim."))
    [verdict] = machine.json("validate", "--staged", exit_code=1)
    assert verdict["path"] == "inbox/pending/new.md"
    assert [(each["kind"], each["line"]) for each in verdict["problems"]] == [("secret", 10)]
    machine.git("add", path)
    assert machine.json("validate", "--staged") == []


def test_the_owner_s_ruling_is_honoured(machine):
    (machine.cwd / "a.md").write_text(submission_text(body=fake_token()))
    machine.run("validate", "a.md", exit_code=1)
    machine.run("allow", "--as", "owner", "a.md", "--line", 10, "--reason", "A sample from a manual.")
    machine.run("validate", "a.md")
