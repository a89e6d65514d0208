import pytest

from curator.language.terms import Terms, stem


@pytest.mark.parametrize(
    "forms",
    [
        "cache caches cached caching",
        "migrate migration migrations migrating",
        "deploy deploys deployed deployment",
        "retry retries retried",
        "commit commits committed",
        "normalise normalize normalization",
        "configure configuration configured",
        "api apis",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1


@pytest.mark.parametrize(
    "words", ["redis red", "string str", "status state", "locale local", "production product"]
)
def test_different_words_stay_apart(words):
    assert len({stem(word) for word in words.split()}) == 2


@pytest.mark.parametrize(
    ("identifier", "words"),
    [
        ("parseHTTPHeader2", "parse http header"),
        ("max_retry_count", "max retry count"),
        ("src/billing/tax-rates.py", "src billing tax rates py"),
        ("oauth2", "oauth"),
    ],
)
def test_identifiers_are_split(identifier, words):
    terms = Terms(identifier)
    assert set(Terms(words).main) <= {*terms.main, *terms.parts}
