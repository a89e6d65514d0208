import pytest

from tests.support import submission_text
from validator import parse, validate


def claims_in(body, **frontmatter):
    return parse(submission_text(body=body, **frontmatter).encode()).proposed_claims()


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ("# The title #\n", ["The title"]),
        ("The title\n===\n", ["The title"]),
        ("# Use C#\n", ["Use C#"]),
        ("One sentence: *as typed*.", ["One sentence: *as typed*."]),
        ("# Title\n\nFirst\nparagraph.\n\nSecond.\n", ["First paragraph."]),
        ("# Title\n\n## Sources\n\nThe code.\n", ["Title"]),
        ("# T\n\nIntro.\n\n## Conclusions\n\n- a\n  b\n* c\n\n## Sources\n\n- x\n", ["a b", "c"]),
        ("## 2. Key findings:\n1. a\n2) b\n### More\n- [x] c\n### Unknowns\n- x\n", ["a", "b", "c"]),
        ("# T\n\nIntro.\n\n## Conclusion\n\nIt works.\n\nMore.\n", ["It works."]),
        ("**Findings**\n- a\n\n**Tried**\n- x\n", ["a"]),
        ("Claims:\n- a\n\nEvidence:\n- x\n", ["a"]),
        ("# Findings on the cache\n\n## Tried\n- x\n\n## Conclusions\n- a\n", ["a"]),
        ("## Findings\n```\n- x\n```\n<!-- note -->\n\n- a\n\n> - x\n", ["a"]),
        ("```\n## Findings\n- x\n```\n\nReal.\n", ["Real."]),
        ("## 结论\n- 部署要用\n  新的脚本\n", ["部署要用新的脚本"]),
        ("# Title\n\n- a\n- b\n", ["Title"]),
        ("- a\n- b\n", ["a", "b"]),
        ("##\xa0Findings\n-\xa0a\xa0b\n\x1b[32m- c\x1b[0m\n• d\n", ["a b", "c", "d"]),
    ],
)
def test_the_claims_of_prose(body, texts):
    assert [claim.text for claim in claims_in(body)] == texts


def test_a_title_in_the_frontmatter_is_enough():
    assert [claim.text for claim in claims_in("", title="The title")] == ["The title"]


def test_what_is_nested_in_a_bullet_is_its_detail():
    [claim] = claims_in("## Findings\n- a\n  - b\n    - c\n- a\n  - d\n")
    assert claim.text == "a"
    assert claim.detail == "- b\n  - c\n\n- d"


@pytest.mark.parametrize("words", ["It is so. " * 80 + "End.", "word " * 200 + "end", "长" * 900])
def test_a_long_bullet_keeps_its_whole_text(words):
    [claim] = claims_in(f"## Findings\n- {words}\n")
    assert claim.detail == words
    assert len(claim.text) <= 500
    assert words.startswith(claim.text.removesuffix(" ..."))


@pytest.mark.parametrize(
    ("body", "kind", "line"),
    [
        ("## Findings\n" + "".join(f"- Claim {number}\n" for number in range(101)), "limit", 111),
        ("line\n" * 10_001, "limit", 10_010),
        ("word " * 21_000, "limit", 10),
        ("```\ncode\n```\n", "schema", 10),
    ],
    ids=["bullets", "lines", "length", "nothing"],
)
def test_prose_that_gives_no_usable_claims_is_refused(body, kind, line):
    [problem] = validate(submission_text(body=body).encode()).problems
    assert problem.kind == kind
    assert problem.line == line
