"""What the ledger stores once per content: files, and JSON documents that name other contents by their keys."""

import hashlib
import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from policy_check.base.errors import PolicyCheckError

T = TypeVar("T")

Fetch = Callable[[str], bytes]
"""Gives the content that has a key, or raises DamageError; or NotRecordedError, if an export left it out."""


class DamageError(PolicyCheckError):
    """Something in a ledger or an export is missing, altered or malformed."""


class NotRecordedError(PolicyCheckError):
    """The record has no answer. This is no OSError or EvaluationError, so that no policy can absorb it."""


class StoredContent(NamedTuple):
    key: str
    """`KIND/SHA-256`. The kind keeps a checked file from being taken for one of our documents."""
    data: bytes
    parts: Iterable["StoredContent"] = ()
    """The contents that it names."""


def file_content(data: bytes) -> StoredContent:
    return StoredContent(f"file/{sha256(data)}", data)


def document(kind: str, value: Any, parts: Iterable[StoredContent] = ()) -> StoredContent:
    data = encoded(value)
    return StoredContent(f"{kind}/{sha256(data)}", data, parts)


def kind_of(key: str) -> str:
    return key.partition("/")[0]


def damaged(key: str, how: str) -> DamageError:
    kind, _, digest = key.partition("/")
    return DamageError(f"the stored {kind} {digest[:12]} {how}")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def encoded(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def decoded(data: bytes, shape: type[T], what: str) -> T:
    """Parses JSON and checks its shape, since it may come from a stranger's export."""
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise DamageError(f"{what} is not JSON") from error
    return shaped(value, shape, what)


def shaped(value: Any, shape: type[T], what: str) -> T:
    import msgspec

    try:
        return msgspec.convert(value, shape)
    except (msgspec.ValidationError, ValueError) as error:
        raise DamageError(f"{what} is malformed: {error}") from error


def require_unaltered(key: str, data: bytes) -> bytes:
    if key != f"{kind_of(key)}/{sha256(data)}":
        raise damaged(key, "was altered")
    return data
