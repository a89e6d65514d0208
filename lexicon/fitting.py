"""Fits the weights of `curator.language.meaning.leaning` to the development cases. Needs numpy.

It is a logistic regression over the prompts' words and pairs of words, on top of the odds that each hit has
from its match. So a cue earns weight only for what the match does not already tell.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy

from benchmarks.recall_quality import READER, indexed, read_cases
from curator.cache.text_index import Shelves, shelf_of
from curator.language.meaning import cues
from curator.search.relevance import query_of, weighed_hits

# A cue must turn up in this many projects, so that it is about wording and not about one project's subject.
LEAST_PROJECTS = 6
IDLE_WEIGHT = 3  # Disturbing a prompt that needs nothing is worse than one more line beside a right one.
SHRINKAGE = {1: 0.7, 2: 1.2}  # By the number of words in the cue.
SMALLEST_WEIGHT = 0.1
STEPS, STEP_SIZE = 3000, 0.01


def intent_weights(paths: Iterable[Path]) -> dict[str, float]:
    prompts: list[dict[str, float]] = []
    hits: list[tuple[int, float, bool, float]] = []
    projects: Counter[str] = Counter()
    for path in paths:
        claims, cases = read_cases(path)
        projects.update({cue for case in cases for cue in cues(case["text"])})
        with indexed(claims) as cache:
            shelves = Shelves([cache], map(shelf_of, READER))
            for case in cases:
                weight = 1 if case["relevant"] else IDLE_WEIGHT
                for hit, odds in weighed_hits(query_of(case["text"], shelves)):
                    hits.append((len(prompts), odds, claims[hit.number].id in case["relevant"], weight))
                prompts.append(cues(case["text"]))
    names = sorted(cue for cue, count in projects.items() if count >= LEAST_PROJECTS)
    weights = zip(names, _fit(names, prompts, hits), strict=True)
    return {cue: weight for cue, weight in weights if abs(weight) >= SMALLEST_WEIGHT}


def _fit(
    names: list[str], prompts: list[dict[str, float]], hits: list[tuple[int, float, bool, float]]
) -> list[float]:
    column = {name: number for number, name in enumerate(names)}
    cells = [
        (row, column[cue], share)
        for row, prompt in enumerate(prompts)
        for cue, share in prompt.items()
        if cue in column
    ]
    rows, columns, shares = map(numpy.array, zip(*cells, strict=True))
    prompt_of, odds, is_relevant, importance = map(numpy.array, zip(*hits, strict=True))
    shrinkage = numpy.array([SHRINKAGE[len(name.split())] for name in names])
    weights = numpy.zeros(len(names))
    for _ in range(STEPS):
        leanings = numpy.bincount(rows, shares * weights[columns], len(prompts))
        errors = importance * (1 / (1 + numpy.exp(-odds - leanings[prompt_of])) - is_relevant)
        by_prompt = numpy.bincount(prompt_of, errors, len(prompts))
        gradient = numpy.bincount(columns, shares * by_prompt[rows], len(names)) + shrinkage * weights
        weights -= STEP_SIZE * gradient
    return list(weights)
