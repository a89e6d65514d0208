"""Says why a commit's tree is not the one that its records call for, and which commit made it so."""

from collections.abc import Sequence
from typing import NamedTuple

from curator.cache.admission import read_added
from curator.cache.queries import Cache
from curator.cache.tree import TreeDifference
from curator.model import layout
from curator.model.text import one_line
from curator.system.git import Git
from curator.system.git_history import FileChange, decode_path
from validator.secrets import mask

_MOST_BLAMED = 50  # Each costs a walk through history.


class Damage(NamedTuple):
    path: str
    message: str
    remedy: str = ""
    commit: str = ""
    kind: str = "damage"  # Or the kind of a validator's problem, such as secret.
    line: int = 0  # Zero if it is about the whole file.

    @property
    def problem(self) -> str:
        return "secret, " * (self.kind == "secret") + f"line {self.line}: " * bool(self.line) + self.message

    def __str__(self) -> str:
        where = f" (commit {self.commit[:10]})" if self.commit else ""
        return mask(one_line(f"{decode_path(self.path)}: {self.problem}{where}"))

    @property
    def mended(self) -> str:
        return f"{self}. {self.remedy}"

    def as_json(self) -> dict[str, str]:
        return {"path": mask(self.path), "problem": mask(self.problem), "commit": self.commit}


def explain(git: Git, cache: Cache, files: Sequence[TreeDifference], tip: str | None) -> list[Damage]:
    """Says what is wrong with each file and, given a `tip`, which commit made it so.

    A new submission under a name of its own is no damage.
    """
    unwanted = [FileChange(file.path, None, file.have) for file in files if file.have and not file.want]
    judged = {file.change.path: file for file in read_added(git, unwanted)}
    hand_added = {
        file.change.new: path
        for path, file in judged.items()
        if file.content and path.startswith(layout.PENDING) and not layout.submission_name(path)[1]
        if cache.submission_state(file.id) == "pending"
    }
    found = []
    for file in files:
        role = layout.role_of(file.path)
        if file.path in hand_added.values() or (file.have is None and file.want in hand_added):
            continue
        if role == "generated":
            damage = Damage(file.path, "it is generated, and does not match the records", "It is made anew.")
        elif file.want:
            damage = Damage(
                file.path, f"a {role} was {'edited' if file.have else 'removed'}", "It is put back."
            )
        else:
            problem = judged[file.path].problem or "it is redacted, a copy, or in the wrong folder"
            damage = Damage(file.path, problem, "It is left out; git's history still has it.")
        found.append(damage)
    return [
        _blamed(git, each, tip) if tip and number < _MOST_BLAMED else each
        for number, each in enumerate(found)
    ]


def _blamed(git: Git, damage: Damage, tip: str) -> Damage:
    commit = git.text("rev-list", "-1", tip, "--", decode_path(damage.path))
    # A merge that took one side whole hides the other side's history from the walk above.
    return damage._replace(
        commit=commit or git.text("rev-list", "-1", "--full-history", tip, "--", decode_path(damage.path))
    )
