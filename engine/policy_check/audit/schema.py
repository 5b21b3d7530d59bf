"""The ledger's tables, and the way from each of their versions to the next."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

APPLICATION_ID = int.from_bytes(b"PCHK")

_FIRST_VERSION = (
    # Everything that runs may have in common, compressed with zstd.
    "CREATE TABLE contents (key TEXT PRIMARY KEY, data BLOB NOT NULL)",
    # `target` is a blob because a path need not be UTF-8.
    """CREATE TABLE runs (
        number INTEGER PRIMARY KEY, link TEXT NOT NULL,
        id TEXT NOT NULL UNIQUE, time REAL NOT NULL, target BLOB NOT NULL, git_commit TEXT,
        engine TEXT NOT NULL, status TEXT NOT NULL, errors INTEGER NOT NULL, warnings INTEGER NOT NULL,
        info INTEGER NOT NULL, setup TEXT NOT NULL, inputs TEXT NOT NULL, report TEXT NOT NULL
    )""",
    "CREATE INDEX runs_by_time ON runs (time)",
    "CREATE INDEX runs_by_target ON runs (target, time)",
    # The end of the chain, without which its last runs could go missing unnoticed.
    "CREATE TABLE head (number INTEGER NOT NULL, link TEXT NOT NULL)",
    "INSERT INTO head VALUES (0, '')",
    # Stretches of the chain that were pruned, each with the link of its last run.
    "CREATE TABLE gaps (first INTEGER NOT NULL UNIQUE, last INTEGER PRIMARY KEY, link TEXT NOT NULL)",
    # What to search a setup or a report by. One row each, since an index entry for each finding would slow a check.
    "CREATE TABLE terms (content TEXT PRIMARY KEY, terms TEXT NOT NULL)",
    # The first content that was recorded under each version, and a policy that has it as a layer.
    """CREATE TABLE versions (
        name TEXT NOT NULL, version TEXT NOT NULL, digest TEXT NOT NULL, policy TEXT NOT NULL,
        PRIMARY KEY (name, version)
    )""",
)

_SECOND_VERSION = (
    "ALTER TABLE runs ADD COLUMN project BLOB",
    "ALTER TABLE runs ADD COLUMN branch TEXT",
    "ALTER TABLE runs ADD COLUMN uncommitted INTEGER",
    "ALTER TABLE runs ADD COLUMN job TEXT",
    "CREATE INDEX runs_by_project ON runs (coalesce(project, target), time)",
    # The checked files that an imported run names, but that its export left out.
    "CREATE TABLE withheld (key TEXT PRIMARY KEY)",
    "CREATE TABLE settings (size_limit INTEGER)",
    "INSERT INTO settings VALUES (NULL)",
)

MIGRATIONS: Sequence[Sequence[str]] = (_FIRST_VERSION, _SECOND_VERSION)
"""Step N takes a ledger from version N to N + 1, and an empty file has version 0. Add steps; never change one."""


def version_of(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    return version


def is_current(database: sqlite3.Connection) -> bool:
    return version_of(database) == len(MIGRATIONS)


def migrate(database: sqlite3.Connection) -> None:
    """Call it inside a transaction: then it happens once, and wholly or not at all."""
    version = version_of(database)
    if version > len(MIGRATIONS):
        raise sqlite3.NotSupportedError(f"it has version {version}, and this release knows up to {len(MIGRATIONS)}")
    for statements in MIGRATIONS[version:]:
        for statement in statements:
            database.execute(statement)
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
