"""What `search` prints. Importing click would take as long as the search, so a plain call skips it."""

import json
import os
import sys

from curator.cli.terminal import claims_as_text, warn, write_in_utf8
from curator.system.location import Store

USUAL_LIMIT = 10
MOST_RESULTS = 10_000


def answer(store: Store, query: str, limit: int, include_retired: bool, as_json: bool) -> str:
    from curator.reader import Reader

    with Reader(store, os.getcwd()) as reader:
        claims = reader.search(query, limit, include_retired=include_retired, note=warn)
    if as_json:
        return json.dumps([claim.as_json() for claim in claims]) + "\n"
    hint = "" if include_retired else " With --all, retired claims are searched too."
    return claims_as_text(claims) or f"No claim matches.{hint}\n"


def try_plain_search(arguments: list[str]) -> bool:
    """Runs a search that has only words, --all, --json and --limit. False leaves any other to click."""
    words = [word for word in arguments if word not in ("--all", "--json")]
    limit = USUAL_LIMIT
    if "--limit" in words:
        typed = "".join(arguments[arguments.index("--limit") + 1 :][:1])
        limit = int(typed) if typed.isdecimal() and len(typed) < 10 else 0
        del words[words.index("--limit") : words.index("--limit") + 2]
    if not words or any(word.startswith("-") for word in words) or not 1 <= limit <= MOST_RESULTS:
        return False
    write_in_utf8()
    as_json = "--json" in arguments
    try:
        print(answer(Store(None), " ".join(words), limit, "--all" in arguments, as_json), end="", flush=True)
    except KeyboardInterrupt:
        sys.exit(1)
    except BrokenPipeError:
        os._exit(1)  # As click does; a normal exit would flush again and complain.
    except Exception as error:
        from curator.cli.output import report_failure

        sys.exit(report_failure(error, as_json))
    return True
