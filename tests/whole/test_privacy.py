"""Three people and two teams write marked texts through every way in. Each mark must keep its bounds."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sys
import uuid
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import anyio
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule
from mcp import Client

from curator.mcp.server import make_server
from tests.hooks.support import briefing, reminder
from tests.submit.capture.support import capture
from tests.submit.importers.support import card, claude_folder, write
from tests.support import Machine, commit_files, every_object, git, make_project, submission_text
from tests.whole.proofs.faults import LONG
from tests.whole.proofs.state_machines import run_seeded

MEMBERS = {"alice": ("acme", "beta"), "bob": ("acme",), "carol": ("beta",)}
FIRST_SHARED = {"shop": "acme", "blog": "beta"}
TEAMS = tuple(FIRST_SHARED.values())
MARK = r"mark\d+x"
COPYING_MODEL = f"""
import json, re, sys
prompt = sys.stdin.read()
marks = " ".join(dict.fromkeys(re.findall({MARK!r}, prompt)))
claims = json.loads(prompt.partition("The case:")[2])["claims"]
moves = [dict(action="new", claim=c["number"], reason=marks, edit=dict(detail=marks)) for c in claims]
print(json.dumps(dict(plan=moves)))
"""


class Bounds(NamedTuple):
    team: str  # The only one that may have the text; empty for none.
    person: str  # The only one whose agents may be shown it; empty for the whole team.


def marks_in(text):
    return set(re.findall(MARK, text if isinstance(text, str) else text.decode(errors="replace")))


def sentence(mark):
    """All are alike, so that each search for related claims finds the others."""
    return f"Always deploy the widget with {mark}."


def decision(mark, **fields):
    return {"text": sentence(mark), "kind": "decision", **fields}


class Person(Machine):
    """Someone with a home, a store and a checkout of each project."""

    def __init__(self, folder, name):
        self.name, self.home = name, folder / name
        super().__init__(self.home / "store", f"{name}-pc", self.home / "shop", f"{name}@example.org")
        self.environment["HOME"] = str(self.home)
        for project in FIRST_SHARED:
            shutil.copytree(folder / project, self.home / project)
        self.run("init")
        self.run("config", "sync_minutes", "0")
        self.run("config", "auto_command", shlex.join([sys.executable, "-S", "-c", COPYING_MODEL]))

    @property
    def teams(self):
        return {name: Path(self.store.machine.team_path(name)) for name in self.store.machine.team_names()}

    @property
    def team(self):
        """The one team with which, as far as this machine knows, the working folder's project is shared."""
        stores = json.loads(self.run("team", "list", "--json").stdout)
        names = [each["name"] for each in stores if f"example.org/acme/{self.cwd.name}" in each["shared"]]
        return names[0] if len(names) == 1 else ""

    def text(self, *claims, **frontmatter):
        return submission_text(*claims, **{"cwd": str(self.cwd), **frontmatter})

    def attempt(self, *claims, **frontmatter):
        self.run("submit", "--as", "claude", stdin=self.text(*claims, **frontmatter), exit_code=None)

    def keep(self, mark, **fields):
        """Submits and promotes a private claim, and returns its id."""
        submission = self.submit(decision(mark, **fields), private=True)
        return self.json("promote", "--as", "codex", submission)["claims"][0]["id"]

    def call_submit(self, **arguments):
        async def call():
            async with Client(make_server(self.store, "claude")) as client:
                await client.call_tool("submit", arguments)

        with contextlib.chdir(self.cwd), mock.patch.dict(os.environ, self.environment):
            anyio.run(call)


class World:
    """Each method in WAYS writes texts for a person, whose project may be shared with `team`."""

    def __init__(self, folder):
        self.folder, self.bounds, self.shown = folder, {}, Counter()
        self.to_keep = set()  # The private marks that the personal store must have after this step.
        for project, team in FIRST_SHARED.items():
            make_project(folder / project, f"example.org/acme/{project}")
            git(folder, "init", "--quiet", "--bare", f"{team}.git")
        self.people = {name: Person(folder, name) for name in MEMBERS}
        for project, team in FIRST_SHARED.items():
            self.share(self.at("alice", project), team)
        for name in ("bob", "carol"):
            self.join(self.people[name], *MEMBERS[name])

    def at(self, name, project):
        self.people[name].cwd = self.people[name].home / project
        return self.people[name]

    def mark(self, team, person):
        self.bounds[mark := f"mark{len(self.bounds)}x"] = Bounds(team, person)
        return mark

    def refused(self, person):
        return self.mark("", person.name)

    def private(self, person):
        self.to_keep.add(mark := self.mark("", person.name))
        return mark

    def open(self, person):
        """A mark for the team or, while the project is not shared, a private one."""
        return self.mark(team, "") if (team := person.team) else self.private(person)

    def take(self, way, person):
        team = person.team
        if team or way not in NEED_A_TEAM:
            getattr(self, way)(person, team)
            self.check(person)
        return bool(team)

    # The ways in.

    def plainly(self, person, _):
        person.remember(sentence(self.open(person)), tier=1)

    def with_the_private_option(self, person, _):
        person.run("submit", "--as", "claude", "--private", "--claim", sentence(self.private(person)))

    def with_each_scope(self, person, _):
        for scope in ("user", "host", "global"):
            person.submit(decision(self.private(person), scope=scope), body=f"# On {self.private(person)}\n")

    def mixed(self, person, _):
        name, body, author = (self.private(person) for _ in range(3))
        claims = [decision(self.private(person), scope="user"), decision(self.open(person))]
        write(person.home, {f"{name}.md": person.text(*claims, body=f"# On {body}\n", author=author)})
        person.run("submit", "--as", "claude", person.home / f"{name}.md")

    def over_mcp(self, person, _):
        person.call_submit(claims=[decision(self.private(person))], private=True)
        claims = [decision(self.open(person)), decision(self.private(person), scope="host")]
        person.call_submit(claims=claims, body=self.private(person))

    def imported(self, person, _):
        def bullet():
            return f"- {sentence(self.private(person))}\n"

        committed = f"- {sentence(self.open(person))}\n\n@pulled.local.md\n\n"
        commit_files(person.cwd, {"CLAUDE.md": committed, ".gitignore": "*.local.md\n"})
        files = {"CLAUDE.md": committed + bullet(), "CLAUDE.local.md": bullet(), "pulled.local.md": bullet()}
        write(person.cwd, files)
        write(person.home, {".claude/CLAUDE.md": bullet()})
        write(claude_folder(person.home, person.cwd), {"a.md": card(sentence(self.private(person)))})
        person.run("import", "--as", "claude")

    def dropped_at_home(self, person, team):
        person.drop(f"{self.private(person)}.md", person.text(decision(self.private(person))))
        self.sync(person, team)
        person.keep(self.private(person))  # With no remote to sync, a write takes it in.

    def dropped_at_the_teams(self, person, team):
        texts = [
            person.text(decision(self.refused(person)), private=True),
            person.text(decision(self.refused(person)), decision(self.refused(person), scope="user")),
            person.text(decision(self.refused(person)), cwd=str(person.home)),
        ]
        files = {f"{self.refused(person)}.md": text for text in texts}
        inbox = write(person.teams[team] / "inbox/pending", files)
        write(inbox, {"open.md": person.text(decision(self.open(person)))})
        person.run("sync")
        for name in files:
            (inbox / name).unlink()

    def drafted(self, person, _):
        draft = capture(person, sentence(self.private(person)))
        person.run("review", "--as", "codex", draft, "--accept")

    def edited_at_promotion(self, person, team):
        theirs, own = (
            person.submit(decision(self.open(person))),
            person.submit(decision(self.private(person), scope="user")),
        )
        for submission, mark, scope in ((theirs, self.refused, "user"), (own, self.private, "project")):
            edit = ("--claim", sentence(mark(person)), "--scope", scope)
            person.run("promote", "--as", "codex", submission, *edit, exit_code=None)

    def superseded(self, person, team):
        theirs, own = person.remember(sentence(self.open(person))), person.keep(self.private(person))
        for claim, *change in (
            (theirs, "--by", own, "--reason", self.refused(person)),
            (theirs, "--claim", sentence(self.refused(person)), "--scope", "host"),
            (own, "--claim", sentence(self.private(person)), "--reason", self.private(person)),
        ):
            person.run("supersede", "--as", "codex", claim, *change, exit_code=None)

    def corrected(self, person, team):
        theirs, own = person.remember(sentence(self.open(person))), person.keep(self.private(person))
        earlier = person.submit(decision(self.private(person)), private=True)
        person.attempt(decision(self.private(person), replaces=[own]))
        person.attempt(decision(self.private(person)), supersedes_submission=earlier)
        person.attempt(decision(self.refused(person), replaces=[theirs]), private=True)
        person.attempt(decision(self.refused(person), replaces=[theirs, own]))

    def echoed(self, person, _):
        claim = person.keep(mark := self.private(person))
        shown = reminder(person, prompt=f"How do I deploy the widget with {mark}?", session_id=mark)
        [line] = [each for each in shown.splitlines() if each.startswith(f"- [{claim[:10]}]")]
        person.attempt(line)
        person.attempt(line, f"Builds take {len(self.bounds)} minutes.")
        person.attempt(f"Tests take {len(self.bounds)} minutes.", body=f"# Seen\n\n{line}\n")

    def curated_by_a_model(self, person, _):
        capture(person, sentence(self.private(person)))
        person.keep(self.private(person))
        submission = person.submit(decision(self.open(person)))
        results = person.json("review", "--auto", "--as", "codex", exit_code=None)
        assert {each["id"]: each["state"] for each in results}[submission] == "decided"

    def moved(self, person, team):
        """The claims go, and what was said around them stays. The user claim is still for one person."""
        claims = [decision(self.mark(team, "")), decision(self.mark(team, person.name), scope="user", tier=1)]
        submission = person.submit(*claims, private=True, body=f"# On {self.private(person)}\n")
        promoted = person.json("promote", "--as", "codex", submission, "--reason", self.private(person))
        ids = [claim["id"] for claim in promoted["claims"]]
        person.run("move", "--as", "codex", *ids, "--to", team)
        person.run("move", "--as", "codex", ids[0], "--to", "personal")

    # What happens in between.

    def join(self, person, team):
        person.run("team", "join", self.folder / f"{team}.git", "--name", team)

    def leave(self, person, team):
        if team in person.teams:
            person.run("sync", "--store", team)
            person.run("team", "leave", team)

    def share(self, person, team):
        self.join(person, team)
        for other in person.teams.keys() - {team}:
            self.unshare(person, other)
        person.run("team", "share", "--as", "codex", team)

    def unshare(self, person, team):
        if team in person.teams:
            person.run("team", "unshare", "--as", "codex", team)

    def sync(self, person, _):
        if person.teams:
            person.run("sync")

    def maintain(self, person, _):
        person.run("maintain", "--as", "codex")

    # The invariants.

    def check(self, person):
        remotes = [(team, self.folder / f"{team}.git") for team in TEAMS]
        for team, repository in [*person.teams.items(), *remotes]:
            strays = {mark for mark in marks_in(every_object(repository)) if self.bounds[mark].team != team}
            assert not strays, f"leaked to {repository}"
        assert not self.to_keep - marks_in(every_object(person.path)), "not kept in the personal store"
        self.to_keep.clear()

    def look(self, person, _=None):
        session = str(uuid.uuid4())
        prompt = "How do I deploy the widget?"
        shown = briefing(person, session_id=session) + reminder(person, prompt=prompt, session_id=session)
        for mark in marks_in(shown):
            assert self.bounds[mark].person in ("", person.name), f"shown to {person.name}"
            self.shown["own" if self.bounds[mark].person else "shared"] += 1

    def settle(self):
        for name in [*MEMBERS, *MEMBERS]:
            self.sync(self.people[name], None)
        for name in MEMBERS:
            self.check(self.people[name])
            for project in FIRST_SHARED:
                self.look(self.at(name, project))
        for team in TEAMS:
            sent = {mark for mark, bounds in self.bounds.items() if bounds.team == team}
            for clone in (each.teams[team] for each in self.people.values() if team in each.teams):
                assert marks_in(every_object(clone)) == sent
            assert marks_in(every_object(self.folder / f"{team}.git")) == sent


NEED_A_TEAM = ("dropped_at_the_teams", "edited_at_promotion", "superseded", "corrected", "moved")
WAYS = (
    *("plainly", "with_the_private_option", "with_each_scope", "mixed", "over_mcp", "imported"),
    *("dropped_at_home", "drafted", "echoed", *NEED_A_TEAM, "curated_by_a_model"),
)
EVENTS = ("unshare", "share", "leave", "join", "maintain", "sync", "look")
names, projects = st.sampled_from(list(MEMBERS)), st.sampled_from(list(FIRST_SHARED))


class Colleagues(RuleBasedStateMachine):
    def __init__(self, folder, tally):
        super().__init__()
        self.world, self.tally = World(folder), tally

    @rule(
        writing=st.tuples(names, projects, st.sampled_from(WAYS)),
        happening=st.none() | st.tuples(names, projects, st.sampled_from(EVENTS), st.sampled_from(TEAMS)),
    )
    def step(self, writing, happening):
        """One rule does both, since hypothesis switches some rules off for a whole example."""
        self.write(*writing)
        if happening:
            self.happen(*happening)

    def write(self, name, project, way):
        was_shared = self.world.take(way, self.world.at(name, project))
        self.tally[way if was_shared else "in a project that is not shared"] += 1

    def happen(self, name, project, event, team):
        person = self.world.at(name, project)
        getattr(self.world, event)(person, team)
        self.world.check(person)
        self.tally[event] += 1

    def teardown(self):
        if not sys.exception():
            self.world.settle()
            self.tally.update({f"shown: {whose}": count for whose, count in self.world.shown.items()})
            self.tally["marks"] += len(self.world.bounds)
        shutil.rmtree(self.world.folder)


def test_no_mark_gets_where_it_does_not_belong(tmp_path):
    tally = Counter()
    run_seeded(
        13,
        lambda: Colleagues(tmp_path / "world", tally),
        examples=15 if LONG else 2,
        steps=40 if LONG else 12,
    )
    by_chance = dict(tally)
    world = Colleagues(tmp_path / "world", tally)  # For what chance has missed.
    for way in (each for each in WAYS if not tally[each]):
        world.write("alice", "shop", way)
    for event in (each for each in EVENTS if not tally[each]):
        world.happen("alice", "shop", event, "acme")
    world.teardown()
    print(by_chance)
    assert {*WAYS, *EVENTS, "shown: own", "shown: shared"} - tally.keys() == set()


def test_the_proof_fails_without_each_safeguard(tmp_path):
    rule_off = mock.patch("curator.store.transaction.Transaction._keep_out")
    routing_off = mock.patch(
        "curator.submit.incoming.why_submission_stays_personal",
        lambda _, project, shared: "" if project in shared else "it is not shared",
    )
    world = World(tmp_path / "world")
    # Without the routing alone, the rule still holds and refuses the text.
    with routing_off, pytest.raises(AssertionError, match="stays out of the team's store"):
        world.take("with_each_scope", world.at("bob", "shop"))
    with routing_off, rule_off, pytest.raises(AssertionError, match="leaked to"):
        world.take("with_each_scope", world.at("bob", "shop"))
    with rule_off, pytest.raises(AssertionError, match=r"leaked to .*beta"):
        world.take("superseded", world.at("carol", "blog"))
