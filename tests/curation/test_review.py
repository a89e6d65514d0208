import os
import pty
import subprocess
import time

from tests.support import CURATE

SESSION = "CODEX_SESSION_ID"


def test_a_review_shows_checks_the_topic_and_the_change(machine):
    old = machine.remember("The API pins pydantic to 1.x.", topic="deps")
    evidence = [{"file": "pyproject.toml", "quote": "pydantic>=2,<3"}, {"path": "deploy.sh"}]
    machine.submit(
        {"text": "The API pins pydantic to 2.x.", "topic": "Deps", "replaces": [old], "evidence": evidence}
    )
    head = machine.head()
    found = machine.json("review", "--as", "codex")
    assert [check["result"] for check in found["claims"][0]["verdict"]["checks"]] == ["holds", "holds"]
    assert [claim["id"] for claim in found["topics"][0]["claims"]] == [old]
    assert machine.head() == head
    before = set(machine.index().splitlines())
    machine.run("promote", "--as", "codex")
    after = set(machine.index().splitlines())
    assert sorted(found["promotion"]["diff"]) == sorted(
        [*(before - after), *(f"+{line[1:]}" for line in after - before)]
    )


def test_the_lease_stops_a_second_curator_but_no_submitter_or_reader(machine):
    submission = machine.submit("It is so.")
    machine.run("review", "--as", "codex", env={SESSION: "first"})
    assert (
        "codex (session first) holds the lease until"
        in machine.run("review", "--as", "owner", exit_code=3).stderr
    )
    machine.run("promote", "--as", "codex", submission, env={SESSION: "second"}, exit_code=3)
    machine.submit("Another.")
    machine.run("search", "so")
    machine.run("promote", "--as", "codex", submission)  # An unknown session matches any.
    assert machine.json("lease") is None


def test_a_lease_can_be_broken_and_expires(machine, monkeypatch):
    machine.submit("It is so.")
    machine.run("review", "--as", "codex")
    machine.run("lease", "--break")
    until = machine.json("review", "--as", "owner")["lease"]["until"]
    assert machine.json("status")["lease"]["until"] == until
    later = time.time() + 31 * 60
    monkeypatch.setattr("time.time", lambda: later)
    machine.run("promote", "--as", "codex")


def test_a_changed_topic_restarts_the_review(machine):
    submission = machine.submit({"text": "Reviewed.", "topic": "deploys"})
    machine.run("review", "--as", "codex", submission)
    machine.remember("Elsewhere.", topic="style")
    machine.remember("Meanwhile.", topic="deploys")
    assert "deploys has changed" in machine.run("promote", "--as", "codex", submission, exit_code=3).stderr
    machine.run("reject", "--as", "codex", submission, "--reason", "No.", exit_code=3)
    machine.run("review", "--as", "codex", submission)
    machine.remember("Elsewhere again.", topic="style")
    machine.run("promote", "--as", "codex", submission)


def test_a_topic_that_changed_on_another_machine_restarts_the_review(pair):
    laptop, desktop = pair
    submission = laptop.submit("Reviewed.")
    laptop.run("review", "--as", "codex")
    desktop.remember("Meanwhile.")
    laptop.run("promote", "--as", "codex", submission, exit_code=3)
    assert "Meanwhile." in laptop.run("review", "--as", "codex").stdout
    assert laptop.json("promote", "--as", "codex")["pushed"]


def on_a_terminal(machine, arguments, keys, editor):
    ours, theirs = pty.openpty()
    environment = os.environ | machine.environment | {"VISUAL": editor}
    process = subprocess.Popen(
        [*CURATE, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=machine.cwd
    )
    os.close(theirs)
    os.write(ours, keys.encode())
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:
        pass  # How Linux ends a terminal's output.
    os.close(ours)
    return process.wait(60), output.decode()


def test_on_a_terminal_review_walks_the_inbox(machine):
    for number, text in enumerate(["Accepted.", "Edited.", "Rejected.", "Skipped."]):
        machine.submit({"text": text, "kind": "decision"}, submitted_at=f"2026-07-0{number + 1}T00:00:00Z")
    status, output = on_a_terminal(
        machine, ["review", "--as", "codex"], "a\ne\nr\nNot so.\ns\n", "sed -i s/Edited/Reworded/"
    )
    assert status == 0, output
    assert sorted(claim["text"] for claim in machine.claims().values()) == ["Accepted.", "Reworded."]
    assert [each["title"] for each in machine.json("inbox")] == ["Skipped."]
    assert machine.json("lease") is None


def test_text_from_the_editor_is_kept_until_it_is_valid(machine):
    submit = ["submit", "--as", "claude"]
    status, output = on_a_terminal(machine, submit, "", "sed -i -e 's/text:.*/text: Typed./' -e s/fact/fcat/")
    assert (status, "Your text is kept" in output) == (1, True)
    assert on_a_terminal(machine, submit, "", "sed -i s/fcat/fact/")[0] == 0
    assert [each["title"] for each in machine.json("inbox")] == ["Typed."]
