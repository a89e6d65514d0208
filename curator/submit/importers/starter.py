"""Five rules that suit almost any project. They are submitted like any other claim, and wait for review."""

from pathlib import Path
from typing import Any

from curator.submit.importers.source_files import Memory, SourceFile

# Only at the start of a line: in a comment or a sentence they do no harm.
_FOCUSED_TEST = r"(?m)^\s*(?:describe|it|test)\.only\("
_DEBUGGER = r"(?m)^\s*(?:breakpoint\(\)|(?:import i?pdb; *)?i?pdb\.set_trace\(\)|debugger;|binding\.pry)\s*$"


def starter_claims() -> list[dict[str, Any]]:
    return [
        _claim(
            "starter-stage-by-name",
            "Stage files by name, so that stray files and secrets stay out of commits.",
            guard_tool="Bash",
            guard_all_of=["git add -A"],
            advice="Run `git status`, then `git add` the paths that you changed.",
            example_blocks=["git add -A", "git add -A && git commit -m 'Fix the cart'"],
            example_allows=["git add src/cart.py", "git add README.md && ls -A"],
        ),
        _claim(
            "starter-keep-commit-hooks",
            "Never skip git's hooks to get a commit or a push through.",
            guard_tool="Bash",
            guard_all_of=["git ", " --no-verify"],
            on_hit="block",
            advice="Fix what the hook reports. If the hook itself is wrong, tell the user.",
            example_blocks=["git commit --no-verify -m 'Fix the cart'", "git push origin main --no-verify"],
            example_allows=["git commit -m 'Fix the cart'", "cargo publish --no-verify"],
        ),
        _claim(
            "starter-no-debug-leftovers",
            "Leave no breakpoint, focused test or merge conflict marker in a file.",
            forbidden=[_DEBUGGER, _FOCUSED_TEST, r"(?m)^(?:<<<<<<<|>>>>>>>) \S"],
            applies_to="write",
            advice="Take it out before you finish.",
            example_blocks=["def total():\n    breakpoint()\n", "it.only('adds', () => {})", "<<<<<<< HEAD"],
            example_allows=["# Call breakpoint() to stop here.", "it('adds', () => {})"],
        ),
        _claim(
            "starter-check-the-fix",
            "Check a fix before you report it, rather than saying that it should work.",
            forbidden=[
                r"(?i)\b(?:this|that) should (?:now )?(?:fix|resolve|solve) (?:it|the)\b",
                r"(?i)\bshould (?:now be fixed|be fixed now|work now|now work)\b",
                "應該(?:已經)?修好了|应该(?:已经)?修好了",
            ],
            applies_to="speech",
            on_hit="block",
            advice="Run it and say what you saw. If you cannot run it, say that it is untested.",
            example_blocks=[
                "I changed the import. That should fix it.",
                "It should work now.",
                "應該修好了。",
            ],
            example_allows=[
                "I changed the import, and the failing test passes.",
                'I will not say "that should fix it" until I have run it.',
            ],
        ),
        _claim(
            "starter-count-the-tests",
            "When you report that the tests pass, give the count from the run.",
            require_when=r"(?im)(?:^|[.!:,] |\band )(?:all |the |all the )?tests (?:now |still |are )?"
            r"pass(?:ed|ing)?\b",
            require_text=r"(?i)\b\d+ (?:\w+ ){0,2}(?:pass|tests?\b|examples?\b|specs?\b)|\b\d+/\d+\b",
            applies_to="speech",
            advice="Run the tests, and quote the summary line.",
            example_blocks=["All tests pass.", "I fixed the cart and the tests now pass."],
            example_allows=["All tests pass: 42 passed in 1.3s.", "I will check whether the tests pass."],
        ),
    ]


def _claim(key: str, text: str, **rule: Any) -> dict[str, Any]:
    """Makes a rule of tier 3: its gate speaks when it matters, so it need not fill each session."""
    fields = {"kind": "preference", "topic": "working-rules", "scope": "global", "tier": 3}
    return {"text": text, "key": key, **fields, "rule": rule}


def starter_file() -> SourceFile:
    memories = [
        Memory(claim.pop("text"), claim.pop("detail", ""), fields=claim) for claim in starter_claims()
    ]
    return SourceFile(Path("starter rules"), "starter", "curate", memories)
