import contextlib
import json

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client

from curator.mcp.server import make_server


class Session:
    """The SDK's client, connected to a server in this process."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def call(self, tool, /, *, fails=False, **arguments):
        answer = self.portal.call(self.client.call_tool, tool, arguments)
        assert answer.is_error == fails, answer
        return json.loads(answer.content[0].text)


@pytest.fixture
def connect(project):
    with contextlib.chdir(project), start_blocking_portal() as portal, contextlib.ExitStack() as stack:

        def connected(machine, actor, **options):
            client = Client(make_server(machine.store, actor), **options)
            return Session(portal, stack.enter_context(portal.wrap_async_context_manager(client)))

        yield connected


@pytest.fixture
def claude(machine, connect):
    return connect(machine, "claude")


@pytest.fixture
def codex(machine, connect):
    return connect(machine, "codex")
