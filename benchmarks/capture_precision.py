"""Measures capture on model-labelled prompts: how many drafts are right, and how many are missed.

python -m benchmarks.capture_precision [--show] [FILE.json]...
"""

import argparse
import json
from pathlib import Path

from curator.submit.capture.statements import lasting_statements


def report(name, lasting, other, show):
    missed = [prompt for prompt in lasting if not lasting_statements(prompt)]
    wrong = [prompt for prompt in other if lasting_statements(prompt)]
    right = len(lasting) - len(missed)
    captured = right + len(wrong)
    print(
        f"  {name:<4} precision {right / max(captured, 1):.2f} ({right}/{captured})"
        f"  recall {right / len(lasting):.2f} ({right}/{len(lasting)})  {len(other)} other prompts"
    )
    for label, prompts in {"missed": missed, "wrong": wrong}.items() if show else ():
        for prompt in prompts:
            print(f"       {label}: {prompt!r}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--show", action="store_true", help="list the mistakes")
    options = parser.parse_args()
    for path in options.files or sorted(Path(__file__).parent.glob("capture_*.json")):
        languages = json.loads(path.read_text(encoding="utf-8"))
        del languages["about"]
        print(path.name)
        for name, cases in languages.items():
            report(name, cases["lasting"], cases["other"], options.show)
        lasting, other = ([p for cases in languages.values() for p in cases[k]] for k in ("lasting", "other"))
        report("all", lasting, other, show=False)


if __name__ == "__main__":
    main()
