"""What depends on the operating system stays in curator/system, and reading pays for no GitPython."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import curator

PACKAGE = Path(curator.__file__).parent
MODULES = {"fcntl", "filelock", "signal", "select", "termios", "tty", "pty", "psutil", "git"}
CALLS = {"fork", "posix_spawn", "setsid", "killpg", "statvfs", "chown", "uname", "O_NOFOLLOW", "Popen"}


def system_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from MODULES.intersection(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from MODULES & {node.module} | CALLS.intersection(alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and node.attr in CALLS:
            yield node.attr


def test_only_the_system_package_depends_on_the_operating_system():
    found = {
        (str(path.relative_to(PACKAGE)), name)
        for path in PACKAGE.rglob("*.py")
        for name in system_names(path)
    }
    assert ("system/locks.py", "fcntl") in found
    assert {(path, name) for path, name in found if not path.startswith("system/")} == set()


@pytest.mark.parametrize("command", ["search", "list", "show", "status", "log", "inbox"])
def test_a_reading_command_does_not_import_gitpython(machine, command):
    claim = machine.remember("Deploy on Tuesdays.")
    arguments = {"search": ["deploy"], "show": [claim]}.get(command, [])
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "curator", command, *arguments],
        cwd=machine.cwd,
        env=os.environ | machine.environment,
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sqlite3" in imported
    assert "git" not in imported
