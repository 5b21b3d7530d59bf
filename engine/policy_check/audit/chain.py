"""A run as the ledger has it, and the hash that ties it to all the runs before it."""

import time
from typing import NamedTuple

from policy_check.audit.contents import encoded, sha256


class Run(NamedTuple):
    """A link is a hash of these fields in this order, so never change or reorder them. Add only at the end."""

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
    project: str | None = None
    """The repository and the subfolder, if they are not simply the target."""
    branch: str | None = None
    uncommitted: int | None = None
    """1 if the files that it looked at had uncommitted changes, 0 if not, and None outside a repository."""
    job: str | None = None
    """The address of the CI job."""

    @property
    def project_name(self) -> str:
        return self.project or self.target

    @property
    def when(self) -> str:
        return iso_time(self.time)


class Link(NamedTuple):
    """A place in the chain. Runs count from 1."""

    number: int
    digest: str

    def followed_by(self, run: Run) -> "Link":
        """Optional fields that are empty at the end are left out, so links from before they existed still hold."""
        fields = list(run)
        while fields and fields[-1] is None:
            fields.pop()
        return Link(self.number + 1, sha256(encoded([self.number, self.digest, *fields])))


START = Link(0, "")


def iso_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
