import pytest

from tests.hooks.gates.support import RULES, copy_holding


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """Filled by the first test that needs it, since only a test runs in a scratch home."""
    return tmp_path_factory.mktemp("gates") / "store"


@pytest.fixture
def auditing(template, tmp_path, project):
    """A machine in the default mode, whose store holds RULES."""
    return copy_holding(RULES, template, tmp_path / "memory-store", project)


@pytest.fixture
def blocking(auditing):
    auditing.run("config", "mode", "blocking")
    return auditing
