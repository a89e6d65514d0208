import click
from click.shell_completion import get_completion_class

from curator.cli.common import curate_command, json_wanted, result
from curator.system.location import Store


@curate_command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(_: Store, shell: str) -> None:
    """Print the script for tab completion in a shell.

    It completes commands, options, actors and ids.

    \b
    curate completion bash >> ~/.bashrc
    curate completion zsh >> ~/.zshrc
    curate completion fish > ~/.config/fish/completions/curate.fish
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(
        click.get_current_context().find_root().command, {}, "curate", "_CURATE_COMPLETE"
    ).source()
    if not json_wanted():
        click.echo(script)
    result({"script": script})
