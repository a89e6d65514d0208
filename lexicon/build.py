"""Makes the tables in curator/language/tables again.

    python -m lexicon.build

Run it after changing a word list, the stemmer, a weight of the ranking or the development cases.
A change to the stemmer also calls for a new CACHE_FILE.
"""

from collections import defaultdict
from pathlib import Path

from curator.language.meaning import FOLDER, LONGEST_LINE
from curator.language.terms import stem


def as_table(rows: dict[str, list[str]]) -> str:
    """The rows in the form that `curator.language.meaning.Table` reads."""
    lines = sorted("\t".join([key, *fields]) + "\n" for key, fields in rows.items())
    if too_long := [line for line in lines if len(line.encode()) >= LONGEST_LINE]:
        raise ValueError(f"A line is too long for the table: {too_long[0]}")
    return "\n" + "".join(lines)


def path_of(name: str) -> Path:
    return Path(FOLDER, name)


def word_list(name: str) -> list[list[str]]:
    """The terms of each line."""
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [[stem(word) for word in line.split()] for line in lines if not line.startswith("#")]


def words_table() -> str:
    """For each term: how frequent it is, its synonyms, its subjects, and the terms that it hints at."""
    frequency = {term: name for name in ("common", "everyday") for line in word_list(name) for term in line}
    synonyms, subjects, hints = defaultdict(set), defaultdict(set), defaultdict(set)
    for line in word_list("synonyms"):
        for term in line:
            synonyms[term] |= set(line) - {term}
    for line in word_list("subjects"):
        for term in line:
            subjects[term].add(line[0])
    for hinted, *terms in word_list("hints"):
        for term in terms:
            hints[term].add(hinted)
    for english, *names in word_list("translations"):
        for term in (english, *names):
            synonyms[term] |= {english, *names} - {term}
        for name in names:
            synonyms[name] |= {each for each in synonyms[english] if each.isascii()}
            subjects[name] |= subjects[english]
    rows = {}
    for term in {*frequency, *synonyms, *subjects, *hints}:
        related = (synonyms[term], subjects[term], hints[term] - synonyms[term] - subjects[term])
        rows[term] = [frequency.get(term, "rare"), *(" ".join(sorted(terms)) for terms in related)]
    return as_table(rows)


def main() -> None:
    path_of("words.tsv").write_text(words_table(), encoding="utf-8")
    # Only now, since ranking reads that table when it is loaded.
    from benchmarks.recall_quality import DEVELOPMENT
    from lexicon.fitting import intent_weights

    rows = {cue: [f"{weight:.1f}"] for cue, weight in intent_weights(DEVELOPMENT).items()}
    path_of("intent.tsv").write_text(as_table(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
