"""Makes the tables in curator/language/tables again.

    python -m lexicon.build

Run it after changing a word list, the stemmer, a weight of the ranking or the development cases.
A change to the stemmer also calls for a new CACHE_FILE.
"""

from lexicon.tables import path_of, words_table


def main() -> None:
    path_of("words.tsv").write_text(words_table(), encoding="utf-8")
    # Only now, since ranking reads that table when it is loaded.
    from benchmarks.recall_quality import DEVELOPMENT
    from lexicon.fitting import intent_table

    path_of("intent.tsv").write_text(intent_table(DEVELOPMENT), encoding="utf-8")


if __name__ == "__main__":
    main()
