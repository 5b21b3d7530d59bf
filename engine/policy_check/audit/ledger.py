"""The ledger: one SQLite file, to which any number of processes append."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

from policy_check.audit import schema
from policy_check.audit.chain import Link, Run
from policy_check.audit.contents import DamageError, NotRecordedError, damaged, require_unaltered
from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import make_private, state_folder

if TYPE_CHECKING:
    from zstandard import ZstdCompressor

LOCK_WAIT_SECONDS = 10.0
RUN_COLUMNS = ", ".join(Run._fields)

_RETRY_SECONDS = 0.01
_DAMAGE_HINT = "move it aside, and the next check starts a new one"
_HINTS: dict[type, str] = {sqlite3.NotSupportedError: "upgrade policy-check", sqlite3.DatabaseError: _DAMAGE_HINT}


class LedgerError(PolicyCheckError):
    """The ledger cannot be opened, read or written."""


def ledger_file() -> str:
    return os.path.join(state_folder(), "ledger.sqlite3")


def is_emptied() -> bool:
    """Whether the file has lost its content. SQLite takes a file of one byte or none for a new database."""
    return os.path.isfile(ledger_file()) and os.path.getsize(ledger_file()) <= 1


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.execute = database.execute
        self.execute_many = database.executemany

    def value(self, query: str, *arguments: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, arguments).fetchone()
        return row and row[0]

    def runs(self, clauses: str, arguments: Sequence[Any] = ()) -> Iterator[Run]:
        return map(run_of, self.execute(f"SELECT {RUN_COLUMNS} FROM runs {clauses}", arguments))

    def head(self) -> Link:
        match self.execute("SELECT number, link FROM head").fetchall():
            case [(int(number), str(digest))]:
                return Link(number, digest)
        raise DamageError("the ledger has lost the end of its chain", _DAMAGE_HINT)

    def append(self, run: Run) -> None:
        link = self.head().followed_by(run)
        blobs = {"target": path_bytes(run.target), "project": run.project and path_bytes(run.project)}
        row = (*link, *(run._asdict() | blobs).values())
        self.execute(f"INSERT INTO runs (number, link, {RUN_COLUMNS}) VALUES ({', '.join('?' * len(row))})", row)
        self.execute("UPDATE head SET number = ?, link = ?", link)

    def has(self, key: str) -> bool:
        return bool(self.value("SELECT 1 FROM contents WHERE key = ?", key))

    def is_withheld(self, key: str) -> bool:
        return bool(self.value("SELECT 1 FROM withheld WHERE key = ?", key)) and not self.has(key)

    def size(self) -> int:
        size: int = self.value("PRAGMA page_count") * self.value("PRAGMA page_size")
        return size

    def size_limit(self) -> int | None:
        limit = self.value("SELECT size_limit FROM settings")
        return limit if isinstance(limit, int) else None

    def insert(self, key: str, data: bytes) -> None:
        self.execute("INSERT INTO contents VALUES (?, ?)", (key, self._compressor.compress(data)))

    def fetch(self, key: str) -> bytes:
        import zstandard

        data = self.value("SELECT data FROM contents WHERE key = ?", key)
        if data is None and self.is_withheld(key):
            raise NotRecordedError("the run was exported with --no-content, so its files are not here")
        if data is None:
            raise damaged(key, "is missing")
        try:
            return require_unaltered(key, zstandard.ZstdDecompressor().decompressobj().decompress(data))
        except (zstandard.ZstdError, TypeError) as error:
            raise damaged(key, "was altered") from error

    @cached_property
    def _compressor(self) -> ZstdCompressor:
        from zstandard import ZstdCompressor

        return ZstdCompressor()


def path_bytes(path: str) -> bytes:
    return path.encode(errors="surrogatepass")


def run_of(row: Sequence[Any]) -> Run:
    run = Run(*row)
    return run._replace(target=_path_text(run.target), project=None if run.project is None else _path_text(run.project))


def _path_text(blob: Any) -> str:
    """Damage must still give a text, for `verify` to report."""
    try:
        return str(blob, errors="surrogatepass")
    except (TypeError, UnicodeDecodeError):
        return repr(blob)


@contextmanager
def writing() -> Iterator[Ledger]:
    """One transaction, in a ledger that is created if need be."""
    with _explaining_errors("written"), closing(_connect()) as database, _transaction(database):
        yield Ledger(database)


@contextmanager
def reading() -> Iterator[Ledger]:
    """A consistent view of the ledger, which does not block writers."""
    with _explaining_errors("read"), closing(_connect_to_read()) as database:
        database.execute("BEGIN")
        yield Ledger(database)


def compact() -> None:
    """Give the space of what was deleted back to the file system."""
    with _explaining_errors("compacted"), closing(_connect()) as database:
        database.execute("VACUUM")
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _connect() -> sqlite3.Connection:
    make_private(state_folder())
    file = ledger_file()
    if not os.path.exists(file):
        _create(file)
    elif is_emptied():
        # Starting it again would hide the loss from `verify`.
        raise sqlite3.DatabaseError("it is empty, so whatever it recorded is lost")
    if not os.access(file, os.W_OK):
        # SQLite would leave read-only side files, which would stay so when the ledger no longer is.
        raise PermissionError("it is read-only")
    database = sqlite3.connect(file, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        if not schema.is_current(database):
            _use_write_ahead_log(database)
            with _transaction(database):
                schema.migrate(database)
        # With a write-ahead log, this loses nothing when a process dies, and the ledger survives a power cut.
        database.execute("PRAGMA synchronous = NORMAL")
    except BaseException:
        database.close()
        raise
    return database


def _create(file: str) -> None:
    """Only its owner can read the file and, as SQLite copies the mode, its side files.

    It has content from the start, so that an empty file is a sign of damage and not of a run that was killed.
    """
    unfinished = f"{file}.{os.urandom(6).hex()}"
    _touch(unfinished)
    try:
        with closing(sqlite3.connect(unfinished, isolation_level=None)) as blank:
            blank.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        with suppress(OSError):
            os.link(unfinished, file)
    finally:
        os.remove(unfinished)
    # Not every file system has hard links.
    _touch(file)


def _touch(file: str) -> None:
    with suppress(FileExistsError):
        os.close(os.open(file, os.O_CREAT | os.O_EXCL, 0o600))


def _connect_to_read() -> sqlite3.Connection:
    file = ledger_file()
    if not is_emptied() and os.access(file, os.W_OK) and os.access(state_folder(), os.W_OK):
        return _connect()
    # A ledger that is absent, emptied or read-only is neither made nor migrated in place.
    database = sqlite3.connect(":memory:", isolation_level=None)
    if os.path.exists(file) and not is_emptied():
        from pathlib import Path

        mode = "mode=ro" if os.path.exists(f"{file}-wal") else "immutable=1"
        with closing(sqlite3.connect(f"{Path(file).as_uri()}?{mode}", uri=True)) as original:
            original.backup(database)
    schema.migrate(database)
    return database


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """Retries, since SQLite refuses without waiting when two processes ask for this at once."""
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


@contextmanager
def _transaction(database: sqlite3.Connection) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    with database:
        yield


@contextmanager
def _explaining_errors(verb: str) -> Iterator[None]:
    try:
        yield
    except (UnicodeDecodeError, OverflowError) as error:
        # What the sqlite3 module makes of a damaged schema, and of a damaged number.
        raise LedgerError(f"the ledger {ledger_file()} cannot be {verb}: it is malformed", _DAMAGE_HINT) from error
    except (sqlite3.Error, OSError) as error:
        cause = error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
        hint = _HINTS.get(type(error), "")
        raise LedgerError(f"the ledger {ledger_file()} cannot be {verb}: {cause}", hint) from error
