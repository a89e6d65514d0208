"""Checks commits: the same code serves the pre-commit hook, the pre-receive hook and `verify`."""

import re
from collections.abc import Iterator

from curator.cache.admission import read_added
from curator.cache.catch_up import catch_up
from curator.cache.queries import Cache
from curator.cache.records import dropped_ids, held_blobs, histories, is_dropped, purged_ids
from curator.model import layout
from curator.model.claim import SHORT_ID
from curator.model.record import Record
from curator.model.roles import OWNER_SUBJECTS, may
from curator.store.damage import Damage, explain
from curator.store.screening import kept_from_team, secrets_added, secrets_in_messages
from curator.store.transaction import rehearsal
from curator.system import git_history
from curator.system.git import Git
from curator.system.git_history import FileChange
from curator.system.location import MAIN, Store
from validator import validate
from validator.submission.schema import Submission

CAME_BACK = (
    "this file was purged, and the history holds it again; `curate redact --as owner --purge` removes it"
)


def check_proposed(store: Store, new: str, *, staged: bool = False) -> list[Damage]:
    """What would be wrong, and is not wrong already, if main moved to `new`."""
    git = store.git
    with rehearsal(store, hash_name=git_history.hash_name(git, new)) as transaction:
        cache, old = transaction.cache, transaction.head
        before, purged = set(transaction.indexer.tree.differences()), purged_ids(cache)
        base = old if old and git.is_ancestor(old, new) else None
        after = catch_up(git, cache, new).tree.differences()
        # Damage that was there before is let pass. A submission that was committed by hand differs from
        # the wanted tree both before and after its removal, so removals are looked for as well.
        removed = {change.old for change in git_history.difference(git, old, new) if change.new is None}
        fresh = [file for file in after if file not in before or (file.want and file.want in removed)]
        history = git_history.history(git, base, new)
        allowed = cache.allowed
        found = explain(git, cache, fresh, None) + list(check_roles(git, history))
        secrets = [*secrets_added(git, history, allowed), *secrets_in_messages(git, base, new, allowed)]
        found += [each._replace(commit="") for each in secrets]  # A proposed commit has no name yet.
        found += [Damage(each[:SHORT_ID], CAME_BACK) for each in held_blobs(cache, purged)]
        if staged:  # A remote knows no checkout, and so cannot tell a file's project.
            found += [damage._replace(commit="") for _, damage in kept_from_team(store, cache, history)]
        for file in read_added(git, [change for change in history if not change.commit.by_curate]):
            if isinstance(file.content, Submission):
                problems = validate(file.data, allowed=allowed).problems
                found += [
                    Damage(file.change.path, p.message, kind=p.kind, line=p.line)
                    for p in problems
                    if p.kind != "secret"
                ]
        return found


def staged_commit(store: Store) -> str:
    """What `git commit` is about to make, as a commit that no ref names."""
    git, head = store.git, store.ref(MAIN)
    identity = ("-c", "user.name=curate", "-c", "user.email=curate@localhost")
    parents = ("-p", head) if head else ()
    return git.text(
        *identity, "commit-tree", "--no-gpg-sign", "-m", "Staged", *parents, git.text("write-tree")
    )


def check_roles(git: Git, history: list[FileChange]) -> Iterator[Damage]:
    """Finds records and submissions from an actor that lacked the role when they were committed."""
    moved = {change.old for change in history}
    firsts: dict[str, tuple[FileChange, str, str]] = {}
    for file in read_added(git, history):
        if isinstance(file.content, Record):
            owners_only = any(change.kind in OWNER_SUBJECTS for change in file.content.changes)
            firsts.setdefault(
                file.id, (file.change, file.content.actor, "owner" if owners_only else "curator")
            )
        elif file.content and (file.change.path.startswith(layout.PENDING) or file.change.new not in moved):
            firsts.setdefault(file.id, (file.change, file.content.source_runtime, "submitter"))
    commits = {change.commit.id for change, _, _ in firsts.values()}
    roles = _roles_at(git, [f"{commit}{suffix}" for commit in commits for suffix in ("^", "")])
    for change, actor, needed in firsts.values():
        before, after = roles.get(f"{change.commit.id}^"), roles.get(change.commit.id, {})
        # A first commit has nothing to be judged by. One commit may also add an actor and its work.
        if (
            before
            and not may(before.get(actor), needed)
            and (needed == "owner" or not may(after.get(actor), needed))
        ):
            yield Damage(change.path, f"{actor} lacks the {needed} role", commit=change.commit.id)


def check_only_added(git: Git, cache: Cache, history: list[FileChange]) -> Iterator[Damage]:
    """Commits that edited or removed a record or a submission, whether or not it was put back since."""
    added = {(change.commit.id, change.new) for change in history}
    undone = [
        FileChange(change.path, change.new, change.old, change.commit)
        for change in history
        if change.old and layout.role_of(change.path) in ("record", "submission")
        if layout.role_of(change.path) == "record" or (change.commit.id, change.old) not in added
    ]
    for file in read_added(git, undone):
        role = layout.role_of(file.change.path)
        dropped = is_dropped(cache, file.id)
        if file.content and not dropped and not (role == "submission" and file.change.commit.by_curate):
            verb = "edited" if file.change.old else "removed"
            yield Damage(file.change.path, f"a {role} was {verb}", commit=file.change.commit.id)


def check_purges(git: Git, cache: Cache, head: str) -> Iterator[Damage]:
    """Finds redacted files that some commit's history had been rid of, and that are back."""
    held = held_blobs(cache, dropped_ids(cache))
    history = git_history.history(git, None, head) if held else []
    for file_id, blob in held.items():
        records = {entry.path for entry in histories(cache, "file", [file_id])[file_id]}
        adding = [change for change in history if change.new == blob]
        for redaction in {change.commit.id for change in history if change.new and change.path in records}:
            if not any(git.is_ancestor(change.commit.id, redaction) for change in adding):
                yield Damage(file_id[:SHORT_ID], CAME_BACK, commit=adding[0].commit.id)


def _roles_at(git: Git, revisions: list[str]) -> dict[str, dict[str, str]]:
    request = "".join(f"{revision}:{layout.CONFIG}\n" for revision in revisions).encode()
    answers = git.text("cat-file", "--batch-check", "--buffer", stdin=request).splitlines() if request else []
    blobs = {
        revision: line.split()[0]
        for revision, line in zip(revisions, answers, strict=True)
        if " blob " in line
    }
    distinct = sorted(set(blobs.values()))
    parsed = {
        blob: dict(re.findall(r"^  '?([a-z0-9_-]+)'?: (\w+)", data.decode(errors="replace"), re.MULTILINE))
        for blob, data in zip(distinct, git.read_blobs(distinct), strict=True)
    }
    return {revision: parsed[blob] for revision, blob in blobs.items()}
