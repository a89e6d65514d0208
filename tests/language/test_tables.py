import json
from importlib.util import find_spec

from curator.language.meaning import Meaning, Table
from curator.language.terms import stem
from lexicon.build import path_of, words_table
from tests.support import require


def test_the_table_of_words_follows_the_word_lists():
    assert path_of("words.tsv").read_text() == words_table(), "Run `python -m lexicon.build`."


def test_every_key_is_found_and_nothing_else():
    for name in ("words.tsv", "intent.tsv"):
        table = Table(name)
        rows = {
            key: fields
            for key, *fields in (each.split("\t") for each in path_of(name).read_text().split("\n")[1:-1])
        }
        for key in rows:
            for probe in (key, key[:-1], key + "q"):
                assert table.fields(probe) == rows.get(probe), probe
        assert [table.fields(each) for each in ("", "\n", "~", "斑马", "\ud800", "x" * 5000)] == [None] * 6


def test_a_word_is_known_by_its_stem():
    assert Meaning("chang").is_everyday
    assert Meaning("window").weight < Meaning("pars").weight < Meaning("zorblax").weight
    assert {"psql", "databas"} <= Meaning(stem("postgres")).terms.keys()


def test_fitting_learns_wording_but_not_what_one_project_alone_says(tmp_path):
    require(find_spec("numpy"), "numpy: pip install '.[semantic]'")
    from lexicon.fitting import LEAST_PROJECTS, intent_weights

    paths = [tmp_path / f"{number}.json" for number in range(LEAST_PROJECTS)]
    for number, path in enumerate(paths):
        name = f"zorb{'x' * number}"
        prompts = [{"text": f"repair {name}", "relevant": ["1"]}, {"text": f"praise {name}", "relevant": []}]
        path.write_text(json.dumps({"claims": [{"id": "1", "text": f"Use {name}."}], "prompts": prompts}))
    weights = intent_weights(paths)
    assert weights["repair"] > 0 > weights["prais"]
    assert not any("zorb" in cue for cue in weights)
