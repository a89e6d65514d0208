import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curator.evidence.anchor import judge_quote
from curator.evidence.kinds import HOLDS, Citation
from curator.evidence.quote import Text
from tests.evidence.support import fact


def holds(quote, text, name="notes"):
    citation, file = Citation(fact(), {"file": name, "quote": quote}), Text(text.encode())
    return bool(file.find(quote)) and judge_quote(citation, {}, file, name, iter([])).result == HOLDS


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("port = 80", "# moved\n\n\nport = 80\n"),
        ("if a:\n  b()", "class C:\n\tif a:\r\n\t\tb()\r\n"),
        ("port = 80", "\ufeffport=80"),
        ("call(one, two)", "call(\n    one,\n    two,\n)"),
        ("call(\n    one,\n    two,\n)", "call(one, two)"),
        ('"two",', '["one", "two"]'),
        ("make all install", "make all \\\n    install"),
        ("make all \\", "make all \\\n    install"),
        ("retries are capped at five", "# All retries are\n# capped at five.\n"),
        ("# are capped\n# at five", "    # Retries are\n    # capped at five.\n"),
        ("retries are capped", "/*\n * retries\n * are capped\n */"),
        ("retries are capped", "> retries are\n> capped"),
        ("验证用户身份", "我们先验证用\n户身份再继续"),
        ("itgc", "重跑gen-itgc后"),
        ("port = 80", "port = 8080\nport = 80"),
        ("port = 80", "port = 8080\nport  =  80"),
        ("Python 3", "It needs Python 3. Really."),
        ("a b", "a\xa0b"),
        ("port = 80", "# port = 80 is the default\nport=80"),
        ("# port = 80", "# port = 80"),
        ("TODO: drop this", "# TODO: drop this"),
    ],
)
def test_a_quote_survives_layout(quote, text):
    assert holds(quote, text)


@pytest.mark.parametrize(
    ("quote", "text"),
    [
        ("port = 80", "port = 8080"),
        ("port = 80", "port=8080"),
        ("port = 80", "report = 80"),
        ("retries = 3", "max_retries = 3"),
        ("version = 1.2", "version = 1.2.3"),
        ("5 seconds", "0.5 seconds"),
        ("debug = True", "debug = true"),
        ("x = 1", "x = -1"),
        ("x = 1,", "f(x = 1 + 2)"),
        ("is not able", "is notable"),
        ("a >= b", "a = b"),
        ("a = 1\nb = 2", "a = 1\n# b = 2"),
        ("a = 1\nb = 2", "# a = 1\nb = 2"),
        ("port = 80", "  # port = 80\nport = 81"),
        ("replicas: 3", "#replicas: 3"),
        ("app.use(cors())", "// app.use(cors());"),
        ('"pydantic>=2"', '[\n  # "pydantic>=2",\n]'),
        ("one three", "# one\ntwo\n# three"),
        ("验证用户身份", "验证设备身份"),
        ("> venv/activate", "> .venv/activate"),
        (" \n", "anything"),
        ("#", "no comment"),
    ],
)
def test_a_quote_breaks_when_its_words_change(quote, text):
    assert not holds(quote, text)


def test_bytes_that_are_not_utf8_hide_no_other_line():
    assert Text(b"caf\xe9\nport = 80\n").find("port = 80")


@settings(derandomize=True, max_examples=60, database=None)
@given(
    st.lists(st.text("abc019_=().é", min_size=1, max_size=8), min_size=1, max_size=20),
    st.integers(10, 60),
    st.sampled_from(["", "\t", "  # ", "// "]),
)
def test_any_wrapping_keeps_a_quote_and_a_new_word_breaks_it(words, width, margin):
    def wrapped(words):
        lines = textwrap.wrap(" ".join(words), width, break_long_words=False)
        return Text("\n".join(margin + line for line in lines).encode())

    assert wrapped(["before", *words, "after"]).find(" ".join(words))
    assert not wrapped([*words[:-1], "other"]).find(" ".join([*words, "other"]))
