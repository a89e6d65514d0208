"""Folds the subjects that hold one value: roles, project aliases, overruled findings and dismissals."""

from collections.abc import Mapping

from curator.memory.history import History, heads
from curator.memory.roles import OWNER, ROLES
from curator.memory.text import one_line

REGISTERS = ("role", "alias", "allow", "dismiss")


def fold_register(kind: str, histories: Mapping[str, History]) -> dict[str, tuple[str, str]]:
    """For each name: its value, and a description of the rival values if machines disagree."""
    folded = {}
    for name, history in histories.items():
        standing = heads(history)
        values = {one_line(head.change.outcome) for head in standing}
        # Until a disagreement about a role is settled, the lesser power holds.
        value = min(values, key=("", *ROLES).index) if kind == "role" else min(values)
        sides = " but ".join(f"{head.change.outcome or 'none'} on {head.host}" for head in standing)
        folded[name] = (value, one_line(sides) if len(values) > 1 else "")
    if kind == "role":
        folded[OWNER] = ("owner", "")
    if kind == "alias":
        direct = {name: value for name, (value, _) in folded.items() if value}
        folded = {name: (_final_name(name, direct), rivals) for name, (_, rivals) in folded.items()}
    return folded


def _final_name(start: str, direct: Mapping[str, str]) -> str:
    """The end of a chain of aliases, or the least name of a ring; empty if that is `start` itself."""
    chain = [start]
    while chain[-1] in direct and direct[chain[-1]] not in chain:
        chain.append(direct[chain[-1]])
    final = min(chain[chain.index(direct[chain[-1]]) :]) if chain[-1] in direct else chain[-1]
    return "" if final == start else final
