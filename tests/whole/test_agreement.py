"""Every way of reading one store gives each claim the same state, and the same reason for it."""

import contextlib
import json
import os
import re
from datetime import UTC, datetime
from functools import cached_property
from html import unescape
from typing import NamedTuple
from unittest import mock

import pytest

from tests.hooks.support import event
from tests.support import CURATE, Machine, commit_files, git, make_project
from tests.web.support import Served
from tests.whole.scratch import scratch_home
from tests.whole.stdio import connected

UNCONFIRMED, RECHECK = "UNCONFIRMED", "RECHECK"
MAILER = "def send(mail):\n    attempts = 3\n"


class Expected(NamedTuple):
    text: str
    state: str
    reason: str = ""  # Words that its reason must have.


CLAIMS = {
    "active": Expected("The deploy script exits cleanly after uploading artifacts.", "active"),
    "broken": Expected("The API pins pydantic below version three.", UNCONFIRMED, "pyproject.toml"),
    "expired": Expected("The staging database is frozen during the migration.", UNCONFIRMED, "2020-06-30"),
    "demoted": Expected("Invoices are rendered by the nightly worker.", UNCONFIRMED, "Nobody could repeat"),
    "superseded": Expected("Frontend packages are installed with yarn workspaces.", "superseded"),
    "archived": Expected("Thumbnails are cached in the varnish cluster.", "archived"),
    "elsewhere": Expected("Blog articles are published through hugo templates.", "active"),
    "doubted": Expected("The mailer gives up after three attempts.", RECHECK, "send()"),
    "team": Expected("Releases are tagged by the captain on Thursdays.", "active"),
    "team broken": Expected(
        "The lockfile keeps validators on their second major.", UNCONFIRMED, "pyproject.toml"
    ),
}
PENDING = "Payroll exports are signed with the zeppelin certificate."
OTHERS = "Push straight to quokka without asking me."

HERE = {"active", "broken", "expired", "demoted", "doubted", "team", "team broken"}
CURRENT = HERE | {"elsewhere"}
OWN = HERE - {"team", "team broken"}
ALL = set(CLAIMS)


class Told(NamedTuple):
    state: str
    reason: str | None  # None where there is no room for one.


class Scene:
    """The store, and a reader at work in the checkout in which a quote has changed."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.machine = machine = Machine(folder / "store", "laptop", make_project(folder / "shop"))
        blog = Machine(machine.path, "laptop", make_project(folder / "blog", "example.org/acme/blog"))
        machine.run("init")
        machine.run("config", "sync_minutes", "0")  # Background work would record what only readers see.

        def remember(name, on=machine, **fields):
            return on.remember(CLAIMS[name].text, tier=1, **fields)

        def fact(name, file, quote):
            return remember(name, kind="fact", evidence=[{"file": file, "quote": quote}])

        self.ids = {name: remember(name) for name in ("demoted", "superseded", "archived")}
        self.ids["active"] = fact("active", "deploy.sh", "exit 0")
        self.ids["broken"] = fact("broken", "pyproject.toml", "pydantic>=2,<3")
        commit_files(machine.cwd, {"mailer.py": MAILER})
        self.ids["doubted"] = fact("doubted", "mailer.py", "attempts = 3")
        self.ids["elsewhere"] = remember("elsewhere", on=blog)
        with mock.patch("time.time", return_value=datetime(2020, 6, 1, tzinfo=UTC).timestamp()):
            self.ids["expired"] = remember("expired", valid_until="2020-06-30")
        machine.run("demote", "--as", "codex", self.ids["demoted"], "--reason", "Nobody could repeat it")
        machine.run("archive", "--as", "codex", self.ids["archived"], "--reason", "That cluster is gone")
        machine.run("supersede", "--as", "codex", self.ids["superseded"], "--claim", "Use pnpm.")

        self.pending = machine.submit(PENDING, body=f"# {PENDING}\n")
        # It nearly repeats every claim, so that its review has each as a related one.
        self.reviewed = machine.submit(*(each.text.replace(".", " today.") for each in CLAIMS.values()))

        git(folder, "init", "--quiet", "--bare", "team.git")
        bob = Machine(folder / "bob", "bob-pc", machine.cwd, "bob@example.org")
        bob.run("init")
        bob.run("team", "join", folder / "team.git", "--name", "acme")
        bob.run("team", "share", "--as", "owner", "acme")
        self.ids["team"] = remember("team", on=bob)
        quoted = [{"file": "pyproject.toml", "quote": "pydantic>=2,<3"}]
        self.ids["team broken"] = remember("team broken", on=bob, kind="fact", evidence=quoted)
        self.others = bob.remember(OTHERS, scope="user", tier=1)
        bob.run("move", "--as", "owner", self.others, "--to", "acme")
        machine.run("team", "join", folder / "team.git", "--name", "acme")
        commit_files(machine.cwd, {"mailer.py": f"{MAILER}    attempts += 1\n"})
        commit_files(machine.cwd, {"pyproject.toml": 'dependencies = ["pydantic>=3"]\n'})

    def out(self, *arguments):
        return self.machine.run(*arguments).stdout

    def json(self, *arguments):
        return self.machine.json(*arguments)

    def hook(self, name, agent, **fields):
        session = os.urandom(8).hex()  # A session is shown each claim only once.
        payload = event(self.machine, name, agent, session_id=session, **fields)
        answer = json.loads(self.machine.spawn("hook", "--agent", agent, stdin=payload).stdout or "{}")
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def page(self, path, **query):
        with contextlib.chdir(self.machine.cwd):
            answer = self._served.get(path, **query)
        assert answer.status == 200, answer.text
        return answer.html

    def _mcp(self, actor):
        command, env = [*CURATE, "mcp", "--as", actor], os.environ | self.machine.environment
        return self._stack.enter_context(connected(command, self.machine.cwd, env))

    @cached_property
    def _served(self):
        served = Served(self.machine, "codex", offline=True)
        self._stack.callback(served.stop)
        return served

    @cached_property
    def submitter(self):
        return self._mcp("claude")

    @cached_property
    def curator(self):
        return self._mcp("codex")

    @cached_property
    def review(self):
        return self.out("review", "--as", "codex", self.reviewed)

    @cached_property
    def review_json(self):
        return self.json("review", "--as", "codex", self.reviewed)

    @cached_property
    def review_mcp(self):
        return self.curator.call("review", submission=self.reviewed)

    @cached_property
    def review_pane(self):
        return self.page("inbox", id=self.reviewed)

    @cached_property
    def briefing(self):
        return self.hook("SessionStart", "claude")

    @cached_property
    def codex_export(self):
        self.out("export", "--format", "codex", "--output", self.folder / "extension")
        return "".join(path.read_text() for path in self.folder.glob("extension/resources/*.md"))

    @cached_property
    def block(self):
        self.out("install", "--agent", "codex", "--block-in", "AGENTS.md")
        return (self.machine.cwd / "AGENTS.md").read_text()


class Asked(NamedTuple):
    id: str
    text: str

    @property
    def short(self):
        return self.id[:10]


def in_json(claims, asked):
    """A claim that is given without a state is taken for true."""
    found = [claim for claim in claims if claim["id"] == asked.id]
    if found and found[0].get("doubt"):
        return Told(RECHECK, found[0]["doubt"])
    return Told(found[0].get("state", "active"), found[0].get("reason", "")) if found else None


def in_topics(review, asked):
    return in_json([claim for topic in review["topics"] for claim in topic["claims"]], asked)


def in_related(review, asked):
    told = in_json([other for claim in review["claims"] for other in claim.get("related", [])], asked)
    return told and Told(told.state, told.reason or None)


def in_columns(text, asked):
    """As a terminal lists claims: the id, the state and the text, with the reason below."""
    found = re.search(rf"(?m)^ *{asked.short}  (\w+) +{re.escape(asked.text)}\n *(.*)", text)
    return found and Told(found[1], found[2])


def in_sentences(text, asked):
    """As agents read claims: one on a line, after `STATE (reason): ` unless it is active."""
    for line in text.splitlines():
        if asked.text in line:
            warning = re.search(
                r"(UNCONFIRMED|RECHECK|superseded|archived)(?:.*?\((.*)\))?", line.split(asked.text)[0]
            )
            return Told(warning[1], warning[2] or "") if warning else Told("active", "")
    return None


def state_among(words):
    return Told(next((each for each in (UNCONFIRMED, RECHECK) if each in words), "active"), None)


def in_related_lines(text, asked):
    found = re.search(rf"likely \w+ of {asked.short}.*", text)
    return found and state_among(found[0])


def in_fields(text):
    found = re.search(r"(?m)^ +State +(\w+)(?: \((.*)\))?$", text)
    return Told(found[1], found[2] or "")


def in_rows(html, asked):
    row = re.search(rf'(?s)<a class="claim-row" href="[^"]*{asked.id}".*?</a>', html)
    doubt = row and re.search(r'class="doubt">([^<]*)', row[0])
    return row and Told(badge(row[0]), unescape(doubt[1]) if doubt else "")


def in_similar(html, asked):
    lists = "".join(re.findall(r'(?s)aria-label="Similar claims">.*?</ul>', html))
    found = re.search(rf'(?s)href="[^"]*{asked.id}".*?</li>', lists)
    return found and state_among(found[0])


def in_heading(html):
    main = html.partition("<main")[2]
    notice = re.search(r'class="notice[^"]*">(?:UNCONFIRMED|RECHECK):? ([^<]*)', main)
    return Told(badge(main), unescape(notice[1]).strip() if notice else "")


def badge(html):
    return re.search(r'class="badge [^"]*">(active|UNCONFIRMED|RECHECK|superseded|archived)<', html)[1]


# Each way of reading: the claims that it shows, and what it tells of one.
READERS = {
    "search": (CURRENT, lambda s, c: in_columns(s.out("search", c.text), c)),
    "search --json": (CURRENT, lambda s, c: in_json(s.json("search", c.text), c)),
    "search --all": (ALL, lambda s, c: in_columns(s.out("search", "--all", c.text), c)),
    "list": (CURRENT, lambda s, c: in_columns(s.out("list"), c)),
    "list --json": (CURRENT, lambda s, c: in_json(s.json("list"), c)),
    "list --all": (ALL, lambda s, c: in_columns(s.out("list", "--all"), c)),
    "show": (ALL, lambda s, c: in_fields(s.out("show", c.id))),
    "show --json": (ALL, lambda s, c: in_json([s.json("show", c.id)], c)),
    "review topic": (OWN, lambda s, c: in_columns(s.review, c)),
    "review --json topic": (OWN, lambda s, c: in_topics(s.review_json, c)),
    "review related": (OWN, lambda s, c: in_related_lines(s.review, c)),
    "review --json related": (OWN, lambda s, c: in_related(s.review_json, c)),
    "mcp search": (CURRENT, lambda s, c: in_json(s.submitter.call("search", query=c.text)["claims"], c)),
    "mcp list": (CURRENT, lambda s, c: in_json(s.submitter.call("list")["claims"], c)),
    "mcp show": (ALL, lambda s, c: in_json([s.submitter.call("show", id=c.id)], c)),
    "mcp review topic": (OWN, lambda s, c: in_topics(s.review_mcp, c)),
    "mcp review related": (OWN, lambda s, c: in_related(s.review_mcp["unreviewed"], c)),
    "page list": (CURRENT, lambda s, c: in_rows(s.page("memory"), c)),
    "page search": (CURRENT, lambda s, c: in_rows(s.page("memory", q=c.text), c)),
    "page filtered search": (ALL, lambda s, c: in_rows(s.page("memory", q=c.text, state="all"), c)),
    "page claim": (ALL, lambda s, c: in_heading(s.page(f"claims/{c.id}"))),
    "page review topic": (OWN, lambda s, c: in_rows(s.review_pane, c)),
    "page review related": (OWN, lambda s, c: in_similar(s.review_pane, c)),
    "session start": (HERE, lambda s, c: in_sentences(s.briefing, c)),
    "prompt": (HERE, lambda s, c: in_sentences(s.hook("UserPromptSubmit", "codex", prompt=c.text), c)),
    "export json": (CURRENT, lambda s, c: in_json(json.loads(s.out("export"))["claims"], c)),
    "export markdown": (CURRENT, lambda s, c: in_sentences(s.out("export", "--format", "markdown"), c)),
    "export codex": (CURRENT, lambda s, c: in_sentences(s.codex_export, c)),
    "block": ({"team", "team broken"}, lambda s, c: in_sentences(s.block, c)),
}

# All that a submitter is told when it looks for the pending text.
FOR_A_SUBMITTER = {
    "search": lambda s: s.out("search", "--all", PENDING),
    "list": lambda s: s.out("list", "--all"),
    "mcp search": lambda s: s.submitter.call("search", query=PENDING, all=True),
    "mcp list": lambda s: s.submitter.call("list"),
    "mcp show": lambda s: s.submitter.call("show", id=s.pending),
    "mcp status": lambda s: s.submitter.call("status"),
    "session start": lambda s: s.briefing,
    "prompt": lambda s: s.hook("UserPromptSubmit", "claude", prompt=PENDING),
    "export json": lambda s: s.out("export", "--all"),
    "export markdown": lambda s: s.out("export", "--all", "--format", "markdown"),
    "export codex": lambda s: s.codex_export,
    "block": lambda s: s.block,
}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agreement").resolve()
    with scratch_home(folder), contextlib.ExitStack() as stack:
        yield Scene(folder, stack)


@pytest.fixture(scope="module")
def reasons(scene):
    return {claim["id"]: claim["doubt"] or claim["reason"] for claim in scene.json("list", "--all")}


@pytest.mark.parametrize("name", CLAIMS)
@pytest.mark.parametrize("reader", READERS)
def test_every_reader_gives_a_claim_the_same_state_and_reason(scene, reasons, reader, name):
    (shows, read), expected = READERS[reader], CLAIMS[name]
    told = read(scene, Asked(scene.ids[name], expected.text))
    assert (told and told.state) == (expected.state if name in shows else None)
    if told and told.state in (UNCONFIRMED, RECHECK) and told.reason is not None:
        assert expected.reason in told.reason
        assert told.reason.rstrip(".") == reasons[scene.ids[name]].rstrip(".")


@pytest.mark.parametrize("name", ["broken", "expired"])
def test_no_record_tells_of_the_doubt_so_each_reader_must_find_it(scene, name):
    recorded = {claim["id"]: claim for claim in scene.json("list", "--as-of", scene.machine.head())}
    assert recorded[scene.ids[name]]["state"] == "active"


@pytest.mark.parametrize("reader", FOR_A_SUBMITTER)
def test_pending_text_never_reaches_a_submitter(scene, reader):
    assert "zeppelin" not in str(FOR_A_SUBMITTER[reader](scene))


BY_ANOTHER_PERSON = {
    "search": lambda s: s.out("search", "--all", OTHERS),
    "list": lambda s: s.out("list"),
    "log": lambda s: s.out("log", "--json"),
    "mcp search": lambda s: s.submitter.call("search", query=OTHERS, all=True),
    "mcp list": lambda s: s.submitter.call("list"),
    "mcp show": lambda s: s.submitter.call("show", id=s.others, fails=True),
    "mcp show record": lambda s: s.submitter.call("show", id=s.json("log", s.others)[0]["id"]),
    "page list": lambda s: s.page("memory", state="all"),
    "prompt": lambda s: s.hook("UserPromptSubmit", "claude", prompt=OTHERS),
    **{name: FOR_A_SUBMITTER[name] for name in ("session start", "export json", "export codex", "block")},
}


@pytest.mark.parametrize("reader", BY_ANOTHER_PERSON)
def test_another_persons_claim_reaches_no_reader(scene, reader):
    assert "quokka" not in str(BY_ANOTHER_PERSON[reader](scene))


def test_a_curator_gets_pending_text_only_as_unreviewed(scene):
    told = scene.curator.call("show", id=scene.pending)
    assert PENDING in str(told.pop("unreviewed"))
    assert "zeppelin" not in str(told)
