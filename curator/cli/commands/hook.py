import click

from curator.cli.options import STORE_PATH


# Agents read exit status 2 as "block", so click must never get to refuse an argument.
@click.command("hook", context_settings={"ignore_unknown_options": True}, options_metavar="")
@click.argument(
    "arguments", nargs=-1, type=click.UNPROCESSED, metavar="--agent claude|codex [--store DIR] [--host NAME]"
)
@click.pass_context
def command(context: click.Context, arguments: tuple[str, ...]) -> None:
    """Answer an agent's hook event, given on standard input.

    `curate install` registers this command with Claude Code and Codex. It always exits 0, and
    `curate doctor` reports its failures. With CURATE_HOOKS=off it does nothing.

    \b
    echo '{"hook_event_name": "SessionStart"}' | curate hook --agent claude
    """
    from curator.hooks.dispatch import run

    store = context.meta.get(STORE_PATH)
    run([*(["--store", store] if store else []), *arguments])
