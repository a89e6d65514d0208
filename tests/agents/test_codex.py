import pytest

from curator.agents.codex import trust_hash
from curator.agents.entries import Hook
from tests.install.support import THEIR_HOOK, edit_json, load


@pytest.mark.parametrize(
    ("event", "group", "handler", "start"),
    [
        ("SessionStart", {}, {"command": "true"}, "696abd07fc74736ff2d809abef82925e"),
        ("Stop", {"matcher": "ignored"}, {"command": "true"}, "2ba34c7a02841fada06b868a093d041f"),
        (
            "PreToolUse",
            {"matcher": "Bash|apply_patch"},
            {"command": "echo é", "timeout": 5, "statusMessage": "mem", "additionalContextLimit": 4000},
            "10ead4250cea3f2ef33c331f808a711b",
        ),
    ],
)
def test_hashes_are_those_that_codex_computes(event, group, handler, start):
    assert trust_hash(Hook(event, (0, 0), group, {"type": "command", **handler})).startswith(
        f"sha256:{start}"
    )


def test_trust_is_written_only_on_the_flag(machine, home):
    (home / ".codex").mkdir()
    config = home / ".codex/config.toml"
    assert "/hooks" in machine.run("install").output
    assert "hooks" not in load(config)
    assert "/hooks" not in machine.run("install", "--trust-codex-hooks").output.replace("/hooks.json", "")
    trusted = load(config)["hooks"]
    assert "--trust-codex-hooks" in machine.run("install", env={"CURATE_HOST": "renamed"}).output
    assert load(config)["hooks"] == trusted


def test_the_users_hooks_stay_trusted_when_ours_go_from_before_them(machine, home):
    machine.run("install", "--agent", "codex", "--trust-codex-hooks")
    hooks_file, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    edit_json(hooks_file, lambda data: data["hooks"]["PreToolUse"].extend([THEIR_HOOK, THEIR_HOOK]))
    with config.open("a") as file:
        file.write(
            f'\n[hooks.state."{hooks_file}:pre_tool_use:2:0"]\ntrusted_hash = "theirs"\nenabled = false\n'
        )
    machine.run("uninstall")
    state = {f"{hooks_file}:pre_tool_use:1:0": {"trusted_hash": "theirs", "enabled": False}}
    assert load(config) == {"hooks": {"state": state}}
