"""Mends a JSON text's syntax, and tells what that would cost.

json-repair always gives an answer, even if it has to drop or invent something. So its answer is compared with the
text, word by word.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import NamedTuple

import json_repair

from policy_check.base import limits
from policy_check.expr.values import Map

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[“”][^“”\n]*+[“”]|‘[^‘’\n]*+’"""
_COMMENT = r"(?://|#)[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|```\w*+|\x00++"
_BARE = r"""[^\s\x00,，;:：=\[\]{}"'“”‘’]++"""
_TOKEN = re.compile(
    rf"(?:(?P<string>{_STRING})|(?P<comment>{_COMMENT})|(?P<bare>{_BARE}))(?P<colon>\s*+[:：=])?"
    r"|(?P<bracket>[\[\]{}])|(?P<comma>[，;])"
)
_KEY_WITHOUT_COLON = re.compile(r'^[ \t]*+"[\w.-]++"(?=[ \t]++[\w"\[{-])', re.MULTILINE)
_INDENT = re.compile(r"^[ \t]++(?=\S)", re.MULTILINE)
_LITERALS = {"true": "true", "false": "false", "null": "null", "none": "null"}
_EXACT = Context(prec=limits.MAX_MENDED_JSON_LENGTH)


class _Word(NamedTuple):
    """A key or a plain value."""

    text: str
    is_string: bool
    is_key: bool
    key: str
    """The key that it is, or follows."""


def mend(text: str) -> Map | None:
    """The mended `text`, the keys that are `lost` or changed in it, and whether its brackets were `regrouped`."""
    if len(text) > limits.MAX_MENDED_JSON_LENGTH:
        return None
    indent = _INDENT.search(text)
    text = _KEY_WITHOUT_COLON.sub(r"\g<0>:", text)
    try:
        value = json_repair.loads(_TOKEN.sub(_respell, text))
        mended = json.dumps(value, ensure_ascii=False, allow_nan=False, indent=indent[0] if indent else 2) + "\n"
        # Half of a surrogate pair could not be written.
        mended.encode()
    except (ValueError, RecursionError):
        return None
    if not isinstance(value, dict | list):
        return None
    old, new = Counter(_words(text)), Counter(_words(mended))
    lost = dict.fromkeys(word.key or word.text for word in (old - new) or (new - old))
    return {"text": mended, "lost": list(lost), "regrouped": _brackets(text) != _brackets(mended)}


def _respell(token: re.Match[str]) -> str:
    """A token in JSON's own punctuation. json-repair takes other marks for part of a value."""
    if token["comma"]:
        return ","
    if token["comment"]:
        return " "
    if token["bare"] in ("NaN", "Infinity", "-Infinity"):
        return f'"{token["bare"]}"'
    word = json.dumps(_unquoted(token["string"]), ensure_ascii=False) if token["string"] else token["bare"]
    return (word or token["bracket"]) + (":" if token["colon"] else "")


def _brackets(text: str) -> list[str]:
    return [token["bracket"] for token in _TOKEN.finditer(text) if token["bracket"]]


def _words(text: str) -> Iterator[_Word]:
    key = ""
    for token in _TOKEN.finditer(text):
        if token["string"] or token["bare"]:
            literal = None if token["string"] or token["colon"] else _literal(token["bare"])
            word = literal or token["bare"] or _unquoted(token["string"])
            key = word if token["colon"] else key
            yield _Word(word, literal is None, bool(token["colon"]), key)


def _unquoted(string: str) -> str:
    try:
        return str(json.loads(f'"{string[1:-1]}"'))
    except ValueError:
        # Its backslashes are no escapes, or it has double quotes within other quotes.
        return string[1:-1].replace("\\'", "'")


def _literal(word: str) -> str | None:
    """One spelling for each number, boolean and null; None for any other word."""
    try:
        return _LITERALS.get(word.lower()) or str(Decimal(word).normalize(_EXACT))
    except ArithmeticError:
        return None
