"""Measures how well the prompt hook and `search` find the right claims, in stores of several sizes.

    python benchmarks/recall_quality.py [CASES.json...] [--semantic] [--aliases] [--misses]

A cases file holds `claims` (id, kind, topic, text, aliases) and `prompts` (text, and the ids that are
`relevant`). Without one, those in recall/development are used, to which the weights were fitted. Those in
recall/held_out are for measuring only.
Large stores are filled up with sentences from the docstrings of Python's standard library: real technical
English, which shares many words with the prompts and answers none of them.
"""

import argparse
import ast
import inspect
import json
import random
import re
import sqlite3
import sysconfig
import tempfile
import uuid
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from curator.cache import text_index
from curator.cache.database import SCHEMA
from curator.cache.queries import Cache
from curator.model.claim import ACTIVE, Claim, reaches
from curator.search import semantic
from curator.search.find import find
from curator.search.relevance import relevant_claims
from curator.system.location import Store

PROJECT = "project-0"
READER = (*reaches([PROJECT], "laptop", []), "host:laptop", "user")
LARGE = 10_000
PASTED_LINES = 15
DEVELOPMENT = sorted(Path(__file__).parent.glob("recall/development/*.json"))


def filler_sentences(count: int) -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    sentences = set()
    for path in library.rglob("*.py"):
        if {"site-packages", "test", "tests"}.isdisjoint(path.relative_to(library).parts):
            with warnings.catch_warnings(action="ignore"):
                nodes = ast.walk(ast.parse(path.read_bytes()))
            for node in nodes:
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                    sentences.update(re.split(r"(?<=\.) ", " ".join((ast.get_docstring(node) or "").split())))
    return random.Random(0).sample(sorted(each for each in sentences if 7 <= len(each.split()) <= 40), count)


def indexed(claims: list[Claim]) -> Cache:
    """A cache with no store behind it."""
    db = sqlite3.connect(":memory:")
    db.executescript(SCHEMA)
    db.execute("INSERT INTO meta VALUES ('commit', ?)", [uuid.uuid4().hex])
    db.executemany(
        "INSERT INTO claims (number, id, current, reach, data) VALUES (?, ?, ?, ?, ?)",
        [
            (number, claim.id, claim.is_current, claim.reach, json.dumps(vars(claim)))
            for number, claim in enumerate(claims)
        ],
    )
    text_index.update(db, [(number, None, claim) for number, claim in enumerate(claims)])
    return Cache(db)


def read_cases(path: Path, aliases: bool = False) -> tuple[list[Claim], list[dict]]:
    cases = json.loads(path.read_bytes())
    for fields in cases["claims"]:  # Embeddings are kept by id, from one file to the next.
        fields |= {"id": f"{path.stem}-{fields['id']}"} | ({} if aliases else {"aliases": []})
    for prompt in cases["prompts"]:
        prompt["relevant"] = [f"{path.stem}-{each}" for each in prompt["relevant"]]
    return [Claim(**fields, state=ACTIVE, project=PROJECT) for fields in cases["claims"]], cases["prompts"]


def stores(labelled: list[Claim], sentences: list[str]) -> Iterator[tuple[str, list[Claim]]]:
    """The claims of each store, with the row of the report that it counts towards."""
    shuffled = random.Random(0).sample(labelled, len(labelled))
    for start in range(0, len(shuffled), 10):
        yield "10", shuffled[start : start + 10]
    yield "The labelled ones", labelled
    for name, projects in (("20 projects", 20), ("one project", 1)):
        filler = [
            Claim(id=f"filler-{number}", text=text, state=ACTIVE, project=f"project-{number % projects}")
            for number, text in enumerate(sentences[: LARGE - len(labelled)])
        ]
        yield f"{LARGE:,} in {name}", random.Random(0).sample(labelled + filler, LARGE)


def with_pastes(prompts: list[dict]) -> list[dict]:
    """Each prompt, then some lines of code that have nothing to do with it."""
    lines, chance = inspect.getsource(argparse).splitlines(), random.Random(0)
    starts = chance.choices(range(len(lines) - PASTED_LINES), k=len(prompts))
    return [
        {**prompt, "text": "\n".join([prompt["text"], *lines[start : start + PASTED_LINES]])}
        for prompt, start in zip(prompts, starts, strict=True)
    ]


def measure(
    claims: list[Claim], prompts: list[dict], store: Store | None = None, misses: bool = False
) -> Counter[str]:
    """With a store to keep embeddings in, search also goes by meaning."""
    tally: Counter[str] = Counter()
    present = {claim.id for claim in claims}
    with indexed(claims) as cache:
        if store:
            if not semantic.is_enabled(store):
                raise SystemExit("--semantic needs the `semantic` extra, and CURATE_SEMANTIC not off.")
            semantic.embed_all(store, cache)
        for prompt in prompts:
            text, wanted = prompt["text"], present.intersection(prompt["relevant"])
            shown = relevant_claims([cache], text, READER)
            right = len(wanted.intersection(claim.id for claim in shown))
            tally.update(wanted=len(wanted), shown=len(shown), right=right)
            if not prompt["relevant"]:
                tally.update(idle=1, disturbed=bool(shown))
            if wanted:
                tally["found"] += sum(
                    claim.id in wanted for claim in find([cache], text, READER, 5, people=[""])
                )
            if wanted and store:
                cosines = semantic.cosines(store, cache, text)
                tally["meant"] += sum(
                    each.id in wanted for each in find([cache], text, READER, 5, people=[""], cosines=cosines)
                )
            if misses and not right == len(wanted) == len(shown):
                print(f"  {text[:90]!r}: wanted {sorted(wanted)}, shown {[claim.id for claim in shown]}")
    return tally


def row(name: str, total: Counter[str]) -> str:
    cells = [
        name,
        f"{total['right'] / total['wanted']:.2f}",
        f"{total['disturbed'] / total['idle']:.0%} ({total['disturbed']} of {total['idle']:,})",
        f"{total['right'] / max(total['shown'], 1):.2f}",
        f"{total['found'] / total['wanted']:.2f}",
        f"{total['meant'] / total['wanted']:.2f}" if total["meant"] else "not run",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", type=Path, default=DEVELOPMENT)
    parser.add_argument("--semantic", action="store_true", help="also search with the `semantic` extra")
    parser.add_argument("--aliases", action="store_true", help="let the claims keep their aliases")
    parser.add_argument("--misses", action="store_true", help="list the prompts that the hook got wrong")
    options = parser.parse_args()
    sentences = filler_sentences(LARGE)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for path in options.cases:
            labelled, prompts = read_cases(path, options.aliases)
            for name, claims in stores(labelled, sentences):
                # The large stores share a folder, so that their filler is embedded once.
                store = Store(f"{folder}/{len(claims)}") if options.semantic else None
                totals[name] += measure(claims, prompts, store, options.misses and claims is labelled)
            totals["The labelled ones, prompts with a paste"] += measure(labelled, with_pastes(prompts))
    print("| Claims | Hook recall | False injection | Relevant lines | Search, top 5 | With the extra |")
    print("|---|---|---|---|---|---|")
    for name, total in totals.items():
        print(row(name, total))


if __name__ == "__main__":
    main()
