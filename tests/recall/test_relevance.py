from collections import Counter

import pytest

from benchmarks import recall_quality
from tests.recall.support import cache_of, claim, relevant

PYDANTIC = "The API pins pydantic to 2.x."


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "ok go on",
        "好的，繼續",
        "please change the file",
        "fix the error in this function and make it work",
    ],
)
def test_small_talk_and_generic_words_draw_nothing(prompt):
    cache = cache_of("Go is ok for tools.", "Change the lock file by hand.", "Each function logs its error.")
    assert relevant(cache, prompt) == []


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("can we upgrade pydantic?", PYDANTIC),
        ("which port does the db use", "The database listens on port 5433."),
        ("為什麼測試資料不見了", "測試資料每天凌晨會重設。"),
        ("what is Zorblax?", "Zorblax is the billing daemon."),
    ],
)
def test_a_prompt_draws_the_claim_on_its_subject(prompt, text):
    assert relevant(cache_of(text), prompt) == [text]


def test_one_shared_name_is_enough_but_one_plain_word_is_not():
    texts = ["Mapbox is billed by the tile.", "Cards are charged at midnight."]
    cache = cache_of(*texts, *(f"Rule {number}." for number in range(100)))
    assert relevant(cache, "update mapbox") == texts[:1]
    assert relevant(cache, "more room between the cards") == []


def test_an_alias_of_everyday_words_counts():
    wanted = claim("Run make reset.", aliases=["start fresh"])
    assert relevant(cache_of(wanted), "I want to start fresh") == [wanted.text]


def test_a_prompt_on_two_subjects_draws_a_claim_on_each():
    texts = ["Stripe webhook signatures cover the raw body.", "Kafka partitions are fixed."]
    prompt = "verify the stripe webhook signature, then add kafka partitions"
    assert relevant(cache_of(*texts), prompt) == texts


def test_at_most_five_of_many_relevant_claims():
    cache = cache_of(*(f"Kafka consumer {name} commits offsets by hand." for name in "abcdefghij"))
    assert len(relevant(cache, "how does the kafka consumer commit offsets")) == 5


def test_a_request_is_seen_after_a_long_paste():
    paste = "and then it went on like this\n" * 5000
    assert relevant(cache_of(PYDANTIC), f"{paste}Why does the API pin pydantic?") == [PYDANTIC]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"scope": "global", "project": "other"}, True),
        ({"scope": "user", "project": "other"}, True),
        ({"scope": "host", "host": "laptop"}, True),
        ({"state": "UNCONFIRMED"}, True),
        ({"scope": "host", "host": "desktop"}, False),
        ({"project": "other"}, False),
        ({"tier": 3}, False),
        ({"state": "superseded"}, False),
        ({"state": "archived"}, False),
    ],
)
def test_only_current_claims_for_this_reader(fields, shown):
    assert relevant(cache_of(claim(PYDANTIC, **fields)), "upgrade pydantic in the API") == [PYDANTIC] * shown


def test_quality_on_the_development_cases_does_not_slip():
    total = Counter()
    for path in recall_quality.DEVELOPMENT:
        total += recall_quality.measure(*recall_quality.read_cases(path))
    assert total["right"] / total["wanted"] > 0.66
    assert total["disturbed"] / total["idle"] < 0.06
    assert total["right"] / total["shown"] > 0.6
    assert total["found"] / total["wanted"] > 0.87
