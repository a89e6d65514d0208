"""Measures `maintain` on real drift: `python benchmarks/drift.py OLD NEW`, two unpacked releases.

Lines of the old release become quotes. The checkout moves to the new release in one commit, and `maintain`
runs. What should have happened is worked out here without curate's matcher and without git: a quote survives
if its words and signs stand in a row in that file of the new release, or in the file that it became.
"""

import argparse
import random
import re
import shutil
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from stores import git

from curator.curation.decide import decide
from curator.curation.maintain import maintain
from curator.model.claim import ACTIVE
from curator.model.plan import Promote, Who
from curator.submit.submit import incoming_claims, submit
from curator.system.location import Store
from curator.upkeep.init import init
from validator.secrets import scan

CURATOR = Who("codex")
SUFFIXES = {".py", ".md", ".rst", ".txt", ".toml", ".cfg", ".ini"}
CLAIMS_PER_SUBMISSION = 50


class Quote(NamedTuple):
    file: str
    quote: str


def text_files(release: Path) -> list[str]:
    paths = (path for path in sorted(release.rglob("*")) if path.suffix in SUFFIXES and path.is_file())
    return [str(path.relative_to(release)) for path in paths]


def sample_quotes(release: Path, count: int, seed: int) -> list[Quote]:
    """Lines that someone might cite: of some length, and not repeated in their file."""
    quotes = []
    for file in text_files(release):
        lines = Counter(map(str.strip, (release / file).read_text(errors="replace").split("\n")))
        quotes += [
            Quote(file, line)
            for line, times in lines.items()
            if times == 1 and 20 <= len(line) <= 200 and line.isprintable() and len(words(line)) >= 3
        ]
    chosen = random.Random(seed).sample(quotes, min(count, len(quotes)))
    return [each for each in chosen if not scan(each.quote)]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def tokens(text: str) -> str:
    """A version counts as one word. Commas and `#` come and go with wrapping, so they do not count."""
    return " " + " ".join(re.findall(r"\w+(?:(?<=\d)\.\d\w*)*|[^\s,#]", text)) + " "


class Releases:
    def __init__(self, old: Path, new: Path) -> None:
        self.old, self.new = (
            {file: (release / file).read_text(errors="replace") for file in text_files(release)}
            for release in (old, new)
        )
        self.tokens_now = cache(lambda file: tokens(self.new.get(self.successor(file), "")))

    def successor(self, file: str) -> str:
        """The file itself; else the added file that is most like it, if they share half their words."""
        if file in self.new:
            return file
        had = set(words(self.old[file]))
        added = {each: set(words(self.new[each])) for each in self.new.keys() - self.old.keys()}
        share, best = max(
            ((len(had & has) / len(had | has), each) for each, has in added.items()), default=(0, "")
        )
        return best if share >= 0.5 else ""

    def survives(self, cited: Quote) -> bool:
        return tokens(cited.quote) in self.tokens_now(cited.file)


def commit_release(checkout: Path, release: Path) -> None:
    git(checkout, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
    shutil.copytree(
        release, checkout, dirs_exist_ok=True, symlinks=True, ignore=shutil.ignore_patterns(".git")
    )
    git(checkout, "add", "--all", "--force")
    git(checkout, "commit", "--quiet", "--allow-empty", "-m", release.name)


def remember(store: Store, checkout: Path, quotes: list[Quote]) -> dict[str, Quote]:
    """The quote of each claim that became active."""
    claims = [
        {"text": f"Line {number} of the sample is there.", "evidence": [quote._asdict()]}
        for number, quote in enumerate(quotes)
    ]
    drafts = [
        incoming_claims(claims[start : start + CLAIMS_PER_SUBMISSION], cwd=str(checkout))
        for start in range(0, len(claims), CLAIMS_PER_SUBMISSION)
    ]
    receipts = submit(store, "claude", drafts, cwd=str(checkout))
    outcome = decide(store, CURATOR, [Promote(submission=receipt.id) for receipt in receipts if receipt.ok])
    return {claim.id: Quote(**claim.evidence[0]) for claim in outcome.claims if claim.state == ACTIVE}


def measure(old: Path, new: Path, quotes: list[Quote], folder: Path) -> dict[tuple[bool, bool], list[Quote]]:
    """The quotes, by whether they survive and whether they were demoted."""
    store, checkout = Store(folder / "store", host="bench"), folder / "project"
    init(store)
    git(folder, "init", "--quiet", "--initial-branch=main", checkout.name)
    commit_release(checkout, old)
    cited = remember(store, checkout, quotes)
    commit_release(checkout, new)
    demoted = {claim.id for claim in maintain(store, CURATOR).changed["demoted"]}
    releases = Releases(old, new)
    found = {(survives, fell): [] for survives in (True, False) for fell in (True, False)}
    for claim_id, quote in cited.items():
        found[releases.survives(quote), claim_id in demoted].append(quote)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--quotes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    quotes = sample_quotes(options.old, options.quotes, options.seed)
    if not quotes or not text_files(options.new):
        parser.error("each folder must hold an unpacked release")
    with tempfile.TemporaryDirectory() as folder:
        found = measure(options.old, options.new, quotes, Path(folder).resolve())
    print(f"{sum(map(len, found.values()))} of {len(quotes)} quotes became active facts.")
    for name, survives in (("Vanished", False), ("Surviving", True)):
        demoted, kept = found[survives, True], found[survives, False]
        print(f"{name}: {len(demoted) + len(kept)}, of which {len(demoted)} demoted")
        for file, quote in demoted if survives else kept:
            print(f"  {'demoted' if survives else 'kept'}: {file}: {quote}")


if __name__ == "__main__":
    main()
