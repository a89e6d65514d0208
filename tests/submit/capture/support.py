from tests.hooks.support import event

PNPM = "use pnpm from now on, never npm"


def tell(machine, prompt, agent="claude", **fields):
    """A real process, as an agent runs it."""
    payload = event(machine, "UserPromptSubmit", agent, prompt=prompt, **fields)
    done = machine.spawn("hook", "--agent", agent, stdin=payload)
    assert done.returncode == 0
    assert done.stderr == ""


def drafts(machine, *options):
    return machine.json("inbox", "--drafts", *options)


def capture(machine, prompt):
    """Returns the id of the draft that holds these words."""
    machine.run("config", "capture", "on")
    tell(machine, prompt)
    return next(draft["id"] for draft in drafts(machine) if draft["words"] == prompt)
