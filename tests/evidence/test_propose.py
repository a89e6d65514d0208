import pytest

from curator.evidence.checker import Checker
from curator.evidence.propose import propose
from tests.evidence.support import PIN, fact
from tests.support import commit_files, fake_token

CONFIG = f'import os\nMAX_RETRIES = 5\nTIMEOUT = 30\nDEPLOY_TOKEN = "{fake_token()}"\n# 验证用户身份\n'
RETRIES = {"file": "src/config.py", "quote": "MAX_RETRIES = 5"}
BODY = """# Findings
- Uploads retry 5 times.
- The request timeout is 30 seconds.

## Evidence
- The upload retry limit is at src/config.py:2.
- For the request timeout, `src/config.py` has:

```python
import os
TIMEOUT = 30
```
"""


@pytest.fixture
def proposed(laptop, project):
    commit_files(project, {"src/config.py": CONFIG})
    (project / ".env").write_text("RETRIES=5\n")
    return lambda text, body="": propose(Checker(laptop.store, {}), fact(text=text), body)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Uploads retry 5 times (src/config.py:2).", [RETRIES]),
        ("Uploads retry 5 times, see `./src/config.py`, lines 1-3.", [RETRIES]),
        ("Retries are set by `MAX_RETRIES = 5` in src/config.py.", [RETRIES]),
        ('pyproject.toml pins `"pydantic>=2,<3"`.', [PIN]),
        ("Deploy with `deploy.sh`.", [{"path": "deploy.sh"}]),
        ("先验证用户，见 src/config.py:5", [{"file": "src/config.py", "quote": "# 验证用户身份"}]),
        ("Uploads retry 7 times (src/config.py:2).", []),
        ("Uploads retry 7 times, says `MAX_RETRIES` in src/config.py.", []),
        ("Retries are set by `RETRY_LIMIT` in src/config.py.", []),
        ("The cache is shared (src/config.py:1).", []),
        ("The cache is shared (src/config.py:900).", []),
        ("Uploads retry 5 times (.env:1, ../shop/.env:1).", []),
        ("The deploy token is at src/config.py:4.", []),
    ],
)
def test_proposals_from_the_claim_itself(proposed, text, expected):
    assert proposed(text) == expected


def test_each_claim_gets_only_its_own_part_of_the_body(proposed):
    assert proposed("Uploads retry 5 times.", BODY) == [RETRIES]
    assert proposed("The request timeout is 30 seconds.", BODY) == [{**RETRIES, "quote": "TIMEOUT = 30"}]
    assert proposed("Staging is rebuilt nightly.", BODY) == []


def test_commits_and_absolute_paths(proposed, project):
    commit = commit_files(project, {"a": "a"})[:9]
    assert proposed(f"The race was fixed in {commit}, not in 0123abc.") == [{"commit": commit}]
    assert proposed(f"Uploads retry 5 times ({project}/src/config.py:2).") == [RETRIES]
