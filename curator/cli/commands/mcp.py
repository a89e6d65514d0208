from curator.cli.common import actor_option, curate_command
from curator.system.location import Store


@curate_command("mcp")
@actor_option
def command(store: Store, actor: str) -> None:
    """Serve memory to an agent over MCP, on standard input and output.

    It offers only the tools of the actor's role. `curate install` registers it with Claude Code and Codex.

    \b
    curate mcp --as claude
    """
    store.head()
    from curator.mcp.server import serve

    serve(store, actor)
