"""The JSON files of the backup store. Every later release must be able to read what this one writes."""

from __future__ import annotations

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Attributes, Change, PathState
from policy_check.repair.commit.foreign_lock import ForeignLock
from policy_check.repair.errors import RepairError, failing_as

FORMAT = 1
TEMPORARY = "incoming.tmp"

T = TypeVar("T")


class Journal(NamedTuple):
    """The record of a repair or undo that is under way. A repaired unit's journal is kept for `undo`."""

    action: Literal["repair", "undo"]
    run: str
    time: float
    changes: tuple[Change, ...] = ()
    locks: tuple[ForeignLock, ...] = ()
    left: tuple[str, ...] = ()
    """The names of the units that an undo leaves in force."""


def write_journal(path: Path, journal: Journal) -> None:
    changes = [
        {"path": change.path, "before": _entry_to_json(change.before), "after": _entry_to_json(change.after)}
        for change in journal.changes
    ]
    locks = [lock.to_json() for lock in journal.locks]
    # The first release knows only `lock`, and only one kind.
    first = next((lock for lock in locks if lock["holds"] is None), None)
    _write(path, journal._asdict() | {"lock": first, "locks": locks, "changes": changes})


def read_journal(path: Path) -> Journal:
    return _read(path, _journal_from_json)


def write_target(path: Path, target: str) -> None:
    _write(path, {"target": target})


def read_target(path: Path) -> str:
    return _read(path, lambda data: str(data["target"]))


def _write(path: Path, data: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **data}, indent=1) + "\n"
    with durable.replacing(path, TEMPORARY) as temporary:
        durable.write_new(temporary, io.BytesIO(text.encode()), durable.PRIVATE)
    durable.sync_folder(path.parent)


def _read(path: Path, convert: Callable[[Any], T]) -> T:
    with failing_as(f"cannot read {path}"):
        content = path.read_bytes()
    try:
        data = json.loads(content)
        if data["format"] > FORMAT:
            raise RepairError(
                f"{path} was written by a newer policy-check (format {data['format']}); upgrade to use it"
            )
        return convert(data)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise RepairError(f"{path} is damaged: {error}") from error


def _journal_from_json(data: Any) -> Journal:
    changes = tuple(
        Change(change["path"], _entry_from_json(change["before"]), _entry_from_json(change["after"]))
        for change in data["changes"]
    )
    locks = tuple(map(ForeignLock.from_json, data.get("locks", filter(None, [data["lock"]]))))
    return Journal(data["action"], data["run"], float(data["time"]), changes, locks, tuple(data.get("left", ())))


def _entry_to_json(entry: PathState | None) -> dict[str, Any] | None:
    if entry is None:
        return None
    mode, owner, modified_ns = entry.attributes
    return {
        "kind": entry.kind,
        "content": entry.content,
        "mode": mode,
        "owner": owner,
        "modified_ns": modified_ns,
        "stamp": entry.stamp,
    }


def _entry_from_json(data: Any) -> PathState | None:
    if data is None:
        return None
    attributes = Attributes(data["mode"], data["owner"] and tuple(data["owner"]), data["modified_ns"])
    return PathState(data["kind"], data["content"], attributes, data["stamp"])
