import os
import shutil

import pytest

from tests.support import require
from tests.web.support import Served


@pytest.fixture
def serve():
    started = []

    def start(machine, actor="codex", offline=False):
        started.append(Served(machine, actor, offline))
        return started[-1]

    yield start
    for each in started:
        each.stop()


# Not for the whole session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    require(program, "chromium")
    from playwright.sync_api import sync_playwright

    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, env=environment)


@pytest.fixture(scope="module")
def tab(chromium):
    return chromium.new_page()


@pytest.fixture
def browse(tab, serve):
    """Opens a machine's page. A script error, a breach of the policy or an outside request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda said: "Content Security Policy" in said.text and faults.append(said.text),
        "request": lambda asked: asked.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(asked),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def start(machine, page="", actor="codex"):
        tab.served = serve(machine, actor)
        tab.goto(tab.served.link)
        if page:
            tab.goto(tab.served.origin + tab.served.root + page)
        return tab

    yield start
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
