from contextlib import closing

import pytest

from tests.real_agents.harness import Agents


@pytest.fixture
def agents(home, project, tmp_path):
    """The real Codex and Claude Code, with nothing of curate installed yet."""
    with closing(Agents(home, project, tmp_path / "agents")) as both:
        yield both
