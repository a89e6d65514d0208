import os

import pytest

from tests.support import PROJECT, every_object, fake_token, git, submission_text


def submit_claim(machine, text, *options, **expected):
    return machine.json("submit", "--as", "claude", "--claim", text, *options, **expected)[0]


def test_a_bare_markdown_file_is_completed_and_stamped(machine, project):
    (project / "note.md").write_text(
        "# Deploys\n\n## Findings\n\n- Deploys need Docker.\n- CI runs nightly.\n"
    )
    receipt = machine.json("submit", "--as", "claude", "note.md")[0]
    stored = machine.path / receipt["path"]
    machine.run("validate", stored)
    assert {"source_host: laptop", f"project: {PROJECT}", "source_file: note.md"} <= set(
        stored.read_text().splitlines()
    )
    assert [(each["id"], each["claim_count"], each["project"]) for each in machine.json("inbox")] == [
        (receipt["id"], 2, PROJECT)
    ]
    assert machine.git("log", "-1", "--format=%(trailers)").splitlines() == [
        "Host: laptop",
        "Actor: claude",
        f"Submission: {receipt['id']}",
    ]


def test_the_same_file_gives_the_same_id_however_it_is_saved_and_whatever_became_of_it(machine):
    text = "# Ports\n\nThe API listens on 8080.\n"
    first = machine.json("submit", "--as", "claude", stdin=text)[0]["id"]
    machine.run("reject", "--as", "codex", first, "--reason", "Wrong port.")
    head = machine.head()
    for variant in (text, "\ufeff" + text.replace("\n", "\r\n"), "\n" + text.replace("\n", "  \n")):
        again = machine.json("submit", "--as", "claude", "-", stdin=variant.encode())[0]
        assert (again["id"], again["new"], again["state"]) == (first, False, "rejected")
    assert machine.head() == head


@pytest.mark.parametrize(
    "text", ["A: B (c: d)", "2026-05-26", "no", "1.10", "*x*", "--- → 中文 #1", "a/b.md"]
)
def test_text_is_kept_exactly(machine, text):
    submit_claim(machine, text, "--kind", "decision")
    assert [claim["text"] for claim in machine.json("promote", "--as", "codex")["claims"]] == [text]
    assert text in machine.index()


def test_one_broken_file_is_named_and_the_rest_go_in(machine, project):
    (project / "good.md").write_text("# It is good\n")
    (project / "bad.md").write_text("---\nclaims:\n  - txet: typo\n---\n")
    os.mkfifo(project / "pipe.md")
    receipts = machine.json(
        "submit", "--as", "claude", "bad.md", "good.md", "gone.md", "pipe.md", exit_code=1
    )
    assert [(each["name"], each["ok"]) for each in receipts] == [
        ("bad.md", False),
        ("good.md", True),
        ("gone.md", False),
        ("pipe.md", False),
    ]
    assert len(machine.json("inbox")) == 1


def test_the_actor_is_declared_known_and_the_files_own(machine):
    machine.run("submit", "--claim", "No actor.", exit_code=2)
    assert "no actor" in machine.run("submit", "--as", "nobody", "--claim", "Unknown.", exit_code=1).stderr
    refused = machine.run("submit", "--as", "codex", stdin=submission_text("From claude."), exit_code=1)
    assert "line 3: source_runtime must be codex" in refused.stderr
    assert machine.json("inbox") == []


def test_a_secret_reaches_no_git_object_or_message(machine, project):
    token = fake_token()
    (project / f"{token}.md").write_text("# Only the name has it\n")
    said = [
        machine.run("submit", "--as", "claude", "--claim", f"Use {token}", exit_code=1),
        machine.run(
            "submit",
            "--as",
            "claude",
            "--claim",
            "Quoted.",
            "--file",
            "a",
            "--quote",
            token,
            "--json",
            exit_code=1,
        ),
        machine.run("submit", "--as", "claude", stdin=f"# {token}\n", exit_code=1),
        machine.run("submit", "--as", "claude", f"{token}.md"),
        machine.run("promote", "--as", "codex", "--verified", f"with {token}", exit_code=1),
        machine.run("promote", "--as", "codex", "--claim", f"Now {token}", exit_code=1),
        machine.run(
            "reject", "--as", "codex", machine.json("inbox")[0]["id"], "--reason", token, exit_code=1
        ),
        machine.run("show", token, exit_code=1),
        machine.run("list", f"--{token}", exit_code=2),
    ]
    assert not any(token[4:].lower() in each.output.lower() for each in said)
    assert token[4:].lower().encode() not in every_object(machine.path).lower()


def test_the_owner_can_overrule_one_finding(machine, project):
    (project / "keys.md").write_text(f"# Test keys\n\nThe sample is {fake_token(1)}\n")
    machine.run("submit", "--as", "claude", "keys.md", exit_code=1)
    machine.run("allow", "--as", "codex", "keys.md", "--reason", "A sample.", exit_code=1)
    machine.run("allow", "--as", "owner", "keys.md", "--reason", "A sample.")
    machine.run("submit", "--as", "claude", "keys.md")
    machine.run("promote", "--as", "codex")
    submit_claim(machine, f"Another is {fake_token(2)}", exit_code=1)
    machine.assert_sound()


def test_restating_an_active_claim_is_refused_with_its_id(machine):
    claim = machine.remember("We deploy on Tuesdays.")
    line = next(line for line in machine.index().splitlines() if "Tuesdays" in line)
    for text in ("we deploy on  tuesdays", line):
        assert claim in machine.run("submit", "--as", "claude", "--claim", text, exit_code=1).stderr
    partly = machine.json(
        "submit",
        "--as",
        "claude",
        stdin=submission_text("We deploy on Tuesdays.", "And never at night.", cwd=str(machine.cwd)),
    )
    assert partly[0]["known"] == [claim]
    machine.run("promote", "--as", "codex")
    assert len(machine.claims()) == 2


def test_fresh_evidence_confirms_the_same_claim(machine):
    claim = machine.remember("The API pins pydantic.", kind="fact")
    submit_claim(machine, "The API pins pydantic.", "--file", "pyproject.toml", "--quote", "pydantic>=2")
    machine.run("promote", "--as", "codex")
    assert {each["id"]: each["state"] for each in machine.json("list", "--all")} == {claim: "active"}


def test_fresh_evidence_is_welcome_once_the_old_breaks(machine, project):
    claim = machine.remember(
        "There is a deploy script.", kind="fact", evidence=[{"file": "deploy.sh", "quote": "exit 0"}]
    )
    (project / "deploy.sh").write_text("rsync build server:\n")
    git(project, "commit", "-am", "Really deploy")
    submit_claim(machine, "There is a deploy script.", "--file", "deploy.sh")
    machine.run("promote", "--as", "codex")
    assert machine.claims()[claim]["evidence"] == [{"path": "deploy.sh"}]


def test_a_path_typed_in_a_subfolder_is_stored_from_the_root(machine, project):
    (project / "web").mkdir()
    machine.cwd = project / "web"
    submit_claim(machine, "There is a deploy script.", "--file", "../deploy.sh")
    promoted = machine.json("promote", "--as", "codex")["claims"][0]
    assert (promoted["evidence"], promoted["state"]) == ([{"path": "deploy.sh"}], "active")


def test_what_a_submission_names_must_exist(machine):
    for text in (
        submission_text("X.", supersedes_submission="nothing.md"),
        submission_text({"text": "X.", "replaces": ["abcdef12"]}),
    ):
        assert "There is no" in machine.run("submit", "--as", "claude", stdin=text, exit_code=1).stderr


def test_only_our_paths_are_committed(machine):
    (machine.path / "stray.txt").write_text("mine")
    machine.git("add", "stray.txt")
    machine.submit("Something.")
    assert "stray.txt" not in machine.git("ls-tree", "-r", "main")
    assert machine.git("status", "--porcelain") == "A  stray.txt"


def test_a_dropped_file_is_listed_at_once_and_taken_in_byte_for_byte(machine, project):
    data = (
        submission_text(
            {"text": "It pins pydantic.", "evidence": [{"path": "pyproject.toml"}]}, cwd=str(project)
        )
        .replace("\n", "\r\n")
        .encode()
    )
    machine.drop("My Note.md", data)
    head, listed = machine.head(), machine.json("inbox")
    assert (len(listed), machine.json("status")["pending"], machine.head()) == (1, 1, head)
    assert machine.json("show", listed[0]["id"])["state"] == "pending"
    claim = machine.json("promote", "--as", "codex", "My Note.md")["claims"][0]
    assert (claim["state"], claim["project"], claim["submission"]) == ("active", PROJECT, listed[0]["id"])
    assert [path.read_bytes() for path in machine.path.glob("inbox/processed/2026/07/*")] == [data]
    machine.assert_sound()


def test_a_dropped_files_project_reaches_other_machines(pair, project):
    pair[0].drop("note.md", submission_text("Dropped here.", cwd=str(project)))
    pair[0].run("sync")
    pair[1].run("sync")
    assert [(each["project"], each["host"]) for each in pair[1].json("inbox")] == [(PROJECT, "laptop")]


def test_a_dropped_secret_goes_to_quarantine_and_its_rejection_names_no_value(machine):
    token = fake_token()
    dropped = machine.drop("leak.md", submission_text(f"Use {token}"))
    assert "leak.md" in machine.run("inbox").stderr
    machine.submit("Unrelated.")
    assert not dropped.exists()
    machine.run("promote", "--as", "codex", "leak.md", exit_code=1)
    machine.run("reject", "--as", "codex", "leak.md", "--reason", "It leaks.")
    assert "secret on line 8" in machine.run("log").stdout
    assert machine.json("status")["faulty"] == []
    assert token.encode() not in every_object(machine.path)
    assert [token in path.read_text() for path in machine.path.glob(".git/curate/quarantine/**/leak.md")] == [
        True
    ]


def test_an_invalid_dropped_file_stays_and_blocks_nothing(machine):
    dropped = machine.drop("bare.md", "# No frontmatter here\n")
    (machine.path / "inbox/pending/link.md").symlink_to(machine.cwd / "deploy.sh")
    machine.remember("Work goes on.")
    assert [each["name"] for each in machine.json("status")["faulty"]] == ["bare.md", "link.md"]
    machine.run("submit", "--as", "claude", dropped)
    assert not dropped.exists()
    assert [each["title"] for each in machine.json("inbox")] == ["No frontmatter here"]


def test_submitting_a_dropped_file_does_not_make_two(machine):
    dropped = machine.drop("note.md", submission_text("Once only."))
    machine.run("submit", "--as", "claude", dropped)
    assert len(machine.json("inbox")) == 1
    machine.assert_sound()
