"""The last steps before claims reach an agent: check each in its checkout, skip repeats, keep to a budget."""

from __future__ import annotations

from curator.agents.event import Reply
from curator.evidence.live import recheck
from curator.memory.claim import UNCONFIRMED
from curator.recall.lines import claim_line, memory_block, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from curator.agents.event import Event
    from curator.agents.session import Shown
    from curator.memory.claim import Claim

_CAUTION = " Check what is UNCONFIRMED before you rely on it."


class Showing:
    def __init__(self, event: Event, shown: Shown, budget: int, heading: str) -> None:
        """`budget` is in bytes, for the whole block."""
        self._event = event
        self._heading = heading
        self._lines: list[str] = []
        self._claims: list[Claim] = []
        self.shown = shown
        self.count = 0  # Of the claims added, whether new to the agent or not.
        self.room = budget - size(memory_block([heading + _CAUTION]))

    def checked(self, claims: list[Claim]) -> list[Claim]:
        event = self._event
        days = event.settings["expiry_days"]
        store = None if event.probe else event.store
        return recheck(claims, event.checkout, event.project, event.host, days, store=store)

    def add(self, claim: Claim) -> bool:
        """Whether the agent now has this checked claim. A claim is shown whole or not at all."""
        if claim not in self.shown:
            line = claim_line(claim)
            if size(line) > self.room:
                return False
            self.room -= size(line)
            self._lines.append(line)
            self._claims.append(claim)
        self.count += 1
        return True

    def reply(self, *remarks: str) -> Reply | None:
        """None if there is nothing new to say."""
        lines = []
        if self._lines:
            doubtful = any(claim.state == UNCONFIRMED for claim in self._claims)
            lines = [self._heading + _CAUTION * doubtful, *self._lines]
        lines += filter(None, remarks)
        self.shown.add(self._claims)
        return Reply(context=memory_block(lines)) if lines else None
