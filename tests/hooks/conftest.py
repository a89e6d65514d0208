import pytest

from tests.hooks.gates.support import copy_holding
from tests.hooks.support import PINNED_FACT


@pytest.fixture(scope="session")
def knowing_template(tmp_path_factory):
    """Filled by the first test that needs it, since only a test runs in a scratch home."""
    return tmp_path_factory.mktemp("hooks") / "store"


@pytest.fixture
def knowing(knowing_template, tmp_path, project):
    """A machine whose store holds PINNED_FACT, verified, and one preference."""
    claims = [PINNED_FACT, {"text": "Keep answers short.", "kind": "preference"}]
    return copy_holding(claims, knowing_template, tmp_path / "laptop", project)
