"""The entry point of the process."""

import gc
import sys

# Most of a short run's objects live to its end, so the collector's usual rounds would find nothing, slowly.
ALLOCATIONS_PER_COLLECTION = 100_000


def start() -> int:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    from policy_check_cli.main import main

    status = main()
    # Spares the interpreter a last search for garbage as it exits.
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(start())
