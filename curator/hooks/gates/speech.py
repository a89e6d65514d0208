"""Checks what the agent said in a turn.

A Stop hook can reach the agent only by sending it back, so other hits wait for the next prompt.
"""

import os

from curator.agents.adapter import Reply
from curator.cache.rule_index import SPEECH
from curator.hooks.event import Event
from curator.hooks.gates.hits import Gate, RuleHit
from curator.model.claim import ACTIVE
from curator.system.files import append_log, read_log


def check_turn(event: Event) -> Reply | None:
    if event.settings["mode"] == "off" or not (gate := Gate(event, SPEECH)):
        return None
    said, sent_back = _messages(event), event.sent.sent_back
    turn = "\n\n".join(said)
    text = "".join(said[-1:]) if sent_back else turn  # What it said before it was sent back has been checked.
    hits = gate.check(text, lambda rule: rule.check_speech(text, turn), may_refuse=not sent_back)
    if not sent_back and any(hit.refuses for hit in hits):
        from curator.hooks.gates import messages

        return Reply(block=messages.about(event, "reply refused", hits))
    _keep(event, hits)
    return None


def _messages(event: Event) -> list[str]:
    from curator.agents.transcript import said_this_turn

    said = said_this_turn(event.adapter, event.sent.transcript, event.name == "SubagentStop")
    # The transcript may lag behind the event, and one message may be several entries there.
    if last := event.sent.last_message:
        while said and said[-1].strip() in last:
            said.pop()
        said.append(last)
    return said


def _keep(event: Event, hits: list[RuleHit]) -> None:
    """Keeps hits for `remind`. A subagent gets no further prompt, so its parent is told."""
    if hits and event.sent.session_id and not event.probe:
        subagent = event.name == "SubagentStop"
        entries = [{"rule": hit.claim.id, "matched": hit.matched, "subagent": subagent} for hit in hits]
        append_log(event.reminders_file(), entries)


def remind(event: Event) -> Reply | None:
    """Tells the agent of the hits that were kept, at a prompt that is not a subagent's task."""
    from curator.hooks.gates import messages
    from curator.model.rules import Rule

    if event.probe or event.sent.subagent:
        return None
    path = event.reminders_file()
    kept = {str(entry.get("rule")): entry for entry in read_log(path)}
    claims = event.reader.claims(kept)
    os.unlink(path)
    hits = [
        RuleHit(event, claim, Rule(claim.rule), str(kept[claim.id].get("matched")))
        for claim in claims.values()
        if claim.rule and claim.state == ACTIVE
    ]
    if not hits or event.settings["mode"] == "off":
        return None
    delegated = all(kept[hit.claim.id].get("subagent") for hit in hits)
    return Reply(context=messages.about(event, "subagent noted" if delegated else "reply noted", hits))
