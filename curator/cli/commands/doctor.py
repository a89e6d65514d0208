import click

from curator.cli.installing import agent_option
from curator.cli.options import curate_command
from curator.cli.output import result, say
from curator.model.text import counted, one_line
from curator.system.location import Store

_MARKS = {"ok": ("ok", None), "warning": ("warn", "yellow"), "failure": ("FAIL", "red")}


@curate_command("doctor")
@agent_option
@click.option("--offline", is_flag=True, help="Do not ask the remote.")
def command(store: Store, names: tuple[str, ...], offline: bool) -> None:
    """Check that memory reaches the agents, and say how to mend it.

    Runs every hook with a made-up event, starts the MCP servers, and checks trust, permissions, the remote
    and the store. It changes nothing, and exits 1 if a check fails.

    \b
    curate doctor
    """
    from curator.install.agents import find_agents
    from curator.install.doctor.examine import examine

    agents = find_agents(names)
    titles = {agent.name: agent.title for agent in agents}
    checks = []
    shown_area = ""
    for area, check in examine(store, agents, offline=offline):
        checks.append({"area": area, **check.as_json()})
        if area != shown_area:
            say(titles.get(shown_area := area, area.title()), bold=True)
        mark, colour = _MARKS[check.status]
        say(f"  {mark:<5}{check.name:<17}{one_line(check.detail)}", fg=colour)
        if check.fix:
            say(f"{'':<24}{one_line(check.fix)}")
    failures, warnings = (sum(each["status"] == kind for each in checks) for kind in ("failure", "warning"))
    result({"ok": not failures, "checks": checks})
    say(f"\n{counted(failures, 'failure')}, {counted(warnings, 'warning')}.")
    click.get_current_context().exit(1 if failures else 0)
