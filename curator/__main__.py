"""The `curate` command."""

import gc
import sys


def main() -> None:
    # Imports allocate a lot and free nothing, so collecting at the default pace only slows start-up.
    gc.set_threshold(200_000)
    try:
        if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
            # Hooks run on every prompt and tool call; loading click would double their time.
            from curator.agents.hook import run

            run(sys.argv[2:])
        else:
            from curator.cli.app import run_app

            run_app()
    finally:
        gc.freeze()  # Spares the interpreter a last full collection.


if __name__ == "__main__":
    main()
