from curator.publish.blocks import BEGIN, END
from curator.user_files.backups import editing
from tests.support import Machine


def test_only_tier_1_goes_in_and_a_project_keeps_to_its_own_file(machine, home, project):
    machine.remember("Answer in British English.", tier=1, scope="user")
    machine.remember("Deploy from main only.", tier=1)
    machine.remember("Prefer short commit subjects.", scope="user")
    machine.submit({"text": "Nobody has reviewed this.", "tier": 1, "scope": "user"})
    machine.run("install")
    assert not (home / ".claude/CLAUDE.md").exists()

    machine.run("install", "--block", "--block-in", "AGENTS.md")
    for path, wanted in {
        home / ".claude/CLAUDE.md": "British",
        home / ".codex/AGENTS.md": "British",
        project / "AGENTS.md": "Deploy",
    }.items():
        (line,) = [line for line in path.read_text().splitlines() if line.startswith("- ")]
        assert wanted in line
    machine.run("install", "--no-block")
    assert not (project / "AGENTS.md").exists() and not (home / ".codex/AGENTS.md").exists()


def test_a_refresh_touches_nothing_outside_the_markers(machine, home):
    claim = machine.remember(f"Write {END} to end a block.", tier=1, scope="global")
    machine.run("install", "--block")
    path, deleted = home / ".claude/CLAUDE.md", home / ".codex/AGENTS.md"
    above, below = b"Caf\xe9, in Latin-1.  \n", f"Blocks start with `{BEGIN}`.\r\n".encode()
    path.write_bytes(above + path.read_bytes() + below)
    deleted.write_text("I took it out.\n")

    machine.run("supersede", "--as", "codex", claim, "--claim", "Blocks end by themselves.")
    content = path.read_bytes()
    assert content.startswith(above + BEGIN.encode()) and content.endswith(f"{END}\n".encode() + below)
    assert b"by themselves" in content and b"to end a block" not in content
    assert deleted.read_text() == "I took it out.\n"
    machine.run("uninstall")
    assert path.read_bytes() == above + below


def test_one_file_under_both_names_gets_one_block(machine, home):
    (shared := home / ".codex/AGENTS.md").write_text("Mine\n")
    (home / ".claude/CLAUDE.md").symlink_to(shared)
    (skills := home / ".codex/skills").mkdir()
    (home / ".claude/skills").symlink_to(skills)
    machine.run("install", "--block")
    machine.run("uninstall", "--agent", "claude")  # Codex still needs both.
    assert shared.read_text().count(BEGIN) == 1 and (skills / "curate/SKILL.md").exists()
    machine.run("uninstall", "--agent", "codex")
    assert shared.read_text() == "Mine\n" and not any(skills.iterdir())


def test_a_retired_claim_leaves_it_with_the_pull_that_brings_the_news(pair, home):
    laptop, desktop = pair
    claim = laptop.remember("Answer in British English.", tier=1, scope="user")
    laptop.run("install", "--agent", "claude", "--block")
    desktop.run("sync")
    desktop.run("archive", "--as", "codex", claim, "--reason", "No longer.")
    assert "British" in (home / ".claude/CLAUDE.md").read_text()
    laptop.git("pull", "--quiet", "origin", "main")
    assert "British" not in (home / ".claude/CLAUDE.md").read_text()


def test_a_store_that_the_agents_have_left_writes_no_block(machine, home, tmp_path):
    machine.remember("From the first.", tier=1, scope="user")
    machine.run("install", "--block")
    second = Machine(tmp_path / "second", "laptop", machine.cwd)
    second.run("init")
    second.remember("From the second.", tier=1, scope="user")
    second.run("install")
    machine.remember("More from the first.", tier=1, scope="user")
    text = (home / ".claude/CLAUDE.md").read_text()
    assert "From the second." in text and "the first" not in text


def test_uninstall_leaves_the_block_of_another_account(machine, home):
    (account := home / "second-account").mkdir()
    machine.run("install", "--block")
    machine.run("install", "--block", env={"CLAUDE_CONFIG_DIR": str(account)})
    machine.run("uninstall", env={"CLAUDE_CONFIG_DIR": str(account)})
    machine.remember("Still kept in step.", tier=1, scope="user")
    assert not (account / "CLAUDE.md").exists()
    assert "Still kept in step." in (home / ".claude/CLAUDE.md").read_text()


def test_a_write_that_changes_no_block_does_not_wait_for_the_installer(machine):
    machine.run("install", "--block")
    with editing():
        assert machine.spawn("submit", "--as", "claude", "--claim", "Quick.", timeout=20).returncode == 0


def test_an_odd_file_matters_only_if_it_is_to_have_a_block(machine, home):
    (home / ".codex/AGENTS.md").write_text("Mine\n", "utf-16")
    (home / ".claude/CLAUDE.md").write_text(f"A block begins with:\n\n    {BEGIN}\n")
    machine.run("install")
    assert "not UTF-8" in machine.run("install", "--block", exit_code=1).output
    machine.run("uninstall")


def test_uninstall_finds_a_projects_block_without_the_store(machine, project, tmp_path):
    machine.run("install", "--block-in", "AGENTS.md")
    machine.run("uninstall", "--store", tmp_path / "deleted")
    assert not (project / "AGENTS.md").exists()


def test_it_goes_into_the_file_that_codex_reads(machine, home):
    (override := home / ".codex/AGENTS.override.md").write_text("Mine\n")
    machine.run("install", "--block")
    assert BEGIN in override.read_text() and not (home / ".codex/AGENTS.md").exists()


def test_past_its_budget_it_says_how_many_are_left_out(machine, home):
    texts = [f"Rule {number} is " + "very " * 90 + "long." for number in range(30)]
    submission = machine.submit(
        *({"text": text, "kind": "decision", "tier": 1, "scope": "user"} for text in texts)
    )
    machine.run("promote", "--as", "codex", submission)
    machine.run("install", "--block")
    block = (home / ".codex/AGENTS.md").read_text()
    assert f"{sum(text in block for text in texts)} of 30 shown" in block and len(block) < 8500
