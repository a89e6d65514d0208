from curator.cli.common import curate_command, json_wanted, result, say, warn
from curator.cli.deciding import filter_options
from curator.cli.display import age
from curator.machine.location import Store
from curator.memory.claim import SHORT_ID
from curator.memory.text import counted


@curate_command("inbox")
@filter_options
def command(store: Store, source: str, of_kind: str | None, project: str) -> None:
    """List the submissions that wait for a curator.

    \b
    curate inbox
    curate inbox --source claude-memory --kind preference
    """
    from curator.workflow.inbox import Filter, pending

    wanted = Filter(source, of_kind or "", project)
    inbox = pending(store, wanted)
    listed = [item.as_json() for item in inbox.items]
    for file in inbox.faulty:
        warn(str(file))
    result(listed)
    for each in [] if json_wanted() else listed:
        say(f"{each['id'][:SHORT_ID]}  {each['title']}")
        content = f"{counted(each['claim_count'], 'claim')} ({', '.join(each['kinds'])})"
        say(
            f"{'':{SHORT_ID}}  {age(each['submitted_at'])}, from {each['source']}, "
            f"{content}, {each['project']}",
            dim=True,
        )
    if not listed:
        say("No pending submission matches." if any(wanted) else "The inbox is empty.")
