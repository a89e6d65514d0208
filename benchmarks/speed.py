"""Times every feature at each store size, beside other memory tools. Run it from an installed wheel."""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from pathlib import Path

import chart
import events
import peers
import stores
from ours import Curate
from timing import measure

_MOST_FOR_PEERS = 10_000  # Filling and warming up a peer takes too long beyond this.


def run(arguments, scratch):
    """Returns {tool: {job: {size: Figure}}}."""
    chance, figures = random.Random(arguments.seed), {}
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch), "LANG": "C.UTF-8"}
    transcript = scratch / "transcript.jsonl"
    events.write_transcript(transcript, chance, 50)
    for size in arguments.sizes:
        built = arguments.folder.resolve() / str(size)
        if not built.exists():
            stores.build(built, size)
        ours = Curate(built, scratch / f"curate-{size}", chance, environment)
        claims = json.loads(ours.run("list", "--json").output)
        if re.search(arguments.only, "growth"):
            print("{} growth of git: {:.0f} KB, packed {:.1f}".format(size, *ours.growth()), file=sys.stderr)
        tools = {"curate": ours.jobs(transcript)}
        for tool, program, jobs in (
            ("Epitype", arguments.epitype, peers.epitype_jobs),
            ("basic-memory", arguments.basic_memory, peers.basic_memory_jobs),
        ):
            if program and size <= _MOST_FOR_PEERS:
                home = scratch / f"{tool}-{size}"
                tools[tool] = jobs(program, claims, home, chance, environment, ours.project, transcript)
        for tool, jobs in tools.items():
            for job, take_sample, runs in jobs:
                if re.search(arguments.only, job):
                    figure = figures.setdefault(tool, {}).setdefault(job, {})[size] = measure(
                        take_sample, runs
                    )
                    print(size, tool, job, *(f"{number:.1f}" for number in figure), file=sys.stderr)
    return figures


def table(figures, sizes):
    def shown(ratio):
        return f"{ratio:.1f}" if ratio < 20 else f"{ratio:,.0f}"

    others = [tool for tool in figures if tool != "curate"]
    rows = [
        ["", *(f"{size:,}" for size in sizes), "Peak MB", *others],
        ["---"] * (len(sizes) + len(others) + 2),
    ]
    for job, by_size in figures["curate"].items():
        peak = max(figure.megabytes for figure in by_size.values())
        theirs = [" / ".join(shown(f.ratio) for f in figures[tool].get(job, {}).values()) for tool in others]
        rows.append(
            [job, *(shown(f.ratio) for f in by_size.values()), f"{peak:.0f}" if peak else "", *theirs]
        )
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where stores are built, and kept for the next run")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    parser.add_argument("--only", default="", help="a pattern for the jobs to time")
    parser.add_argument("--seed", type=int, help="for queries and events; by default they are new each run")
    parser.add_argument("--epitype", type=Path, help="its command")
    parser.add_argument("--basic-memory", type=Path, help="its command")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        figures = run(arguments, Path(scratch))
    (arguments.folder / "figures.json").write_text(json.dumps(figures))
    print(table(figures, arguments.sizes))
    if "Epitype" in figures and _MOST_FOR_PEERS in arguments.sizes:
        (arguments.folder / "speed.svg").write_text(chart.draw(figures, _MOST_FOR_PEERS))
