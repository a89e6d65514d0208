"""What `search` prints. Importing click would take as long as the search, so a plain call skips it."""

from __future__ import annotations

import json
import os
import sys

from curator.cli.terminal import claims_as_text, warn, write_in_utf8
from curator.reader import search
from curator.system.location import Store

USUAL_LIMIT = 10
MOST_RESULTS = 10_000


def answer(store: Store, query: str, limit: int, include_retired: bool, as_json: bool) -> str:
    claims = search(store, query, cwd=os.getcwd(), limit=limit, include_retired=include_retired, note=warn)
    if as_json:
        return json.dumps([claim.as_json() for claim in claims]) + "\n"
    hint = "" if include_retired else " With --all, retired claims are searched too."
    return claims_as_text(claims) or f"No claim matches.{hint}\n"


def try_plain_search(arguments: list[str]) -> bool:
    """Whether it answered. Any other option, and any failure, is left to the full command to explain."""
    words = [word for word in arguments if word not in ("--all", "--json")]
    limit = USUAL_LIMIT
    try:
        if "--limit" in words:
            at = words.index("--limit")
            limit = int(arguments[arguments.index("--limit") + 1])
            del words[at : at + 2]
        if not words or any(word.startswith("-") for word in words) or not 1 <= limit <= MOST_RESULTS:
            return False
        write_in_utf8()
        text = answer(Store(None), " ".join(words), limit, "--all" in arguments, "--json" in arguments)
        print(text, end="", flush=True)
    except KeyboardInterrupt:
        sys.exit(1)
    except BrokenPipeError:
        os._exit(1)  # As click does; a normal exit would flush again and complain.
    except Exception:
        return False
    return True
