import codecs
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support import submission_text
from validator import compose, frontmatter, parse, read_file, stamp, validate
from validator.problems import Invalid
from validator.submission.input_text import MAX_BYTES, decode, normalise
from validator.submission.schema import ProposedClaim

HEAD = submission_text(body="").removesuffix("---\n\n")  # Seven lines.
CLEAN = f"""{HEAD}claims:
  - text: 部署用 pnpm → never npm.
    detail: |
      First line.
      Second line.
---

# Title

Body.
"""
RESAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "blank lines at the ends": lambda text: f"\n \n{text}\n\n",
    "no final line end": str.rstrip,
}


def faults(data):
    with pytest.raises(Invalid) as raised:
        parse(data if isinstance(data, bytes) else data.encode())
    return raised.value.problems


@pytest.mark.parametrize("resave", RESAVED.values(), ids=RESAVED)
def test_a_file_reads_alike_however_it_was_saved(resave):
    data = resave(CLEAN).encode()
    assert parse(data) == parse(CLEAN.encode())
    assert normalise(decode(data)) == CLEAN


def test_lines_are_counted_in_the_file_as_it_was_written():
    text = "\n\n" + CLEAN.replace("pnpm → never npm.", '"a\u2028b"').replace("    detail", "    detial")
    text = text.replace("text: 部署用 ", "when: ").replace("\n", "\r\n")
    assert [problem.line for problem in faults(codecs.BOM_UTF8 + text.encode())] == [11, 12]


@pytest.mark.parametrize("text", ["no", "1.10", "0123456", "2026-05-26", "null", "~", "1e3", "12:30", "="])
def test_scalars_stay_text(text):
    assert parse(f"{HEAD}claims:\n  - text: {text}\n---\n".encode()).claims[0].text == text


@pytest.mark.parametrize(
    ("yaml", "kind", "line", "words"),
    [
        ("a: &x [1]\nb: *x", "yaml", 8, "aliases"),
        ("a: !!python/object:os.system x", "yaml", 8, "tags"),
        ("cwd: /other", "yaml", 8, "duplicate of the one on line 5"),
        ("claims:\n  - text: a\n    text: b", "yaml", 10, "duplicate"),
        ("claims:\n  - text: A: B", "yaml", 9, "put the value in quotes"),
        ("claims:\n\t- text: a", "yaml", 9, "not tabs"),
        ('a: "open\nb: 1\nc: 2', "yaml", 8, "close the quote"),
        ('a: 1\nb: "C:\\data"', "yaml", 9, "single quotes"),
        ("a:\xa0b\nc: d", "yaml", 8, "no-break spaces"),
        ("a: {{ name }}", "yaml", 8, "a key must be text"),
        ("a: 1\nb: \x1b[0m", "yaml", 9, "control character"),
        ("a: " + "[" * 30 + "]" * 30, "limit", 8, "nested"),
        ("a: " + "[" * 100_000, "limit", 8, "nested"),
        ("a: [" + "1," * 60_000 + "]", "limit", 8, "50,000"),
        ("claims: [" + "a," * 101 + "]", "limit", 8, "101 items"),
    ],
    ids=range(15),
)
def test_bad_yaml_is_named_with_its_line(yaml, kind, line, words):
    [problem] = faults(f"{HEAD}{yaml}\n---\n# Title\n")
    assert problem.kind == kind
    assert problem.line == line
    assert words in problem.message


@pytest.mark.parametrize(
    ("data", "kind", "line", "words"),
    [
        (b"", "schema", 1, "is empty"),
        (b"# Only a title\n", "schema", 1, "no frontmatter"),
        (HEAD.encode() + b"# Title\n", "yaml", 1, "never ends"),
        (HEAD.encode() + b"---\n", "schema", 8, "no claims, title or text"),
        (b"---\n- a\n---\n", "yaml", 2, "key: value"),
        (CLEAN.encode("utf-16"), "encoding", 1, "UTF-16"),
        (HEAD.encode("utf-16-le"), "encoding", 1, "UTF-16"),
        ((HEAD + "---\ncafé au lait").encode("cp1252"), "encoding", 9, "code page"),
        (b"a" * (MAX_BYTES + 1), "limit", 1, "1 MiB"),
    ],
    ids=range(9),
)
def test_a_file_that_is_no_submission_gets_one_clear_problem(data, kind, line, words):
    [problem] = faults(data)
    assert problem.kind == kind
    assert problem.line == line
    assert words in problem.message
    assert validate(data).problems == [problem]


@pytest.mark.parametrize(
    "spelling",
    [
        *("2026-07-26T14:30:00Z", "2026-07-26t14:30z", "2026-07-26 14:30", "2026-07-26 14:30:00 UTC"),
        *("2026-07-26T16:30:00+02:00", "2026-07-26 09:30:00 -0500", "2026-07-26T20:00+05:30"),
        *("2026-07-26T09:30-05", "2026-07-26T09:30-0500", "2026-07-26 22:30 UTC+8", "20260726T143000Z"),
        *("2026-07-26T14:30:00.000000000Z", "2026/7/26 2:30 PM", "2026-07-26T14-30-00Z", "1785076200"),
        *("Sun, 26 Jul 2026 14:30:00 GMT", "Sun Jul 26 14:30:00 UTC 2026", "Sun Jul 26 16:30:00 2026 +0200"),
        *("July 26th, 2026 at 2:30pm", "26.07.2026 14:30", "7/26/2026 14:30", "2026年7月26日 14:30"),
        *("2026-07-26 16:30:00 +0200 CEST", "1785076200000", "Sun Jul 26 02:30:00 PM UTC 2026"),
    ],
)
def test_ordinary_spellings_of_a_time_agree(spelling):
    submitted = parse(submission_text(submitted_at=spelling).encode()).submitted_at
    assert submitted == datetime(2026, 7, 26, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("spelling", "words"),
    [
        ("01/02/2026", "day or the month first"),
        ("2026-02-30", "does not exist"),
        ("2026-07-26T10:00+99:00", "does not exist"),
        ("2026-07-26 14:30 CST", "zone"),
        ("0001-01-01T00:00+05:00", "1970"),
        ("yesterday", "not a date"),
    ],
)
def test_a_time_is_never_guessed(spelling, words):
    [problem] = faults(submission_text(submitted_at=spelling))
    assert problem.line == 4
    assert words in problem.message


def test_a_body_may_start_with_a_rule():
    assert parse(submission_text(body="---\n\nText.\n").encode()).body == "---\n\nText.\n"


def test_frontmatter_gives_the_keys_as_written():
    assert frontmatter(b"---\na: 1.10\nb:\nc: [no]\n---\n") == {"a": "1.10", "b": None, "c": ["no"]}
    assert frontmatter(b"# Title\n") == frontmatter(b"---\n---\n") == {}
    with pytest.raises(Invalid):
        frontmatter(b"---\na: 1\na: 2\n---\n")


def test_only_a_regular_file_of_a_sane_size_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(2**33)
    (tmp_path / "loop").symlink_to("loop")
    causes = {
        "pipe": "pipe",
        "huge": "1 MiB",
        ".": "folder",
        "gone": "no such file",
        "loop": "cannot be read",
    }
    for name, cause in causes.items():
        with pytest.raises(Invalid, match=cause):
            read_file(tmp_path / name)


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
AWKWARD = [
    *"\n\r\t :#-'\"\\|>[]{}&*!%@`,?~\x85\xa0\u2028\ufeff\x1b\0aİẞ中😀\u0301",
    "---",
    "...",
    "null",
    "\n\n",
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join)
values = st.recursive(
    texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3), max_leaves=6
)
mappings = st.dictionaries(st.sampled_from("abc") | texts, values, max_size=4)


@seeded
@given(mappings)
def test_what_is_composed_reads_back(fields):
    assert frontmatter(compose(fields, "Body.")) == fields


@seeded
@given(mappings, mappings)
def test_stamping_sets_its_keys_and_no_others(written, fields):
    stamped = stamp(compose(written, "Body."), fields)
    assert frontmatter(stamped) == written | fields
    assert stamp(stamped, fields) == stamped
    assert stamped.endswith(b"---\n\nBody.\n")


@seeded
@given(texts, texts, texts)
def test_a_claim_survives_its_record(name, words, exact):
    evidence = [{"file": "a", "field": "b", "equals": exact}, {"command": ["a", exact]}]
    claim = ProposedClaim(text="a", topic=name, key=name, detail=words, evidence=evidence)
    assert ProposedClaim.model_validate_json(claim.model_dump_json(exclude_defaults=True)) == claim


@seeded
@given(st.lists(st.tuples(st.integers(0, 400), texts), max_size=3), texts)
def test_a_damaged_file_gets_problems_and_never_an_exception(insertions, body):
    text = compose(
        frontmatter(submission_text({"text": "a", "rule": {"forbidden": "b"}}).encode()), ""
    ).decode()
    for text in (text + body, submission_text(body=body)):  # noqa: B020
        for position, insertion in insertions:
            text = text[:position] + insertion + text[position:]
        report = validate(text.encode())
        assert all(1 <= problem.line <= len(text.encode().splitlines()) + 1 for problem in report.problems)
        if report.ok:
            assert parse(text.encode()).proposed_claims()
            assert validate(stamp(text.encode(), {"project": "shop"})).ok


def test_stamping_keeps_comments_and_layout():
    written = (
        "\ufeff\r\n---\r\n# Mine\r\ncwd:   # where\r\nnote: |\r\n  old\r\nlist:\r\n- a\r\n# Kept\r\n"
        "same:  'x'\r\nproject: old  # why\r\n---\r\n\r\nBody.\r\n"
    )
    fields = {"cwd": "/shop", "note": "new", "list": "b", "same": "x", "project": "new", "schema_version": 1}
    assert stamp(written.encode(), fields).decode() == (
        "---\n# Mine\ncwd: /shop   # where\nnote: new\nlist: b\n# Kept\n"
        "same:  'x'\nproject: new  # why\nschema_version: 1\n---\n\nBody.\n"
    )


def test_stamping_adds_frontmatter():
    stamped = stamp(b"# Title", {"submitted_at": datetime(2026, 7, 26, tzinfo=UTC)})
    assert stamped == b"---\nsubmitted_at: 2026-07-26T00:00:00Z\n---\n\n# Title\n"


@pytest.mark.parametrize("head", ['{"a": "1", "b": "2"}', "  a: 1\n  b: 2", "a: 1\nb: >\n  two"])
def test_stamping_takes_any_layout(head):
    stamped = stamp(f"---\n{head}\n---\n".encode(), {"b": "3", "c": "4"})
    assert frontmatter(stamped) == {"a": "1", "b": "3", "c": "4"}


def test_bytes_that_were_never_text_are_refused():
    with pytest.raises(Invalid, match="not UTF-8"):
        frontmatter(compose({}, "caf\udce9"))
    with pytest.raises(ValidationError, match="not valid Unicode"):
        ProposedClaim(text="caf\udce9")
