import pytest

from tests.evidence.support import Host


@pytest.fixture
def laptop(tmp_path, project):
    return Host(tmp_path / "laptop", project)
