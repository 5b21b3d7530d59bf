"""A run as the ledger has it, and the hash that ties it to all the runs before it."""

import time
from typing import NamedTuple

from policy_check.audit.contents import encoded, sha256


class Run(NamedTuple):
    """A link is a hash of these fields in this order, so never change or reorder them."""

    id: str
    time: float
    target: str
    git_commit: str | None
    engine: str
    status: str
    errors: int
    warnings: int
    info: int
    setup: str
    """This and the next two are the keys of contents."""
    inputs: str
    report: str

    @property
    def when(self) -> str:
        return iso_time(self.time)


class Link(NamedTuple):
    """A place in the chain. Runs count from 1."""

    number: int
    digest: str

    def followed_by(self, run: Run) -> "Link":
        return Link(self.number + 1, sha256(encoded([self.number, self.digest, *run])))


START = Link(0, "")


def iso_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
