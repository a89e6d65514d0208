"""The same claims, events and queries, given to other memory tools. Each has a home of its own."""

import json
import shutil
import sys

import events
import stores
from servers import mcp_tools
from timing import call, process

_EPITYPE_HOOKS = {
    "hook: session start": "sessionstart",
    "hook: prompt": "recall",
    "hook: shell call": "pretooluse",
    "hook: file write": "pretooluse",
    "hook: stop": "stop",
    "hook: compaction": "precompact",
}
_MOST_NOTES = 1000  # basic-memory indexes about ten a second.
_CARDS_LEARNT_PER_CALL = 120


def epitype_jobs(program, claims, home, chance, environment, project, transcript):
    for folder in (".claude", ".codex", "tmp"):
        (home / folder).mkdir(parents=True)
    (home / ".claude/settings.json").write_text("{}")
    (home / ".codex/config.toml").touch()
    options = {"env": environment | {"HOME": str(home), "TMPDIR": str(home / "tmp")}, "cwd": project}
    vault = home / ".epitype-vault"
    process([program, "install", "--dream", "off"], **options)
    for claim in claims:
        rule = claim["rule"] or {}
        fields = {"name": claim["id"], "description": claim["text"], "last_verified_at": "2026-12-01"}
        fields |= {name: value for name, value in rule.items() if name not in ("advice", "on_hit")}
        head = "".join(f"{name}: {_block(value)}\n" for name, value in fields.items())
        (vault / f"{claim['id']}.md").write_text(f"---\n{head}---\n\n{claim['text']} {claim['detail']}\n")
    process([program, "search", "build", vault], **options)

    def hook(name):
        shutil.rmtree(home / "tmp/epitype_markers", ignore_errors=True)
        script = home / f".epitype/hooks/{_EPITYPE_HOOKS[name]}.py"
        event = events.event(name, chance, project, transcript)
        return process([sys.executable, script], stdin=event, **options)

    for name in _EPITYPE_HOOKS:
        if name in ("hook: shell call", "hook: stop"):  # Its gates learn the vault a little at a time.
            for _ in range(len(claims) // _CARDS_LEARNT_PER_CALL + 2):
                hook(name)
        yield name, lambda name=name: hook(name), 15
    search = [program, "search", "recall", "--vault", vault]
    yield "search", lambda: process([*search, " ".join(stores.words(chance, 3))], **options), 15


def basic_memory_jobs(program, claims, home, chance, environment, project, transcript):
    # It has no switch for search by meaning, and would download a model.
    if any(program.resolve().parent.parent.glob("lib/*/site-packages/sqlite_vec")):
        raise SystemExit("Uninstall sqlite-vec from basic-memory's environment, so that it goes by words.")
    notes = home / "basic-memory"
    notes.mkdir(parents=True)
    quiet = {"CLOUD_PROMO_OPT_OUT": "true", "NO_PROMOS": "1", "AUTO_UPDATE": "false"}
    variables = {f"BASIC_MEMORY_{name}": value for name, value in quiet.items()}
    variables |= {
        "BASIC_MEMORY_LOGFIRE_ENABLED": "false",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "HOME": str(home),
    }
    options = {"env": environment | variables, "cwd": project}
    for claim in claims[:_MOST_NOTES]:
        (notes / f"{claim['id']}.md").write_text(f"# {claim['id']}\n\n{claim['text']} {claim['detail']}\n")
    process([program, "reindex", "--search"], **options)

    def query():
        return " ".join(stores.words(chance, 3))

    def write():
        note = ["--title", query(), "--folder", "new", "--content", stores.sentence(chance)]
        return process([program, "tool", "write-note", *note], **options)

    yield "search", lambda: process([program, "tool", "search-notes", query()], **options), 5
    yield "submit", write, 5
    with mcp_tools([program, "mcp"], **options) as tool:
        yield "MCP: search", lambda: call(tool, "search_notes", query=query()), 25
        note = {"directory": "new", "content": stores.sentence(chance)}
        yield "MCP: submit", lambda: call(tool, "write_note", title=query(), **note), 15


def _block(value):
    items = value if isinstance(value, list) else None
    return "".join(f"\n  - {json.dumps(item)}" for item in items) if items else json.dumps(value)
