"""Makes a store, joins one, or mends this machine's set-up of one."""

from __future__ import annotations

import os
import shutil
from typing import Any

from curator.cache.open import open_cache
from curator.curation.decide import commit_message
from curator.curation.steps.decision import Decision
from curator.curation.steps.registers import set_roles
from curator.errors import CurateError, Refused
from curator.model import layout
from curator.model.plan import SetRoles, checked
from curator.model.roles import OWNER, default_roles
from curator.store import remote, setup
from curator.store.exchange import exchange
from curator.store.transaction import Transaction, write
from curator.system.files import packaged
from curator.system.location import MAIN, Store
from curator.upkeep.sync import counts

_TEMPLATES = {"inbox_template": "inbox", "memory_template": "memory"}


def init(store: Store, url: str = "", curator: str = "") -> dict[str, Any]:
    """Safe to repeat. `outcome` is created, joined or existing. A failure leaves things as they were."""
    roles = checked(SetRoles, roles=default_roles(curator or "codex"))
    _require_fit_place(store)
    existed, had_folder, earlier_url = (
        store.exists(),
        os.path.isdir(store.git_dir),
        remote.configured_url(store),
    )
    url = os.path.abspath(os.path.expanduser(url)) if url and _is_path(url) else url
    object_format = _object_format(store, url) if url else "sha1"
    if not had_folder:
        setup.create_repository(store, object_format)
    try:
        found = _set_up(store, url or ("" if existed else earlier_url), roles)
    except CurateError:
        if not had_folder and not store.exists():
            shutil.rmtree(store.git_dir)
        elif url and url != earlier_url:
            remote.set_url(store, earlier_url)
        raise
    with open_cache(store) as cache:
        actors = cache.register("role")
    if curator and actors.get(curator) not in ("curator", "owner"):
        found["notes"].append(
            f"The store has its roles already. Change one with `curate actor --as owner {curator} curator`."
        )
    outcome = "existing" if existed else "created" if found.pop("created") else "joined"
    return {**found, "store": store.path, "outcome": outcome, "remote": store.remote, "actors": actors}


def _set_up(store: Store, url: str, roles: SetRoles) -> dict[str, Any]:
    setup.configure(store)
    if not store.exists():
        store.git.run("symbolic-ref", "HEAD", MAIN)
    if url and url != remote.configured_url(store):
        remote.set_url(store, url)
    if not url:
        return {"created": write(store, lambda each: _found(each, roles), may_be_empty=True), "notes": []}
    with exchange(store) as talk:
        talk.pull()
        created = write(store, lambda each: _found(each, roles), may_be_empty=True)
        talk.push()
    if setup.is_bare(url):
        setup.point_head_at_main(url)
    return {"created": created, "notes": talk.notes, **counts(talk)}


def _found(transaction: Transaction, roles: SetRoles) -> bool:
    """Write the first record, unless there is one."""
    cache, tree = transaction.cache, transaction.indexer.tree
    if cache.value("SELECT 1 FROM records"):
        return False
    for template, folder in _TEMPLATES.items():
        for parent, _, names in os.walk(packaged(template)):
            for source in (os.path.join(parent, name) for name in names):
                path = os.path.join(folder, os.path.relpath(source, packaged(template)))
                if layout.role_of(path) == "companion":
                    with open(source, "rb") as file:
                        tree.want(path, tree.keep(file.read()))
    decision = Decision(transaction, OWNER)
    decision.record("init", set_roles(decision, roles))
    transaction.commit("Start a shared memory", *commit_message(decision.written)[1:])
    return True


def _require_fit_place(store: Store) -> None:
    real = os.path.realpath(store.path)
    for codex_home in {"~/.codex", os.environ.get("CODEX_HOME") or "~/.codex"}:
        for name in ("memories", "memories_v2"):
            if f"{real}/".startswith(
                os.path.realpath(os.path.join(os.path.expanduser(codex_home), name)) + "/"
            ):
                raise Refused(
                    f"{store.path} is in Codex's memory folder, where it deletes what it does not know.",
                    "Keep the store elsewhere. `curate import` and `curate export` work with that folder.",
                )
    if os.path.lexists(store.path) and not os.path.isdir(real):
        raise Refused(f"{store.path} is not a folder.", "Name another with --store or CURATE_STORE.")
    if store.exists():
        is_fit = store.git.ask("rev-list", "-1", MAIN, "--", layout.CONFIG) or setup.is_configured(store)
    else:
        is_fit = not os.path.isdir(real) or set(os.listdir(real)) <= {".git", ".DS_Store"}
    if not is_fit:
        raise Refused(
            f"{store.path} holds other files, and is no curate store.",
            "Name an empty folder with --store or CURATE_STORE.",
        )


def _is_path(url: str) -> bool:
    """As git tells them apart: an address has a colon before its first slash."""
    return ":" not in url.partition("/")[0]


def _object_format(store: Store, url: str) -> str:
    """Also shows that the remote is in reach, before anything is changed."""
    if os.path.realpath(url) in (os.path.realpath(store.path), os.path.realpath(store.git_dir)):
        raise Refused("A store cannot be its own remote.", "Make an empty one with `git init --bare FOLDER`.")
    branches = remote.branches(store, url)
    if branches and MAIN not in branches:
        raise Refused(
            "The remote has branches but no main, so it is no curate store, and was left alone.",
            "Give `curate init --remote` an empty repository, or the one that holds your store.",
        )
    return "sha256" if len(branches.get(MAIN, "")) > 40 else "sha1"
