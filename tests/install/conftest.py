import pytest


@pytest.fixture
def machine(machine, home):
    """Has both agents' folders."""
    for folder in (".claude", ".codex"):
        (home / folder).mkdir()
    return machine
