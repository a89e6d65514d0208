import shutil

import pytest

from tests.agents.support import PINNED_FACT
from tests.gates.support import enact
from tests.support import Machine


@pytest.fixture(scope="session")
def knowing_template(tmp_path_factory):
    """Filled by the first test that needs it, since only a test runs in a scratch home."""
    return tmp_path_factory.mktemp("hooks") / "store"


@pytest.fixture
def knowing(knowing_template, tmp_path, project):
    """A machine whose store holds PINNED_FACT, verified, and one preference."""
    if not knowing_template.exists():
        first = Machine(knowing_template, "laptop", project)
        first.run("init")
        enact(first, PINNED_FACT, {"text": "Keep answers short.", "kind": "preference"})
    return Machine(shutil.copytree(knowing_template, tmp_path / "laptop"), "laptop", project)
