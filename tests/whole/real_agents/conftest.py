from contextlib import closing

import pytest

from tests.whole.real_agents.harness import Agents


@pytest.fixture
def agents(home, project, machine, tmp_path):
    """The real Codex and Claude Code, with nothing of curate installed yet."""
    machine.run("config", "semantic", "false")  # The agents do not pass CURATE_SEMANTIC on.
    with closing(Agents(home, project, tmp_path / "agents")) as both:
        yield both
