"""Measures whether curate notices facts that became false: `python benchmarks/drift.py CACHE FILE...`.

A file holds facts about an old release of real packages. Each has a quote, and a probe: a program that fails
if the fact is false. The facts are promoted at the old release, the checkout moves to the new one in one
commit, and `curate list` is read there. Releases are installed into CACHE from PyPI and npm.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

CLAIMS_PER_SUBMISSION = 20
IDENTITY = "[user]\nname = Bench\nemail = bench@example.org\n"


class Verdict(NamedTuple):
    fact: dict
    minor_step: bool
    unconfirmed: bool
    doubt: str

    @property
    def true(self):
        return self.fact["true_in_new"]

    @property
    def flagged(self):
        return self.unconfirmed or bool(self.doubt)


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def installed(package, release, cache):
    """The folder that holds the package's "old" or "new" release, beside what it depends on."""
    name, version, npm = package["name"], package[release], package.get("registry") == "npm"
    target = cache / f"{name}-{version}"
    if not target.exists():
        partial = cache / f"{name}-{version}.partial"
        if npm:
            run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", partial, f"{name}@{version}")
        else:
            pip = (sys.executable, "-m", "pip", "install", "--no-compile", "--only-binary=:all:")
            run(*pip, "--target", partial, f"{name}=={version}", *package.get("probes_need", []))
        partial.rename(target)
    return target / "node_modules" if npm else target


def passes(package, fact, release):
    program = ("node", "-e") if package.get("registry") == "npm" else (sys.executable, "-B", "-S", "-c")
    probe = package.get("before_each_probe", "") + "\n" + fact["probe"]
    return subprocess.run([*program, probe], cwd=release, capture_output=True, timeout=60).returncode == 0


def relabel(package, cache):
    old, new = (installed(package, release, cache) for release in ("old", "new"))
    for fact in package["facts"]:
        if not passes(package, fact, old):
            sys.exit(f"This is false in {package['name']} {package['old']} already: {fact['text']}")
        fact["true_in_new"] = passes(package, fact, new)


def is_minor_step(package):
    old, new = ([int(part) for part in package[release].split(".")[:2]] for release in ("old", "new"))
    return new == [old[0], old[1] + 1]


class Scratch:
    """A home with a new store, and a checkout."""

    def __init__(self, home, program):
        self.home, self.program, self.checkout = home, program, home / "project"
        self.checkout.mkdir()
        (home / ".gitconfig").write_text(IDENTITY)
        self.run("git", "init", "--initial-branch=main")
        self.curate("init")

    def run(self, *command):
        return run(*command, cwd=self.checkout, env={"HOME": str(self.home), "PATH": os.environ["PATH"]})

    def curate(self, *arguments):
        return json.loads(self.run(self.program, *arguments, "--json"))

    def commit(self, release, folder):
        shutil.rmtree(self.checkout / folder, ignore_errors=True)
        dependencies = shutil.ignore_patterns("node_modules")
        shutil.copytree(release / folder, self.checkout / folder, ignore=dependencies)
        self.run("git", "add", "--all", "--force")
        self.run("git", "commit", "--allow-empty", "-m", "Release")

    def promote(self, facts):
        claims = [
            {"text": fact["text"], "evidence": [{"file": fact["file"], "quote": fact["quote"]}]}
            for fact in facts
        ]
        submission = self.home / "submission.md"
        submission.write_text(f"---\nclaims: {json.dumps(claims)}\n---\n\n# Facts\n")
        self.curate("submit", "--as", "claude", submission)
        self.curate("promote", "--as", "codex")

    def claims(self):
        return {claim["text"]: claim for claim in self.curate("list", "--limit", "100000")}


def measure(package, cache, program):
    """A verdict on each fact that was active, and beyond doubt, at the old release."""
    facts = package["facts"]
    with tempfile.TemporaryDirectory() as home:
        scratch = Scratch(Path(home).resolve(), program)
        scratch.commit(installed(package, "old", cache), package["folder"])
        for start in range(0, len(facts), CLAIMS_PER_SUBMISSION):
            scratch.promote(facts[start : start + CLAIMS_PER_SUBMISSION])
        before = scratch.claims()
        scratch.commit(installed(package, "new", cache), package["folder"])
        after = scratch.claims()

    def verdict(fact, claims):
        claim = claims[fact["text"]]
        return Verdict(fact, is_minor_step(package), claim["state"] != "active", claim.get("doubt") or "")

    return [verdict(fact, after) for fact in facts if not verdict(fact, before).flagged]


def print_totals(title, verdicts):
    true, false = [each for each in verdicts if each.true], [each for each in verdicts if not each.true]
    print(f"{title}: {len(verdicts)} facts")
    for name, answers in {
        "false ones flagged": [each.flagged for each in false],
        "true ones in doubt": [each.flagged and not each.unconfirmed for each in true],
        "true ones UNCONFIRMED": [each.unconfirmed for each in true],
        "UNCONFIRMED ones that are true": [each.true for each in verdicts if each.unconfirmed],
    }.items():
        share = f"{sum(answers) / len(answers):.0%}" if answers else "-"
        print(f"  {name:32}{share:>5}  {sum(answers)} of {len(answers)}")


def print_row(verdict):
    shown = "UNCONFIRMED" if verdict.unconfirmed else "RECHECK" if verdict.doubt else "active"
    print(verdict.true, shown, verdict.fact["file"], verdict.fact["text"], verdict.doubt, sep="\t")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cache", type=lambda path: Path(path).resolve())
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument(
        "--curate",
        type=os.path.abspath,
        default=Path(sys.executable).with_name("curate"),
        help="the path of another installation's command",
    )
    parser.add_argument("--rows", action="store_true", help="print each fact; not for a held-out file")
    parser.add_argument("--relabel", action="store_true", help="only run the probes, and save their answers")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    files = {file: json.loads(file.read_text()) for file in options.files}
    if options.relabel:
        for file, content in files.items():
            for package in content["packages"]:
                relabel(package, options.cache)
            file.write_text(json.dumps(content, indent=1) + "\n")
        return
    packages = [package for content in files.values() for package in content["packages"]]
    verdicts = [each for package in packages for each in measure(package, options.cache, options.curate)]
    if options.rows:
        for verdict in verdicts:
            print_row(verdict)
    if left_out := sum(len(package["facts"]) for package in packages) - len(verdicts):
        print(f"Left out, as flagged at the old release already: {left_out}")
    print_totals("All", verdicts)
    print_totals("Over one minor release", [each for each in verdicts if each.minor_step])


if __name__ == "__main__":
    main()
