"""An export as a zip file, which may be damaged or made to exhaust its reader."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from policy_check.audit.contents import DamageError, Fetch, damaged, require_unaltered
from policy_check.base.errors import PolicyCheckError, UsageError
from policy_check.base.limits import MAX_EXPORT_BYTES, MAX_EXPORT_MEMBER_BYTES, MEBIBYTE

MANIFEST = "policy-check-export.json"


def fetcher(archive: ZipFile) -> Fetch:
    names = set(archive.namelist())

    def fetch(key: str) -> bytes:
        if key not in names:
            raise damaged(key, "is missing")
        return require_unaltered(key, read_member(archive, key))

    return fetch


def require_small(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_EXPORT_BYTES:
        raise DamageError(f"it holds more than the limit of {MAX_EXPORT_BYTES // MEBIBYTE:,} MiB")


def read_member(archive: ZipFile, name: str) -> bytes:
    try:
        member = archive.getinfo(name)
        # zipfile unpacks bzip2 and LZMA without a bound, however little is read and whatever size is claimed.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise DamageError(f"{name} is compressed with a method that no export uses")
        if member.file_size > MAX_EXPORT_MEMBER_BYTES:
            raise DamageError(f"{name} is larger than the limit of {MAX_EXPORT_MEMBER_BYTES // MEBIBYTE} MiB")
        with archive.open(name) as file:
            return file.read(member.file_size + 1)
    except KeyError:
        raise DamageError(f"it has no {name}") from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise DamageError(f"{name} cannot be unpacked: {error}") from error


@contextmanager
def open_archive(file: Path) -> Iterator[ZipFile]:
    lead = f"nothing was imported from {file}"
    try:
        if file.exists() and not file.is_file():
            raise DamageError("it is not a regular file")
        with ZipFile(file) as archive:
            yield archive
    except (BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise PolicyCheckError(f"{lead}: it is not an export of policy-check, or not a whole one") from None
    except OSError as error:
        raise PolicyCheckError(f"{lead}: {error.strerror or error}") from error
    except DamageError as error:
        raise PolicyCheckError(f"{lead}: {error.message}", error.hint) from error


@contextmanager
def create_archive(file: Path) -> Iterator[ZipFile]:
    """Only its owner can read the file, and it gets its name once it is complete."""
    if file.exists() and not _is_export(file):
        raise UsageError(f"{file} exists, and is not an export", "choose another name")
    unfinished = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        with (
            open(unfinished, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream,
            ZipFile(stream, "w", ZIP_DEFLATED) as archive,
        ):
            yield archive
        unfinished.replace(file)
    except OSError as error:
        raise PolicyCheckError(f"cannot write {file}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def _is_export(file: Path) -> bool:
    """An empty file, as `mktemp` leaves, counts as one."""
    with suppress(PolicyCheckError):
        if file.is_file() and not file.stat().st_size:
            return True
        with open_archive(file) as archive:
            return MANIFEST in archive.namelist()
    return False
