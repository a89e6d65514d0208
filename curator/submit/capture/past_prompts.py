"""Runs capture over the agents' transcripts on this machine."""

import functools
from collections.abc import Iterable

from curator.agents import all_adapters
from curator.agents.adapter import real_path
from curator.agents.transcript import opening_entry, typed_messages
from curator.cache.open import require_actor
from curator.submit.capture.statements import lasting_statements
from curator.submit.drafts_file import Draft, changing, new_draft, read_drafts
from curator.system.files import read_state, write_state
from curator.system.location import Store
from curator.system.progress import tracked
from curator.system.projects import identify

MOST_AT_ONCE = 200


def draft_past_prompts(store: Store, actor: str, *, dry_run: bool) -> list[Draft]:
    """Keeps the statements that are no drafts yet, and returns them, the most repeated first."""
    require_actor(store, actor, "submitter")
    offered = read_state(memo := store.machine.path("offered-drafts.json"))  # Some are discarded by now.
    known = offered | read_drafts(store)
    new = [draft for draft in _said_before() if draft.id not in known]
    new = sorted(new, key=lambda draft: (-draft.count, -draft.last_at))[:MOST_AT_ONCE]
    if not dry_run:
        with changing(store) as drafts:
            drafts |= {draft.id: draft for draft in new} | drafts
        write_state(memo, dict.fromkeys([*offered, *drafts], True))
    return new


def _said_before() -> Iterable[Draft]:
    agents = [agent for agent in all_adapters() if agent.transcripts]
    paths = [(agent, path) for agent in agents for path in sorted(agent.path().glob(agent.transcripts))]
    project_of = functools.cache(lambda folder: identify(real_path(folder)).name)
    drafts: dict[str, Draft] = {}
    seen = set()  # A forked session copies prompts, with their times.
    for agent, path in tracked(paths, "Reading transcripts", len(paths)):
        folder = agent.conversation_folder(opening_entry(str(path)))
        for _, prompt, at in typed_messages(agent, str(path)) if folder else ():
            for words in lasting_statements(prompt):
                new = new_draft(words, project_of(folder), folder, agent.name, path.stem, at)
                draft = drafts.setdefault(new.id, new)
                draft.count += (draft.id, at) not in seen
                draft.first_at, draft.last_at = min(draft.first_at, at), max(draft.last_at, at)
                seen.add((draft.id, at))
    return drafts.values()
