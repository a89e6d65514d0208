"""Talks to the remote: with a time limit, never under the write lock, and never by force."""

import os
import re

from curator.errors import Refused, Unavailable
from curator.store.tracking import TRACKING_REF, forget
from curator.system.git import Git, GitFailed, open_repository
from curator.system.git_files import without_credentials
from curator.system.location import MAIN, Store
from curator.system.locks import clear_git_locks
from validator.secrets import mask

_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value"
)


class Unreachable(Unavailable):
    """The remote did not answer, or would not take the push."""


def configured_url(store: Store) -> str:
    """The remote's address as it was given, or "". It may hold credentials: never show it unmasked."""
    if not store.remote:
        return ""
    with open_repository(store.git_dir) as repository:
        return str(repository.remote("origin").url)


def set_url(store: Store, url: str) -> None:
    """Replace the remote, and forget what was known of the old one. An empty `url` leaves none."""
    with open_repository(store.git_dir) as repository:
        if "origin" in repository.remotes:
            repository.delete_remote(repository.remote("origin"))
        if url:
            repository.create_remote("origin", url, allow_unsafe_protocols=True)  # Git has its own rules.
    forget(store)


def fetch(store: Store, timeout: float | None = None) -> str | None:
    """The remote's tip, or None if it has no main branch."""
    clear_git_locks(store, f"{TRACKING_REF}.lock")
    options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune")
    try:
        store.git.run(
            "fetch", *options, "origin", f"+{MAIN}:{TRACKING_REF}", timeout=timeout or _timeout(store)
        )
    except GitFailed as error:
        if "couldn't find remote ref" not in error.stderr:
            raise _unreachable(store, "fetch from", error) from None
        if store.ref(TRACKING_REF):
            store.git.run("update-ref", "-d", TRACKING_REF)
    return store.ref(TRACKING_REF)


def push(store: Store, commit: str) -> bool:
    """False if another machine pushed first."""
    options = ("--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no")
    try:
        store.git.run("push", *options, "origin", f"{commit}:{MAIN}", timeout=_timeout(store))
    except GitFailed as error:
        if _LOST_RACE.search(error.stderr):
            return False
        if "curate refuses this push" in error.stderr:
            raise Refused(
                mask(without_credentials(error.stderr.strip())),
                "`curate sync --adopt` commits the unpushed work anew, without what is not valid.",
            ) from None
        raise _unreachable(store, "push to", error) from None
    return True


def branches(store: Store, url: str = "") -> dict[str, str]:
    """Each branch's commit, at `url` or else at the store's remote. The store need not exist yet."""
    url = url or store.remote or ""
    # The store's own address comes without its credentials, which git finds by the remote's name.
    target = "origin" if url == store.remote else url
    git = store.git if os.path.isdir(store.git_dir) else Git("/")
    try:
        lines = git.text("ls-remote", "--heads", "--", target, timeout=_timeout(store)).splitlines()
    except GitFailed as error:
        raise Unreachable(
            mask(without_credentials(f"Could not reach {url}: {error.stderr.strip()}")),
            "Check the address and git's credentials. "
            "A new remote is an empty repository: `git init --bare FOLDER`.",
        ) from None
    return {name: commit for commit, _, name in (line.partition("\t") for line in lines)}


def _timeout(store: Store) -> float:
    return float(store.settings["remote_timeout"])


def _unreachable(store: Store, verb: str, error: GitFailed) -> Unreachable:
    return Unreachable(
        mask(without_credentials(f"Could not {verb} {store.remote}: {error.stderr.strip()}")),
        "Nothing is lost. Check the address, the network and git's credentials, then run `curate sync`. "
        "For a slow link, raise `curate config remote_timeout`.",
    )
