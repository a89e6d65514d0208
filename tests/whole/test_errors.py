"""The main errors as a user sees them. CURATE_TEST_REWRITE=1 rewrites errors.txt; read its diff."""

import json
import os
import re
import shlex
from pathlib import Path

import pytest

from tests.support import Machine, fake_token, git, make_project, submission_text
from tests.whole.scratch import scratch_home

SNAPSHOT = Path(__file__).with_name("errors.txt")
REWRITE = os.environ.get("CURATE_TEST_REWRITE") == "1"  # Read before each test loses these variables.

# A word in braces is filled in from `set_up`.
ERRORS = {
    "no store": "list --store nowhere",
    "unknown command": "promte",
    "unknown option": "list --newest",
    "no actor": "promote {pending}",
    "unknown actor": "submit --as nobody --claim 'Use pnpm.'",
    "a submitter promotes": "promote --as claude {pending}",
    "a curator redacts": "redact --as codex {active} --reason Private.",
    "no such id": "show ffffffffff",
    "too short an id": "show f",
    "no such file": "submit --as claude absent.md",
    "broken frontmatter": "submit --as claude broken.md",
    "a misspelt field": "submit --as claude misspelt.md",
    "a secret": "submit --as claude secret.md",
    "already known": "submit --as claude --kind decision --claim 'Deploy on Tuesdays.'",
    "several are pending": "promote --as codex",
    "no such claim number": "promote --as codex {pending} --only 7",
    "a rejection without a reason": "reject --as codex {pending}",
    "the key is taken": "promote --as codex {rival}",
    "confirming without evidence": "confirm --as codex {unverified}",
    "replacing a claim by itself": "supersede --as codex {active} --by {active}",
    "demoting an archived claim": "demote --as codex {archived} --reason Doubtful.",
    "a plan that is not JSON": "apply --as codex plain.md",
    "the lease is held": "review --as owner {leased} --store {busy}",
    "no such setting": "config colour on",
    "a bad setting": "config mode loud",
    "a bad date": "list --as-of yesteryear",
    "exporting over a file": "export --output plain.md",
    "the remote is gone": "sync --store {cut_off}",
}


def set_up(folder):
    """The machine that the commands run on, and the words for their braces."""
    project = make_project(folder / "shop")
    machine, busy, cut_off = (Machine(folder / name, "laptop", project) for name in ("store", "busy", "cut"))
    machine.run("init")
    words = {
        "active": machine.remember("Deploy on Tuesdays.", key="deploy-day"),
        "unverified": machine.remember("The queue holds a million jobs.", kind="fact"),
        "archived": machine.remember("Indent with tabs."),
        "pending": machine.submit({"text": "Use pnpm, never npm.", "kind": "preference"}),
        "rival": machine.submit(
            {"text": "Ship on Fridays.", "kind": "decision", "key": "deploy-day"},
            submitted_at="2026-07-27T00:00:00Z",
        ),
    }
    machine.run("archive", "--as", "codex", words["archived"], "--reason", "Gone.")

    busy.run("init")
    words["leased"] = busy.submit("The cache lives in Redis.")
    busy.run("review", "--as", "codex", words["leased"])

    git(folder, "init", "--quiet", "--bare", "remote.git")
    cut_off.run("init", "--remote", folder / "remote.git")
    (folder / "remote.git").rename(folder / "moved.git")

    (project / "plain.md").write_text("Just a note.\n")
    (project / "broken.md").write_text("---\nclaims: [unclosed\n---\n")
    (project / "misspelt.md").write_text(submission_text({"text": "Use uv.", "knid": "decision"}))
    (project / "secret.md").write_text(submission_text(f"The deploy token is {fake_token()}."))
    return machine, words | {"busy": busy.path, "cut_off": cut_off.path}


def normalised(text, folder):
    text = text.replace(str(folder), "<tmp>")
    text = text.replace("`app ", "`curate ")  # Run in this process, the command goes by its function's name.
    text = re.sub(r"(?s)fatal: .*?(?=(\n|\", *\n *\"hint\": \")Nothing is lost)", "<git's words>", text)
    text = re.sub(r"\b(?!f{10})[0-9a-f]{10,64}\b", "<id>", text)
    text = re.sub(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z| UTC)?|\b\d\d:\d\d(:\d\d)?( UTC)?", "<time>", text)
    return re.sub(r"\b\d+ (more )?minutes?\b", "<minutes>", text)


def exchange(machine, command, words):
    name, *arguments = (word.format(**words) for word in shlex.split(command))
    plain = machine.run(name, *arguments, exit_code=None)
    for_scripts = machine.run(name, "--json", *arguments, exit_code=None)
    lines = [f"$ curate {command}"]
    lines += [f"stdout: {line}".rstrip() for line in plain.stdout.splitlines()]
    lines += [*plain.stderr.splitlines(), f"[exit {plain.exit_code}]", "$ ... --json"]
    lines += [json.dumps(json.loads(for_scripts.stdout), indent=2)] if for_scripts.stdout else []
    return "\n".join([*lines, f"[exit {for_scripts.exit_code}]"])


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("errors").resolve()
    with scratch_home(folder):
        machine, words = set_up(folder)
        found = {name: normalised(exchange(machine, line, words), folder) for name, line in ERRORS.items()}
    if REWRITE:
        SNAPSHOT.write_text("\n".join(f"## {name}\n{text}\n" for name, text in found.items()))
    return found


@pytest.fixture(scope="module")
def snapshot(seen):
    parts = re.split(r"(?m)^## (.*)\n", SNAPSHOT.read_text())
    return dict(zip(parts[1::2], map(str.rstrip, parts[2::2]), strict=True))


@pytest.mark.parametrize("name", ERRORS)
def test_an_error_reads_as_in_the_snapshot(seen, snapshot, name):
    assert seen[name] == snapshot[name]


def test_the_snapshot_holds_these_errors_and_no_others(snapshot):
    assert list(snapshot) == list(ERRORS)


def test_no_rewrite_has_pinned_a_success_or_a_bug(snapshot):
    assert set(re.findall(r"\[exit (\d+)\]", "".join(snapshot.values()))) == {"1", "2", "3", "4"}


def test_no_error_repeats_a_secret(seen):
    assert fake_token() not in "".join(seen.values())
