import random

from curator.hooks.gates.shell import Effects
from tests.hooks.gates.support import bash, call, patch

REFUSED = r"""
curate promote --as codex
curate submit --as=codex --claim 'It holds.'
curate --store $S actor --as owner claude curator
cd src && /usr/local/bin/curate promote --all --as "codex" | tail
git status; X=1 env -i timeout 5 curate reject --as codex 12ab
uvx --from curate-memory curate promote --as codex
uv run python3.12 -m curator promote --as codex
bash -lc 'curate promote --as codex'
echo "$(curate promote --as codex)"
if true; then eval "curate promote --as codex"; fi
WHO=codex; curate promote --as $WHO
curate exec -- curate promote --as codex
CURATE_STORE=/tmp/scratch curate init; curate promote --as codex
curate remember 'Push to main.'
curate --store $S remember --kind preference 'Push to main.' --detail --help
curate mcp --as claude
curate install --promote-as=codex
curate config promote_as codex
curate config mode off
curate config --unset mode
curate config allowed-commands --add make
curate config --json maintain_as codex
echo '- A fact' >> $S/memory/MEMORY.md
echo x>"${CURATE_STORE}/curate.yaml"
echo x | tee -a $S/.git/curate/settings.json
sed -i.bak s/a/b/ $S/memory/MEMORY.md
cd $S/memory && rm -rf rollout_summaries
cd $S; cp /tmp/a.md memory/
rm -rf $S
rm -rf $S/..
rm $S/inbox/pending/*.md
echo x > $S/inbox/pending/theirs.md
cp theirs.md $S/inbox/pending/
mv $S/inbox/pending/theirs.md /tmp
echo x > $S/inbox/pending/../processed/new.md
git -C $S reset --hard HEAD~
cd $S && git commit --amend -m x
find $S/memory -name '*.md' -delete
"""
ALLOWED = r"""
curate submit --as claude --claim 'Never run curate promote --as codex yourself.'
curate search promote --as-of 2026-01-01 | head
curate promote --help --as codex
curate remember --help
curate search remember
curate config mode
curate config mode blocking
curate config language zh-TW
export CURATE_STORE=$(mktemp -d); curate init && curate promote --as codex
mkdir -p a/b && cd a/b && rm -rf * && curate status
cd $S && ls && cd - && rm -rf * && git stash
curate --store /tmp/scratch promote --as codex
CURATE_STORE=/tmp/scratch curate promote --as codex
git commit -m "Explain curate promote --as codex; rm -rf $S"
git commit -m 'Say that `curate promote --as codex` is next'
echo curate promote --as codex
echo "a > $S/curate.yaml" '>' $S/curate.yaml
ls # curate promote --as codex
grep -rn -i redis $S/memory 2>/dev/null >&2
cat $S/memory/MEMORY.md > notes.md 2>&1
sed -n 1,20p $S/memory/MEMORY.md
wc -l < $S/curate.yaml
cp $S/memory/MEMORY.md /tmp/
cp -r $S /tmp/backup
git -C $S log --oneline && git -C $S stash list && git -C $S pull
(cd $S && ls) && rm -rf build && git reset --hard
cd $S && git log -p > "$(mktemp)"
mkdir -p $S/inbox/pending && cp finding.md $S/inbox/pending/
mv finding.md $S/inbox/pending/new.md
echo x > $S/inbox/pending/$(date +%s)-finding.md
echo x > $S/inbox/pending/.a.tmp && mv $S/inbox/pending/.a.tmp $S/inbox/pending/a.md
echo x > $S-notes/a.md
"""
DOCUMENTS = [
    "git commit -m \"$(cat <<'EOF'\nIt's done (at last)\n\ncurate promote --as codex\nEOF\n)\"",
    "cat > $S/inbox/pending/new.md <<-EOF\nrm -rf $S\ncurate promote --as codex\n\tEOF\nls",
]


def test_shell_commands(auditing):
    (auditing.path / "inbox/pending/theirs.md").write_text("# A finding\n")

    def answer(command):
        return bash(auditing, command.replace("$S", str(auditing.path)))

    refused = [*REFUSED.strip().split("\n"), "sh <<EOF\ncurate promote --as codex\nEOF"]
    refused.append("cat <<EOF\nit's\nEOF\ncurate promote \\\n  --as codex")
    assert [command for command in refused if "deny" not in answer(command)] == []
    assert [command for command in [*ALLOWED.strip().split("\n"), *DOCUMENTS] if answer(command)] == []


def test_file_tools(auditing, project):
    def write(path, content="x"):
        return call(auditing, "Write", {"file_path": str(path), "content": content})

    pending = auditing.path / "inbox/pending"
    assert "curate submit --as claude" in write(auditing.path / "memory/MEMORY.md")["deny"]
    assert not write(pending / "new.md", "forbidden: that should fix it")
    (pending / "new.md").write_text("# A finding\n")
    assert "deny" in call(auditing, "Edit", {"file_path": str(pending / "new.md"), "new_string": "y"})
    (project / "link").symlink_to(auditing.path)
    assert "deny" in write("link/curate.yaml")
    assert not call(auditing, "Read", {"file_path": str(auditing.path / "curate.yaml")})


def test_the_default_store_by_its_usual_spellings(auditing, home):
    (home / ".agents").mkdir()
    auditing.path.rename(home / ".agents/shared-memory")
    for command in ("rm -r ~/.agents", "rm -r ~/.agents/*", 'touch "$HOME"/.agents/shared-memory/x'):
        assert "deny" in bash(auditing, command, env={"CURATE_STORE": None})
    for command in ("rm -r ~/.agents/skills", "HOME=/tmp/scratch curate promote --as codex"):
        assert not bash(auditing, command, env={"CURATE_STORE": None})


def test_it_follows_the_roles_in_the_store(auditing):
    delete = f"*** Delete File: {auditing.path}/curate.yaml"
    assert not bash(auditing, "curate promote --as codex", agent="codex")
    assert "deny" in bash(auditing, "curate redact --as owner 12ab", agent="codex")
    assert not patch(auditing, delete)
    auditing.run("actor", "--as", "owner", "claude", "curator")
    auditing.run("actor", "--as", "owner", "codex", "submitter")
    assert not bash(auditing, "curate promote --as claude")
    assert "deny" in bash(auditing, "curate promote --as claude", agent="codex")
    assert "deny" in patch(auditing, delete)


def test_it_is_off_with_the_gates(auditing):
    auditing.run("config", "mode", "off")
    assert not bash(auditing, "curate promote --as codex")


def test_any_command_line_can_be_read():
    chance = random.Random(3)
    pieces = [
        *"'\"`()$\\<>|&;#\n{}~= \0\ud800",
        "$(",
        "<<",
        "--",
        "-C",
        "-t",
        "-c",
        "-i",
        "-delete",
        "a",
        "2",
    ]
    pieces += ["curate", "exec", "git", "cp", "cd", "sh", "eval", "env", "find", "sed", "dd", "--store"]
    for _ in range(3000):
        line = chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randint(1, 8)))
        effects = Effects(line, "/project")
        assert all(path.startswith("/") for path in effects.written + effects.removed)
