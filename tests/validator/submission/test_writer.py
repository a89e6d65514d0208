from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tests.support import submission_text
from validator import compose, frontmatter, parse, stamp, validate
from validator.problems import Invalid
from validator.submission.schema import ProposedClaim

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
