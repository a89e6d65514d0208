"""Facts with evidence, and what `maintain` makes of them."""

from tests.evidence.support import PIN

PINNED = "The API pins pydantic to 2.x."
UNPINNED = {"pyproject.toml": 'dependencies = ["pydantic>=3"]\n'}
PINNED_AGAIN = {"pyproject.toml": 'dependencies = ["pydantic>=2,<3", "httpx"]\n'}


def remember_fact(machine, text=PINNED, *evidence, options=(), **fields):
    return machine.remember(text, *options, kind="fact", evidence=list(evidence or [PIN]), **fields)


def maintain(machine, *options):
    return machine.json("maintain", "--as", "codex", *options)


def changes(machine, *options):
    done = maintain(machine, *options)
    return {name: done[name] for name in ("demoted", "confirmed", "consolidated") if done[name]}


def suggested(machine):
    return {each["name"]: each["kind"] for each in maintain(machine)["suggestions"]}
