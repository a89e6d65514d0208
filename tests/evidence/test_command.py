import shlex

import psutil
import pytest

from curator.evidence.kinds import BROKEN, HOLDS, UNSEEN
from tests.evidence.support import Host, fact
from tests.support import commit_files, fake_token, git


def allowed(host, *command, contains="", timeout=10):
    host.set(allowed_commands=[shlex.join(command)], command_timeout=timeout)
    return {"command": list(command), "contains": contains}


def test_only_a_whole_listed_command_runs(laptop, project):
    allowed(laptop, "touch", "listed")
    for command in ["touch", "other"], ["touch", "listed", "other"], ["touch listed"]:
        assert "allowed_commands" in laptop.review(fact({"command": command})).reason
    assert git(project, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("command", "contains", "result", "note"),
    [
        (["echo", "$HOME;", "*"], "$HOME; *", HOLDS, ""),
        (["sh", "-c", "echo v20.1 >&2"], "v20", HOLDS, ""),
        (["sh", "-c", "sleep 60 & echo up"], "up", HOLDS, ""),
        (["cat"], "", HOLDS, ""),
        (["echo", "v18"], "v20", BROKEN, "its output lacks the expected text"),
        (["sh", "-c", "echo v20; exit 3"], "v20", BROKEN, "it ended with status 3"),
        (["yes"], "y", UNSEEN, "it printed more than 1 MB"),
        (["no-such-program"], "", UNSEEN, "the program cannot be started here"),
    ],
)
def test_outcomes(laptop, command, contains, result, note):
    (check,) = laptop.review(fact(allowed(laptop, *command, contains=contains))).checks
    assert (check.result, check.note) == (result, note)


def test_it_gets_no_credentials(laptop, monkeypatch):
    monkeypatch.setenv("ANY_NAME", fake_token())
    assert laptop.review(fact(allowed(laptop, "env", contains="PATH="))).result == HOLDS
    assert laptop.review(fact(allowed(laptop, "env", contains=fake_token()))).result == BROKEN


def test_a_hanging_command_is_ended_with_its_children(laptop, project):
    verdict = laptop.review(fact(allowed(laptop, "sh", "-c", "sleep 600 & echo $! > pid; wait", timeout=1)))
    assert (verdict.result, "did not end within 1 seconds" in verdict.reason) == (UNSEEN, True)
    try:
        child = psutil.Process(int((project / "pid").read_text()))
        while child.status() == psutil.STATUS_RUNNING:
            pass
        status = child.status()
    except psutil.NoSuchProcess:
        status = psutil.STATUS_ZOMBIE
    assert status == psutil.STATUS_ZOMBIE


def test_only_the_host_that_verified_a_command_judges_it(laptop, project, tmp_path):
    desktop = Host(tmp_path / "desktop", project)
    claim = laptop.promote(allowed(laptop, "true"))
    allowed(desktop, "true")
    assert desktop.judge(claim).reason == "command true: it is checked on host laptop"
    assert desktop.review(claim).result == HOLDS
    assert desktop.review(claim.replace(scope="host", host="laptop")).result == UNSEEN


def test_unmerged_work_does_not_break_a_command(laptop, project):
    claim = laptop.promote(allowed(laptop, "sh", "deploy.sh"))
    (project / "deploy.sh").write_text("exit 1\n")
    assert "clean checkout" in laptop.judge(claim).reason
    commit_files(project, {})
    assert laptop.judge(claim).result == BROKEN


def test_a_command_that_ignores_the_checkout_is_judged_beside_unmerged_work(laptop, project, tmp_path):
    version = tmp_path / "version"
    version.write_text("v20")
    claim = laptop.promote(allowed(laptop, "cat", str(version), contains="v20"))
    (project / "deploy.sh").write_text("exit 1\n")
    version.write_text("v22")
    assert laptop.judge(claim).result == BROKEN
