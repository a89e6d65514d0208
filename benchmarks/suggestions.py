"""Lists the pairs of claims that curate suggests merging: `python benchmarks/suggestions.py FOLDER`.

Each folder in FOLDER holds one project's instruction files, which are imported into a new store and promoted.
Whether a pair is right is for the reader to say. With `--planted`, a JSON list of `[kind, claim, other]`, it
also counts how many of the others are found: `claim` is the end of an imported claim's text.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from drift import Scratch


def import_project(scratch, source):
    shutil.copytree(source, scratch.checkout, dirs_exist_ok=True)
    for file in sorted(scratch.checkout.glob("*.md")):
        scratch.curate("import", "--as", "claude", file)
    if pending := [each["id"] for each in scratch.curate("inbox")]:
        scratch.curate("promote", "--as", "codex", *pending)


def suggested_pairs(scratch):
    found = scratch.curate("maintain", "--as", "codex", "--dry-run")["suggestions"]
    return [each for each in found if len(each["claims"]) == 2]


def plant(scratch, planted):
    """Yields each planted claim's kind, and whether each claim that `submit` named is its original."""
    texts = list(scratch.claims())
    for kind, original, other in planted:
        if any(text.endswith(original) for text in texts):
            receipts = scratch.curate("submit", "--as", "claude", "--claim", other)
            yield kind, [each["text"].endswith(original) for each in receipts[0]["related"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--planted", type=lambda path: json.loads(Path(path).read_text()), default=[])
    parser.add_argument(
        "--curate",
        type=os.path.abspath,
        default=Path(sys.executable).with_name("curate"),
        help="the path of another installation's command",
    )
    options = parser.parse_args()
    claims, pairs, found = 0, [], defaultdict(list)
    for source in sorted(options.folder.iterdir()):
        with tempfile.TemporaryDirectory() as home:
            scratch = Scratch(Path(home).resolve(), options.curate)
            import_project(scratch, source)
            claims += len(scratch.claims())
            pairs += suggested_pairs(scratch)
            for kind, named in plant(scratch, options.planted):
                found[kind].append(named)
    for pair in pairs:
        print(pair["why"], *(claim["text"] for claim in pair["claims"]), sep="\n    ")
    print(f"{len(pairs)} pairs among {claims} claims")
    for kind, answers in found.items():
        others = sum(named.count(False) for named in answers)
        print(
            f"Planted, {kind}: {sum(map(any, answers))} of {len(answers)} found; {others} other claims named"
        )


if __name__ == "__main__":
    main()
