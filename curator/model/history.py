"""The history of one subject: which of its changes still stand."""

from collections.abc import Iterable, Mapping, Sequence

from curator.model.record import Entry

History = Sequence[Entry]


def heads(history: History) -> list[Entry]:
    """The changes that nothing follows. Several mean that machines decided without seeing each other."""
    if len(history) < 2:
        return list(history)
    followed = {record for entry in history for record in entry.change.follows}
    standing = [entry for entry in history if entry.record not in followed]
    return sorted(standing or history, key=lambda entry: entry.record)


def lacks_predecessor(history: History) -> bool:
    known = {entry.record for entry in history}
    return any(not known.issuperset(head.change.follows) for head in heads(history))


def reachable(graph: Mapping[str, list[str]], starts: Iterable[str]) -> set[str]:
    """The starts, and all that they lead to."""
    found: set[str] = set()
    waiting = list(starts)
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += graph.get(name, [])
    return found


def ancestors(history: History, of: Iterable[Entry]) -> set[str]:
    """The records that the given entries follow, directly or not."""
    follows = {entry.record: entry.change.follows for entry in history}
    return reachable(follows, [record for entry in of for record in entry.change.follows])


def latest(history: History, among: Sequence[Entry]) -> list[Entry]:
    """Those of `among` that none of the others follows."""
    if len(among) < 2:
        return list(among)
    earlier = ancestors(history, among)
    return [entry for entry in among if entry.record not in earlier] or list(among)


def in_order(history: History) -> list[Entry]:
    """The entries by time, but never before a predecessor: clocks differ between machines."""
    depth = {entry.record: len(ancestors(history, [entry])) for entry in history}
    return sorted(history, key=lambda entry: (depth[entry.record], entry.at, entry.record))
