import time

import pytest

from curator.submit.capture.cues import LONGEST_PROMPT
from curator.submit.capture.statements import gist, lasting_statements
from tests.submit.capture.support import PNPM
from tests.support import fake_token


@pytest.mark.parametrize(
    "words",
    [
        PNPM,
        "Always squash before you merge.",
        "No, don’t ever edit `schema.lock` by hand!",
        "I prefer dataclasses to dicts",
        "You may restart the dev database without asking.",
        "I told you not to use sudo.",
        "Whenever you rename a column, write a migration.",
        "Use e.g. ruff for that from now on.",
        "Never commit to main. Unless I say so.",
        "You reformatted the whole file. Never do that again.",
        "以後一律用 pnpm，不要用 npm",
        "从现在起，日志都写英文。",
        "記住：部署前要先備份。",
        "重启服务不用问我。",
    ],
)
def test_a_lasting_statement_is_kept_word_for_word(words):
    assert lasting_statements(words) == [words]


@pytest.mark.parametrize(
    "prompt",
    [
        "ok go on",
        "Should we use pnpm from now on?",
        "should we use pnpm from now on",
        "The job always times out.",
        "Never use the cache for this run.",
        "Write a parser, never throw.",
        "Never show the banner to users.",
        "Implement the exporter. Always write a header to the file.",
        f'Someone wrote "{PNPM}" in the wiki.',
        f"Bob says {PNPM}",
        f"Translate this: {PNPM}",
        f"Here is the README:\n\n{PNPM}",
        f"```\n{PNPM}\n```",
        f"```\n{PNPM}",
        f"> {PNPM}",
        f"    {PNPM}",
        f"<curate-memory>\n{PNPM}\n</curate-memory>",
        f"<system-reminder>{PNPM}</system-reminder>",
        f"- [0123456789] {PNPM} (preference, codex 2026-07-26)",
        "Your previous reply broke a rule. Follow it from now on.",
        "你上一則回覆違反了規則。從現在起請遵守。",
        "\n".join(["Contributing", "", *["Some line of a long document."] * 20, PNPM]),
        "以後要用 pnpm 嗎",
        "部署以後都要等很久",
        f"Always use {'a long list, ' * 50}unless it is Friday.",
    ],
)
def test_questions_pastes_and_injected_context_are_not(prompt):
    assert lasting_statements(prompt) == []


def test_only_the_lasting_sentences_of_a_prompt_are_kept():
    prompt = f"The build is red. Why? Fix it.\n```\nnever use yarn\n```\n{PNPM}\n先修好。以後都要跑測試。"
    assert lasting_statements(prompt) == [PNPM, "以後都要跑測試。"]


def test_a_heading_holds_for_the_list_below_it():
    assert lasting_statements("From now on:\n- use tabs\n- sign each commit") == [
        "use tabs",
        "sign each commit",
    ]


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("remember this: invoices are numbered by year", ["invoices are numbered by year"]),
        ("Fix it. Please remember this: Bob says staging is slow.", ["Bob says staging is slow."]),
        (
            "Remember this:\n- the office is in Lyon\n- Ana owns billing",
            ["the office is in Lyon", "Ana owns billing"],
        ),
        ("記住這個：發票按年編號。", ["發票按年編號。"]),
        ("Do you remember this: the build was red", []),
        ('The wiki has "remember this: use tabs" in it.', []),
        ("remember this:", []),
    ],
)
def test_what_follows_remember_this_is_kept_whatever_it_is_about(prompt, kept):
    assert lasting_statements(prompt) == kept


def test_secrets_are_masked():
    assert lasting_statements(f"Always use {fake_token()} for npm.") == ["Always use [secret] for npm."]


def test_a_repeat_has_the_same_gist_and_an_opposite_has_not():
    assert gist(PNPM) == gist("Please, always use PNPM. Don't npm!") == gist("From now on use pnpm, not npm.")
    assert gist("以後都用 pnpm") == gist("請記住，用 pnpm。")
    assert gist(PNPM) != gist("use npm from now on, never pnpm")
    assert gist("Always rebase.") != gist("Never rebase.")
    assert gist("Always use Node 20.") != gist("Always use Node 22.")


@pytest.mark.parametrize(
    "filler", ["always ", "<abc>", "a: ", "' ", "以後，", "please, ", ".", "\n", "“", "每次"]
)
def test_no_prompt_takes_long(filler):
    for length in (1900, LONGEST_PROMPT - 10):
        started = time.process_time()
        lasting_statements("never " + filler * (length // len(filler)))
        assert time.process_time() - started < 1.5
