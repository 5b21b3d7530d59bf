"""`--backup-to`: a plain, verified copy of a whole folder, which needs no policy-check to restore."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO

from policy_check.base.errors import UsageError
from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Attributes, PathState, digest_of, same_content, state_on_disk
from policy_check.repair.errors import RepairError, failing_as

MANIFEST = "policy-check-backup-manifest.json"
MANIFEST_FORMAT = 1
TEMPORARY = ".policy-check-backup.tmp"


class FullBackup:
    """The constructor only checks that neither folder is inside the other. `make` copies."""

    def __init__(self, root: str, folder: str | os.PathLike[str], manifest: str = MANIFEST) -> None:
        self.root, self.folder = Path(os.path.realpath(root)), Path(os.path.realpath(folder))
        self.manifest = self.folder / manifest
        if self.folder.is_relative_to(self.root):
            problem = f"--backup-to {folder} is inside {self.root}, the folder that it copies"
            raise UsageError(problem, "choose one outside it")
        if self.root.is_relative_to(self.folder):
            raise UsageError(f"--backup-to {folder} holds {self.root}, the folder that it copies", "choose a new one")
        if not self.root.is_dir():
            raise UsageError(f"--backup-to cannot copy {self.root}: it is not a folder")

    def make(self) -> int:
        """Copy the files, and return their number. A copy that is there already must equal its original."""
        try:
            with failing_as(f"cannot make {self.folder}"):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            entries = list(_copy_folder(self.root, self.folder, "", os.path.lexists(self.manifest)))
            with failing_as(f"cannot write {self.manifest}"):
                _write_manifest(self.manifest, self.root, entries)
        except RepairError as error:
            raise RepairError(f"the backup failed, so nothing was repaired: {error}") from error
        return len(entries)


def _copy_folder(source: Path, destination: Path, prefix: str, is_finished: bool) -> Iterator[dict[str, Any]]:
    """A backup that has its manifest is finished: it is only compared, never added to."""
    with failing_as(f"cannot list {source}"):
        names = sorted(os.listdir(source))
    for name in names:
        with failing_as(f"cannot copy {source / name} to {destination / name}"):
            entry = state_on_disk((source / name).as_posix())
            # Pipes and sockets hold nothing to copy.
            if entry is None or entry.kind == "other":
                continue
            _copy(source / name, destination / name, entry, is_finished)
            if entry.kind == "folder":
                yield from _copy_folder(source / name, destination / name, f"{prefix}{name}/", is_finished)
                durable.set_attributes(destination / name, entry.attributes)
            elif entry.kind == "file":
                yield {"path": prefix + name, "bytes": (destination / name).stat().st_size, "sha256": entry.content}
    with failing_as(f"cannot write {destination}"):
        durable.sync_folder(destination)


def _copy(source: Path, destination: Path, entry: PathState, is_finished: bool) -> None:
    if (existing := state_on_disk(destination.as_posix())) is not None or is_finished:
        if not same_content(existing, entry):
            raise RepairError(f"{destination} differs from {source} and is not overwritten; choose a new folder")
    elif entry.kind == "folder":
        os.mkdir(destination, 0o700)
    elif entry.kind == "link":
        os.symlink(entry.content, destination)
        durable.set_attributes(destination, entry.attributes)
    else:
        with source.open("rb") as original:
            _write_verified(destination, original, entry.attributes, entry.content)


def _write_verified(path: Path, content: BinaryIO, attributes: Attributes, digest: str | None = None) -> None:
    with durable.replacing(path, TEMPORARY) as temporary:
        written = durable.write_new(temporary, content, attributes)
        if digest_of(temporary) != (digest or written):
            raise RepairError(f"{path} does not match its original, which may have changed while it was copied")


def _write_manifest(path: Path, source: Path, entries: list[dict[str, Any]]) -> None:
    if os.path.lexists(path):
        if _listed_entries(path) != entries:
            raise RepairError(f"{path} describes another backup; choose a new folder")
        return
    manifest = {
        "format": MANIFEST_FORMAT,
        "root": str(source),
        "backupDir": str(path.parent),
        "createdAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "entries": entries,
    }
    _write_verified(path, io.BytesIO(f"{json.dumps(manifest, indent=2)}\n".encode()), Attributes())
    durable.sync_folder(path.parent)


def _listed_entries(manifest: Path) -> object:
    try:
        return json.loads(manifest.read_bytes())["entries"]
    except (ValueError, KeyError, TypeError):
        return None
