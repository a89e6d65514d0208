import socket
import subprocess

import pytest

from curator.store import remote as remote_module
from tests.support import (
    Machine,
    commit_files,
    every_object,
    fake_token,
    git,
    plain_clone,
    submission_text,
    sync_all,
)


@pytest.fixture
def vandal(pair, remote, tmp_path):
    return plain_clone(pair, remote, tmp_path / "vandal")


def push(folder, files):
    commit = commit_files(folder, files)
    git(folder, "push", "--quiet")
    return commit


def test_sync_is_a_union_and_then_makes_no_commit(pair):
    laptop, desktop = pair
    for each in pair:
        each.remember(f"Decided on {each.host}.", "--offline")
        each.submit(f"Pending on {each.host}.")
    assert laptop.json("status")["unpushed"] == 3
    assert laptop.json("sync")["sent"] == {"records": 1, "submissions": 2}
    done = desktop.json("sync")
    assert done["received"] == done["sent"] == {"records": 1, "submissions": 2}
    sync_all(*pair)
    assert laptop.head() == desktop.head() == done["commit"]
    assert (len(laptop.claims()), len(laptop.json("inbox")), laptop.json("status")["unpushed"]) == (2, 2, 0)
    laptop.assert_sound()
    desktop.assert_sound()


def test_a_lost_push_race_is_retried(pair, monkeypatch):
    laptop, desktop = pair
    real_push, rivals = remote_module.push, [desktop.submit("One."), desktop.head()]

    def push_late(store, *refs):
        if len(rivals) == 2:
            desktop.git("push", "--quiet", "origin", rivals.pop() + ":main")
        return real_push(store, *refs)

    monkeypatch.setattr(remote_module, "push", push_late)
    ours = laptop.submit("Two.")
    assert laptop.json("sync")["received"]["submissions"] == 1
    desktop.run("sync")
    assert {each["id"] for each in desktop.json("inbox")} == {ours, rivals[0]}


def test_sync_over_a_git_daemon(tmp_path, project, remote):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = ["--listen=127.0.0.1", f"--port={port}", "--export-all", "--enable=receive-pack", "--verbose"]
    program = git(tmp_path, "--exec-path") + "/git-daemon"
    with subprocess.Popen([program, *options, f"--base-path={tmp_path}"], stderr=subprocess.PIPE) as daemon:
        try:
            assert b"Ready" in daemon.stderr.readline()
            machines = [Machine(tmp_path / name, name, project) for name in ("one", "two")]
            for each in machines:
                each.run("init", "--remote", f"git://127.0.0.1:{port}/remote.git")
            for each in machines:
                each.remember(f"From {each.host}.", "--offline")
            sync_all(*machines)
        finally:
            daemon.terminate()
    assert machines[0].tree() == machines[1].tree()
    assert len(machines[0].claims()) == 2


def test_with_the_remote_down_a_decision_commits_and_says_so(pair, remote):
    laptop = pair[0]
    submission = laptop.submit("It is so.")
    remote.rename(remote.with_name("away"))
    done = laptop.json("promote", "--as", "codex", submission)
    assert (done["changed"], done["pushed"], "unpushed" in done["notes"][0]) == (True, False, True)
    laptop.run("sync", exit_code=4)
    assert "2 commits unpushed" in laptop.run("status").stdout
    remote.with_name("away").rename(remote)
    laptop.run("sync")
    assert laptop.json("status")["sync_error"] is None


def test_a_silent_remote_is_given_up_and_submit_never_asks_it(machine):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        machine.git("remote", "add", "origin", f"git://127.0.0.1:{silent.getsockname()[1]}/memory.git")
        machine.run("config", "remote_timeout", "1")
        machine.submit("It is so.")
        silent.setblocking(False)
        with pytest.raises(BlockingIOError):
            silent.accept()
        assert "no answer within 1 seconds" in machine.run("sync", exit_code=4).stderr


@pytest.mark.parametrize("content", ["edited\n", None])
def test_a_damaged_record_is_put_back_and_its_commit_named(pair, vandal, content):
    record = next(vandal.glob("memory/rollout_summaries/*/*/*promote*")).relative_to(vandal)
    tree, commit = pair[0].tree(), push(vandal, {record: content, "memory/MEMORY.md": "- forged\n"})
    assert commit[:10] in pair[0].run("sync").stderr
    pair[1].run("sync")
    assert pair[0].tree() == pair[1].tree() == tree
    assert commit[:10] in pair[1].run("verify").stderr
    assert commit[:10] in pair[1].run("verify", "--since", f"{commit}^", exit_code=1).stdout


def test_what_is_not_memory_is_named_left_out_and_blocks_nothing(pair, vandal):
    (vandal / "inbox/pending/link.md").symlink_to("/etc/hostname")
    bad = {
        "inbox/pending/broken.md": "---\n: [\n",
        "memory/rollout_summaries/2026/07/forged.md": "---\n{}\n---\n",
        "notes/odd name\n.txt": "x",
    }
    push(vandal, bad | {"inbox/pending/good.md": submission_text("By hand.")})
    pair[0].remember("Meanwhile.", "--offline")
    said = pair[0].run("sync").stderr
    assert all(name in said for name in ("link.md", "broken.md", "forged.md", "odd name"))
    assert [each["title"] for each in pair[0].json("inbox")] == ["By hand."]
    assert not any((pair[0].path / name).exists() for name in [*bad, "inbox/pending/link.md"])
    pair[1].run("sync")
    assert pair[0].tree() == pair[1].tree()
    pair[1].assert_sound()


def test_a_plain_pull_of_damage_cannot_make_memory_wrong(pair, vandal):
    laptop, before = pair[0], pair[0].claims()
    record = next(vandal.glob("memory/rollout_summaries/*/*/*promote*")).relative_to(vandal)
    push(vandal, {record: None, "memory/MEMORY.md": "- forged\n"})
    laptop.git("pull", "--quiet")
    assert laptop.claims() == before
    assert laptop.json("status")["damaged"] == 2
    laptop.run("verify", exit_code=1)
    laptop.run("sync")
    assert "It is so." in laptop.index()
    laptop.assert_sound()


def test_a_plain_merge_cannot_lose_either_side(pair):
    laptop, desktop = pair
    desktop.remember("Theirs.")
    laptop.remember("Ours.", "--offline")
    assert laptop.git("pull", check=False).returncode
    assert laptop.git("merge", "origin/main", check=False).returncode
    assert "<<<<" not in laptop.index()
    assert "--abort" in laptop.run("submit", "--as", "claude", "--claim", "Now?", exit_code=4).stderr
    laptop.git("merge", "--abort")
    laptop.git("merge", "--no-verify", "--strategy=ours", "-m", "Careless", "origin/main")
    assert len(laptop.claims()) == 2
    sync_all(*pair)
    assert "Theirs." in laptop.index()
    assert "Ours." in desktop.index()


@pytest.fixture
def rewritten(pair, remote):
    """The remote has lost a pushed claim, and the laptop has one more that it never pushed."""
    start = pair[0].head()
    lost, unpushed = pair[0].remember("Pushed."), pair[0].remember("Unpushed.", "--offline")
    git(remote, "update-ref", "refs/heads/main", start)
    return lost, unpushed


def test_a_rewritten_remote_is_refused_until_it_is_restored(pair, rewritten):
    laptop, head = pair[0], pair[0].head()
    laptop.git("fetch", "--quiet")
    said = laptop.run("sync", exit_code=1).stderr
    assert ("--restore" in said, "--adopt" in said, laptop.head()) == (True, True, head)
    laptop.run("sync", "--restore")
    pair[1].run("sync")
    assert pair[1].claims().keys() == set(rewritten)


def test_adopting_keeps_only_unpushed_work_and_a_way_back(pair, rewritten):
    laptop, head = pair[0], pair[0].head()
    assert "refs/curate/before-adopt" in laptop.run("sync", "--adopt").stderr
    pair[1].run("sync")
    assert laptop.claims().keys() == pair[1].claims().keys() == {rewritten[1]}
    assert laptop.git("rev-parse", "refs/curate/before-adopt") == head
    laptop.assert_sound()


def test_a_secret_committed_around_the_hook_is_never_pushed(pair, remote):
    laptop, token = pair[0], fake_token()
    commit_files(laptop.path, {"inbox/pending/leak.md": submission_text(f"Use {token}")})
    laptop.remember("Good work.")
    assert "--adopt" in laptop.run("sync", exit_code=1).stderr
    laptop.run("sync", "--adopt")
    assert token.encode() not in every_object(remote) + every_object(laptop.path)
    pair[1].run("sync")
    assert "Good work." in pair[1].index()


def test_a_received_secret_is_masked_and_reported(pair, vandal):
    token = fake_token()
    push(vandal, {"inbox/pending/leak.md": submission_text(f"Use {token}")})
    said = pair[0].run("sync").output
    assert "secret" in said
    shown = [
        pair[0].run(*words).output for words in (["inbox"], ["log"], ["review", "--as", "codex", "--json"])
    ]
    assert token not in said + "".join(shown) + pair[0].run("verify", exit_code=1).output


def test_an_edit_in_the_work_tree_is_set_aside_not_lost(machine):
    (machine.path / "memory/MEMORY.md").write_text("My own notes\n")
    machine.run("verify", exit_code=1)
    machine.remember("It is so.")
    assert [path.read_text() for path in machine.path.glob(".git/curate/quarantine/*/MEMORY.md")] == [
        "My own notes\n"
    ]
    machine.assert_sound()


def test_repair_rebuilds_what_is_derived(machine):
    claim = machine.remember("It is so.")
    index = machine.index()
    (machine.path / "memory/MEMORY.md").unlink()
    subprocess.run(["find", machine.path / "memory/rollout_summaries", "-type", "f", "-delete"], check=True)
    next(machine.path.glob(".git/curate/cache-*.sqlite")).write_bytes(b"no database" * 999)
    assert claim in machine.claims()
    machine.run("verify", exit_code=1)
    machine.run("verify", "--repair")
    assert machine.index() == index
    machine.assert_sound()
