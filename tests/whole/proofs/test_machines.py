"""Three real clones decide offline and sync in any order, beside a model that knows only sets."""

import json
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from curator.store import transaction
from tests.support import Machine, git
from tests.whole.proofs.faults import LONG
from tests.whole.proofs.state_machines import run_seeded

SKEWS = {"ahead": timedelta(days=400), "right": timedelta(), "behind": timedelta(days=-400)}
hosts, picks = st.sampled_from(list(SKEWS)), st.integers(0, 11)


@dataclass
class Known:
    """What was acknowledged to a machine, or has reached it since."""

    files: set = field(default_factory=set)  # The starts of records' and submissions' ids.
    claims: set = field(default_factory=set)
    retired: set = field(default_factory=set)

    def learn(self, other):
        for name, known in vars(self).items():
            known |= getattr(other, name)


def stored_ids(machine):
    paths = machine.git("ls-tree", "-r", "--name-only", "main", "memory/rollout_summaries", "inbox").split()
    return {path.split(".")[-2] for path in paths if path.count(".") == 2}


class Machines(RuleBasedStateMachine):
    def __init__(self, folder, project, clock, tally, conflicts):
        super().__init__()
        self.folder, self.clock, self.tally, self.conflicts = folder, clock, tally, conflicts
        git(folder.parent, "init", "--quiet", "--bare", folder / "remote.git")
        self.machines = {host: Machine(folder / host, host, project) for host in SKEWS}
        self.on_remote, self.known = Known(), {}
        self.revived = set()  # Claims in a cycle come back as a conflict, and a curator may keep one.
        self.wordings = 0

    @initialize(alone=st.booleans())
    def start(self, alone):
        """The last machine may have made a store of its own before it joins."""
        for host, machine in self.machines.items():
            if alone and host == "behind":
                machine.run("init")
            machine.run("init", "--remote", self.folder / "remote.git")
            self.known[host] = Known(stored_ids(machine))
            self.on_remote.learn(self.known[host])
        for _ in range(2):
            self.submit("right", None, 2)
        self.promote("right", 0, False)
        for host in ("right", *SKEWS):
            self.sync(host)

    def wording(self):
        self.wordings += 1
        return f"Finding number {self.wordings}."

    def pick(self, host, number, *listing):
        ids = sorted(each["id"] for each in self.machines[host].json(*listing))
        return ids[number % len(ids)] if ids else None

    def decide(self, host, command, target, *options):
        if target is None:
            return
        machine, known = self.machines[host], self.known[host]
        self.clock.skew, head = SKEWS[host], machine.head()
        done = machine.run(command, "--json", "--as", "codex", "--offline", target, *options, exit_code=None)
        if done.exit_code:
            assert (done.exit_code in (1, 3), machine.head()) == (True, head), done.output
        else:
            outcome = json.loads(done.stdout)
            known.files |= {record[:12] for record in outcome["records"]}
            known.claims |= {claim["id"] for claim in outcome["claims"]}
            known.retired |= {c["id"] for c in outcome["claims"] if c["state"] in ("superseded", "archived")}
        self.tally["refused" if done.exit_code else command] += 1
        self.check(host)

    @rule(host=hosts, key=st.sampled_from([None, "port", "tool"]), count=st.integers(1, 2))
    def submit(self, host, key, count):
        claims = [{"text": self.wording(), "kind": "decision"} for _ in range(count)]
        claims[0] |= {"key": key} if key else {}
        self.known[host].files.add(self.machines[host].submit(*claims)[:12])
        self.tally["submit"] += 1
        self.check(host)

    @rule(host=hosts, number=picks, in_part=st.booleans())
    def promote(self, host, number, in_part):
        self.decide(host, "promote", self.pick(host, number, "inbox"), *["--only", "1"] * in_part)

    @rule(host=hosts, number=picks)
    def reject(self, host, number):
        self.decide(host, "reject", self.pick(host, number, "inbox"), "--reason", "No.")

    @rule(host=hosts, number=picks, command=st.sampled_from(["archive", "demote", "confirm"]))
    def change_state(self, host, number, command):
        self.decide(host, command, self.pick(host, number, "list"))

    @rule(host=hosts, number=picks, other=st.none() | picks)
    def supersede(self, host, number, other):
        by = ["--claim", self.wording()] if other is None else ["--by", self.pick(host, other, "list")]
        self.decide(host, "supersede", self.pick(host, number, "list"), *by)

    @rule(host=hosts, number=picks)
    def resolve(self, host, number):
        sides = [c["id"] for each in self.machines[host].json("status")["conflicts"] for c in each["claims"]]
        self.decide(host, "resolve", sides[number % len(sides)] if sides else None)

    @rule(pair=st.permutations(list(SKEWS)), number=picks, ways=st.tuples(picks, picks), meet=st.booleans())
    def two_decide_one_thing(self, pair, number, ways, meet):
        """Chance alone seldom makes two machines disagree."""
        first, second, _ = pair
        self.submit(first, None, 2)
        for host in (first, second, first):
            self.sync(host)
        for host, way in zip((first, second), ways, strict=True):
            if number % 2:
                self.reject(host, number) if way % 3 == 0 else self.promote(host, number, way % 3 == 1)
            elif way % 3:
                self.supersede(host, number, None if way % 3 == 1 else way)
            else:
                self.change_state(host, number, "archive")
        for host in (first, second) * meet:
            self.sync(host)

    @rule(host=hosts, try_git_pull=st.booleans())
    def meet(self, host, try_git_pull):
        if not (try_git_pull and self.plain_git_pull(host)):
            self.sync(host)

    def sync(self, host):
        self.conflicts |= {each["kind"] for each in self.machines[host].json("sync")["conflicts"]}
        self.known[host].learn(self.on_remote)
        self.on_remote.learn(self.known[host])
        self.tally["sync"] += 1
        self.check(host)

    def plain_git_pull(self, host):
        pulled = self.machines[host].git("pull", "--quiet", "origin", "main", check=False).returncode == 0
        if pulled:
            self.known[host].learn(self.on_remote)
            self.tally["git pull"] += 1
        self.check(host)
        return pulled

    def check(self, host):
        machine, known = self.machines[host], self.known[host]
        assert stored_ids(machine) == known.files
        claims = machine.claims()
        assert claims.keys() == known.claims
        self.revived |= {c["id"] for c in claims.values() if any("cycle:" in d for d in c["disputes"])}
        assert {claims[each]["state"] for each in known.retired - self.revived} <= {"superseded", "archived"}
        machine.run("verify")  # Among other things, compares the cache with a full rebuild.

    def teardown(self):
        if self.known and not sys.exception():
            for host in (*SKEWS, *SKEWS):
                self.sync(host)
            first, *others = self.machines.values()
            for other in others:
                assert other.head() == first.head()
                assert other.claims() == first.claims()
                assert other.json("status")["conflicts"] == first.json("status")["conflicts"]
            head = first.head()
            first.run("sync")
            assert first.head() == head
        shutil.rmtree(self.folder)


@pytest.mark.parametrize("run", range(2))
def test_three_machines_converge(tmp_path, project, monkeypatch, run):
    class Clock(datetime):
        skew = timedelta()

        @classmethod
        def now(cls, zone):
            return datetime.now(zone) + cls.skew

    monkeypatch.setattr(transaction, "datetime", Clock)
    tally, conflicts = Counter(), set()
    run_seeded(
        run,
        lambda: Machines(tmp_path / "world", project, Clock, tally, conflicts),
        examples=50 if LONG else 2,
        steps=60 if LONG else 12,
    )
    print(f"{tally.total()} operations: {dict(tally)}; conflicts: {sorted(conflicts)}")
    assert tally["sync"]
