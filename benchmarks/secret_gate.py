"""Measures the secret gate: what it finds, what it wrongly flags, and how its time grows.

python -m benchmarks.secret_gate [--cases FILE.py]... [--prose FOLDER]... [--growth] [--show]
"""

import argparse
import runpy
import time
from collections import Counter
from pathlib import Path

from tests.validator.secrets import later_cases, tuning_cases
from validator.secrets import mask, scan

PROSE_NAMES = ("*.md", "*.rst", "METADATA")
# Each is repeated to fill one line, which is the worst case for a pattern that looks ahead or back.
FILLERS = [" ", "a", "aB3", "\n", "|", "\\_", "\u200b", "密码"]
FILLERS += ["password ", "password=", 'token="', "key: a", "cookie: a=", "://a:", "a:b@"]
FILLERS += ["mysql ", "login ", "echo a |", "grep password=.*"]
FILLERS += ["sk-", "eyJ", "$2b$", "-----BEGIN PRIVATE KEY----- "]


def score(name, leaks, benign, seeds, show):
    """Print the shares found and wrongly flagged. A secret is found only if masking leaves no part of it."""
    secrets = [case for seed in range(seeds) for case in leaks(seed)]
    harmless = [text for seed in range(seeds) for text in benign(seed)]
    missed = [kind for kind, text, secret in secrets if survives(secret, text)]
    flagged = [text for text in harmless if scan(text)]
    print(
        f"{name}: found {1 - len(missed) / len(secrets):.1%} of {len(secrets):,}; "
        f"false alarms {len(flagged) / len(harmless):.1%} of {len(harmless):,}"
    )
    for label, texts in (("missed", missed), ("flagged", flagged)) if show else ():
        for text, times in Counter(texts).items():
            print(f"  {label} {times}: {text[:160]!r}")


def survives(secret, text):
    masked = mask(text)
    width = min(len(secret), 8)
    rest = text.replace(secret, "")
    parts = (secret[start : start + width] for start in range(len(secret) - width + 1))
    return any(part in masked and part not in rest for part in parts) or masked == text


def score_prose(folders, show):
    paths = [
        path for folder in folders for name in PROSE_NAMES for path in folder.rglob(name) if path.is_file()
    ]
    texts = {path.read_text(errors="replace") for path in paths}
    paragraphs = {part for text in texts for part in text.split("\n\n") if part.strip()}
    started = time.process_time()
    flagged = [(paragraph, found) for paragraph in sorted(paragraphs) if (found := scan(paragraph))]
    megabytes = sum(map(len, paragraphs)) / 1e6
    print(
        f"prose: {len(flagged)} of {len(paragraphs):,} paragraphs flagged "
        f"in {len(texts):,} files; {megabytes:.1f} MB in {time.process_time() - started:.1f} s"
    )
    for paragraph, found in flagged if show else ():
        print(f"  {found[0].kind}: {paragraph[max(0, found[0].start - 40) : found[0].end + 15][:130]!r}")


def growth():
    """Print the time for each filler. Four times the text should take four times as long."""
    for filler in FILLERS:
        times = []
        for size in (1_000, 25_000, 100_000):
            text = filler * (size // len(filler))
            started = time.process_time()
            scan(text)
            times.append(time.process_time() - started)
        print(f"{filler!r:36} 100 KB in {times[2] * 1000:5.0f} ms, {times[2] / times[1]:.1f} times 25 KB")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--cases", action="append", default=[], help="a file with leaks(seed) and benign(seed)"
    )
    parser.add_argument("--prose", action="append", default=[], type=Path, help="a folder of documentation")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--growth", action="store_true", help="time repetitive input of two sizes")
    parser.add_argument("--show", action="store_true", help="print each mistake")
    options = parser.parse_args()
    sets = {"tuning": vars(tuning_cases), "later": vars(later_cases)}
    sets |= {Path(path).name: runpy.run_path(path) for path in options.cases}
    for name, cases in sets.items():
        score(name, cases["leaks"], cases["benign"], options.seeds, options.show)
    if options.prose:
        score_prose(options.prose, options.show)
    if options.growth:
        growth()


if __name__ == "__main__":
    main()
