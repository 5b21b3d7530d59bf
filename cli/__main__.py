"""The entry point of the process."""

import atexit
import gc
import os
import sys
from contextlib import suppress

# Most of a short run's objects live to its end, so the collector's usual rounds would find nothing, slowly.
ALLOCATIONS_PER_COLLECTION = 100_000


def start() -> int:
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)
    statuses: list[int] = []
    # Exit handlers run in reverse order, so this one comes after all others.
    atexit.register(_leave, statuses)
    from policy_check.cli.main import main

    statuses.append(main())
    return statuses[0]


def _leave(statuses: list[int]) -> None:
    """Spares the interpreter taking every module apart, which takes several milliseconds."""
    if statuses:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(statuses[0])


if __name__ == "__main__":
    sys.exit(start())
