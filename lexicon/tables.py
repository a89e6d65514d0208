"""Writes the tables that `curator.recall.table` reads."""

from collections import defaultdict
from pathlib import Path

from curator.recall.table import FOLDER
from curator.recall.words import stem


def as_table(rows: dict[str, list[str]]) -> str:
    return "\n" + "".join(sorted("\t".join([key, *fields]) + "\n" for key, fields in rows.items()))


def path_of(name: str) -> Path:
    return Path(FOLDER, name)


def word_list(name: str) -> list[list[str]]:
    """The terms of each line."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [[stem(word) for word in line.split()] for line in lines if not line.startswith("#")]


def words_table() -> str:
    """For each term: how frequent it is, its synonyms and its subjects."""
    frequency = {term: name for name in ("common", "everyday") for line in word_list(name) for term in line}
    synonyms, subjects = defaultdict(set), defaultdict(set)
    for line in word_list("synonyms"):
        for term in line:
            synonyms[term] |= set(line) - {term}
    for line in word_list("subjects"):
        for term in line:
            subjects[term].add(line[0])
    for english, *names in word_list("translations"):
        for term in (english, *names):
            synonyms[term] |= {english, *names} - {term}
        for name in names:
            synonyms[name] |= {each for each in synonyms[english] if each.isascii()}
            subjects[name] |= subjects[english]
    return as_table(
        {
            term: [
                frequency.get(term, "rare"),
                *(" ".join(sorted(each[term])) for each in (synonyms, subjects)),
            ]
            for term in {*frequency, *synonyms, *subjects}
        }
    )
