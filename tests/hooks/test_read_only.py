"""A sandboxed agent sees the store through a read-only mount."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from curator.cache.open import open_cache
from curator.cache.queries import CACHE_FILE
from tests.hooks.support import PYDANTIC, event
from tests.support import CURATE

_MOUNT = (
    'mount --bind "$CURATE_STORE" "$CURATE_STORE" && mount -o remount,bind,ro "$CURATE_STORE" && exec "$@"'
)


def run_read_only(machine, *command, stdin=""):
    """The mount is private to the command. Where none can be made, file modes stand in for it."""
    options = {
        "env": os.environ | machine.environment,
        "cwd": machine.cwd,
        "capture_output": True,
        "text": True,
    }
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, "sh"]
    if shutil.which("unshare") and subprocess.run([*mounted, "true"], **options).returncode == 0:
        return subprocess.run([*mounted, *command], input=stdin, **options)
    if os.getuid() == 0:
        pytest.skip("needs a mount namespace, since file modes do not bind root")
    subprocess.run(["chmod", "-R", "a-w", machine.path], check=True)
    try:
        return subprocess.run(command, input=stdin, **options)
    finally:
        subprocess.run(["chmod", "-R", "u+w", machine.path], check=True)


def test_the_store_really_is_read_only(knowing):
    assert run_read_only(knowing, "touch", knowing.store.local("new")).returncode == 1


@pytest.mark.parametrize("cache", ["fresh", "stale", "missing"])
def test_search_and_hooks_read_it(knowing, cache):
    path = Path(knowing.store.local(CACHE_FILE))
    before = path.read_bytes()
    knowing.remember("Sign each commit.")
    if cache != "fresh":
        for file in path.parent.glob(f"{CACHE_FILE}*"):
            file.unlink()
    if cache == "stale":
        path.write_bytes(before)
    done = run_read_only(knowing, *CURATE, "search", "--json", "sign commit")
    assert [claim["text"] for claim in json.loads(done.stdout)] == ["Sign each commit."]
    for name, text in (("SessionStart", "Sign each commit."), ("UserPromptSubmit", PYDANTIC)):
        done = run_read_only(knowing, *CURATE, "hook", "--agent", "codex", stdin=event(knowing, name))
        assert (done.returncode, done.stderr) == (0, "")
        assert text in done.stdout


def test_a_review_is_sent_to_the_mcp_tool_while_a_server_has_the_cache_open(knowing):
    submission = knowing.submit("Deploys go out on Tuesdays.")
    with open_cache(knowing.store):  # Its log then exists, with which SQLite lets a write begin.
        done = run_read_only(knowing, *CURATE, "review", "--as", "codex", submission)
    assert done.returncode == 4
    assert "MCP tool" in done.stderr
