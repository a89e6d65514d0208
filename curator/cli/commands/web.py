import os
import sys

import click

from curator.cli.common import actor_option, curate_command, has_terminal, offline_option, result, say
from curator.system.location import Store


@curate_command("web")
@actor_option
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any free port.")
@click.option("--open/--no-open", "opening", default=None, help="Open a browser. Default: at a desktop.")
@offline_option
def command(store: Store, actor: str, port: int, opening: bool | None, offline: bool) -> None:
    """Review and browse memory in a browser.

    The page has the inbox, memory, conflicts and health. It is served to this machine alone, until Ctrl-C,
    and opens only with the link that is printed.

    \b
    curate web --as owner
    curate web --as codex --port 8377 --no-open
    """
    from curator.web.server import PageServer

    server = PageServer(store, actor, port=port, offline=offline)
    say(f"Memory is at {server.link}")
    say(f"Whoever has that link acts as {actor}. Ctrl-C stops the page.", dim=True)
    result({"url": server.link, "port": server.port, "actor": actor})
    server.warm_up()
    if has_terminal() and _has_desktop() if opening is None else opening:
        server.open_browser()
    server.serve_until_stopped()


def _has_desktop() -> bool:
    """Without one, a text browser would take over the terminal."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
