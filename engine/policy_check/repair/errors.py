"""Why a repair, or its undoing, did not happen."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from policy_check.base.errors import PolicyCheckError


class RepairError(PolicyCheckError):
    """Fails the unit that is being repaired. Outside a unit, it fails the command."""


class InUseError(RepairError):
    """Another program is at work on the files, so trying again later may succeed."""


class ChangedError(InUseError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} changed after it was read, so it was left alone")


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """Report a refusal of the operating system as `what: its cause`."""
    try:
        yield
    except OSError as error:
        raise RepairError(f"{what}: {error.strerror or error}") from error
