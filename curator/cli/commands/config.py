import json
from typing import Any

import click

from curator.cli.common import curate_command, result, say
from curator.system.location import Store
from curator.system.settings import SETTINGS


@curate_command("config")
@click.argument(
    "key", required=False, shell_complete=lambda _, __, typed: [n for n in SETTINGS if n.startswith(typed)]
)
@click.argument("value", nargs=-1)
@click.option("--add", "how", flag_value="add", help="Add to a list.")
@click.option("--remove", "how", flag_value="remove", help="Remove from a list.")
@click.option("--unset", "how", flag_value="unset", help="Go back to the default.")
def command(store: Store, key: str | None, value: tuple[str, ...], how: str | None) -> None:
    """Show or change this machine's settings.

    \b
    curate config
    curate config mode blocking
    curate config allowed_commands --add "node --version"
    """
    from curator.upkeep.configure import change_setting, setting_name

    store.head()
    if how and not (key and (value or how == "unset")):
        raise click.UsageError(f"--{how} needs a setting" + (" and a value." if how != "unset" else "."))
    if key is None:
        for name, setting in store.settings.items():
            say(f"{name} = {_shown(setting)}")
            say(f"    {SETTINGS[name][1]}", dim=True)
        result(store.settings)
        return
    name = setting_name(key)
    if value or how:
        change_setting(store, name, None if how == "unset" else value, how=how or "set")
    say(f"{name} = {_shown(store.settings[name])}" if value or how else _shown(store.settings[name]))
    result(store.settings[name])


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
