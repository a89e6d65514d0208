"""Bare clients for running servers, so that a client library's own time is not counted."""

import contextlib
import json
import subprocess
import urllib.parse
import urllib.request


@contextlib.contextmanager
def running(command, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), text=True, **pipes, **options) as server:
        try:
            yield server
        finally:
            server.terminate()


@contextlib.contextmanager
def mcp_tools(command, **options):
    """Yields a function that calls a tool by name."""
    with running(command, **options) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method, **parameters):
            send(id=1, method=method, params=parameters)
            while "id" not in (answer := json.loads(server.stdout.readline())):
                pass
            if "error" in answer or answer["result"].get("isError"):
                raise RuntimeError(answer)
            return answer["result"]

        client = {"name": "benchmark", "version": "1"}
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        send(method="notifications/initialized")
        yield lambda tool, **arguments: ask("tools/call", name=tool, arguments=arguments)


@contextlib.contextmanager
def pages(command, **options):
    """Yields a function that gets a page of `curate web`."""
    with running(command, **options) as server:
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
        )
        with browser.open(json.loads(server.stdout.readline())["url"]) as first:
            yield lambda page: browser.open(urllib.parse.urljoin(first.url, page)).read()
