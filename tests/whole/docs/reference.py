"""Makes docs/cli.md from `--help` and the settings. Run as a module, it rewrites that file."""

import json
from pathlib import Path

import click

from curator.cli.app import SECTIONS, app
from curator.system.settings import CHOICES, SETTINGS

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs/cli.md"
_INTRODUCTION = """# CLI reference

Generated from `--help`. The commands also take `--store DIR` and, except for `hook`, `--json`.
Exit codes and JSON are in [the workflow](workflow.md#for-scripts)."""


def _help(name):
    root = click.Context(app, info_name="curate", terminal_width=108, help_option_names=[])
    command = app.get_command(root, name)
    members = {f"{name} {member}": each for member, each in getattr(command, "commands", {}).items()}
    return "\n\n".join(_own_help(root, words, each) for words, each in (members or {name: command}).items())


def _own_help(root, name, command):
    own = [each for each in command.params if each.name not in ("store", "as_json")]
    shown = click.Command(name, params=own, help=command.help, epilog=command.epilog)
    return shown.get_help(click.Context(shown, root, name))


def _setting(name, default, meaning):
    choices = f" One of: {', '.join(CHOICES[name])}." if name in CHOICES else ""
    return f"| `{name}` | `{json.dumps(default)}` | {meaning}{choices} |"


def reference():
    parts = [_INTRODUCTION]
    for title, names in SECTIONS.items():
        parts += [f"## {title}", *(f"### {name}\n\n```text\n{_help(name)}\n```" for name in names)]
    rows = [_setting(name, *fields) for name, fields in SETTINGS.items()]
    parts += ["## Settings", "They belong to one machine. `curate config KEY VALUE` changes one."]
    return "\n\n".join([*parts, "\n".join(["| Key | Default | Meaning |", "|---|---|---|", *rows])]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference())
