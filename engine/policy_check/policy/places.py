"""A value in a policy's YAML that knows where it was written, so that an error can point at it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.model import Keys, Location, Policy
from policy_check.policy.texts import display, is_bundled
from policy_check.snapshot.decoding import decode
from policy_check.snapshot.yaml_reader import YamlError, read_yaml

EXPRESSION_HINT = "an expression that starts with a quote, [, { or !, or holds `: `, goes on its own line after `>-`"
BLOCK_STYLES = ("|", ">")

_KEYS_BY_NAMESPACE = {
    "names": (
        *("sources", "views", "functions", "scopes", "streams", "state"),
        *("let", "as", "args", "together", "unit", "stream", "across", "root"),
    ),
    "params": ("params", "patterns"),
    "flags": ("options", "modes", "needs", "accepts"),
    "constants": ("constants",),
    "repairs": ("repairs", "repair"),
    "routes": ("routes",),
    "fixtures": ("fixtures", "given"),
    "rules": ("rules", "rule", "code", "name", "requires", "if_fired"),
}
NAMESPACE_OF = {key: namespace for namespace, keys in _KEYS_BY_NAMESPACE.items() for key in keys}
"""For each key of a policy that defines names or refers to them, the set of names that it deals in."""

Aliases = dict[tuple[str, str], str]
"""What a name means in one file, by its namespace and the name as it is written."""


class PolicyError(PolicyCheckError):
    """A mistake in a policy or override file. `line` and `column` count from 1."""

    def __init__(self, file: PolicyFile, line: int, column: int, width: int, problem: str, hint: str = "") -> None:
        self.path, self.line, self.column, self.problem = file.path, line, column, problem
        written = file.lines[line - 1].rstrip() if line <= len(file.lines) else ""
        indent = min(len(written) - len(written.lstrip()), column - 1)
        carets = " " * (column - 1 - indent) + "^" * max(1, min(width, len(written) - column + 1))
        excerpt = f"\n    {written[indent:]}\n    {carets}" if written else ""
        super().__init__(f"{display(file.path)}:{line}:{column}: {problem}{excerpt}", hint)


class PolicyFile:
    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.aliases: Aliases = {}
        decoded = decode(content)
        if decoded.error:
            raise PolicyCheckError(f"{display(path)}: {decoded.error}", "save it as UTF-8")
        self.lines = decoded.text.split("\n")
        try:
            self.data = read_yaml(decoded.text)
        except YamlError as error:
            raise self._syntax_error(error) from error

    def _syntax_error(self, error: YamlError) -> PolicyError:
        written = self.lines[error.line - 1] if error.line <= len(self.lines) else ""
        value = written.strip().removeprefix("- ").partition(": ")[2]
        is_expression = value.startswith(("'", '"', "[", "{", "!")) or ": " in value
        hint = EXPRESSION_HINT if is_expression else ""
        return PolicyError(self, error.line, error.column + 1, 1, f"not valid YAML: {error.problem}", hint)

    def alias(self, key: str | int, name: str) -> str:
        """What a name that is written under this key stands for: itself, unless a later layer has taken it."""
        return self.aliases.get((NAMESPACE_OF.get(str(key), ""), name), name) if self.aliases else name

    def at(self, keys: Keys = ()) -> Place:
        value = self.data.value
        for key in keys:
            value = value[key]
        return Place(self, keys, value)


class Place(NamedTuple):
    file: PolicyFile
    keys: Keys
    value: Any

    @property
    def location(self) -> Location:
        return Location(self.file.path, self.keys)

    @property
    def bundled(self) -> bool:
        return is_bundled(self.file.path)

    @property
    def line(self) -> int:
        return self.file.data.position(self.keys, of_key=True).line

    @property
    def where(self) -> str:
        return f"{display(self.file.path)}:{self.line}"

    def has(self, key: str) -> bool:
        return isinstance(self.value, dict) and key in self.value

    def child(self, key: str | int) -> Place:
        value = self.value[key]
        # Only in a rule is `name` a name; elsewhere it is a key of some map.
        if self.file.aliases and isinstance(value, str) and (key != "name" or self.has("code")):
            value = self.file.alias(key if isinstance(key, str) else self.keys[-1], value)
        return Place(self.file, (*self.keys, key), value)

    def find(self, key: str) -> Place | None:
        return self.child(key) if self.has(key) else None

    def get(self, key: str, default: Any = None) -> Any:
        return self.child(key).value if self.has(key) else default

    def entries(self, key: str) -> Iterator[tuple[str, Place]]:
        """The entries of the mapping under a key, which may be absent or empty."""
        for name in self.get(key) or {}:
            yield self.file.alias(key, name), self.child(key).child(name)

    def each(self, key: str) -> list[Place]:
        """The items of the list under a key, which may be absent, or one item without the list."""
        if self.get(key) is None:
            return []
        place = self.child(key)
        return [place.child(i) for i in range(len(place.value))] if isinstance(place.value, list) else [place]

    def words(self, key: str) -> tuple[str, ...]:
        return tuple(place.value for place in self.each(key))

    def error(self, problem: str, hint: str = "", *, span: tuple[int, int] | None = None) -> PolicyError:
        """An error at this value, or at a stretch of its text."""
        if isinstance(self.value, dict | list) or self.value is None:
            return self.key_error(problem, hint)
        start, end = span or (0, len(str(self.value)))
        line, column = self._position_of(start)
        return PolicyError(self.file, line, column + 1, end - start, self._in_context(problem), hint)

    def key_error(self, problem: str, hint: str = "") -> PolicyError:
        line, column, _ = self.file.data.position(self.keys, of_key=True)
        width = len(self.keys[-1]) if self.keys and isinstance(self.keys[-1], str) else 1
        return PolicyError(self.file, line, column + 1, width, self._in_context(problem), hint)

    def error_at_word(self, word: str, problem: str, hint: str = "") -> PolicyError:
        """An error at a word that is either this value or its key."""
        return self.error(problem, hint) if self.value == word else self.key_error(problem, hint)

    def _in_context(self, problem: str) -> str:
        if len(self.keys) >= 2 and self.keys[0] == "rules" and (code := self.file.at(self.keys[:2]).get("code")):
            return f"rule {code}: {problem}"
        return problem

    def _position_of(self, offset: int) -> tuple[int, int]:
        """Finds a character of the value in the file, by counting the visible ones, which YAML keeps in order."""
        line, column, style = self.file.data.position(self.keys)
        found = (line, column)
        if style in BLOCK_STYLES:
            line, column = line + 1, 0
        elif style:
            column += 1
        written = (
            (character, (number, index))
            for number, text in enumerate(self.file.lines[line - 1 :], line)
            for index, character in enumerate(text)
            if number > line or index >= column
        )
        for wanted in "".join(str(self.value)[: offset + 1].split()):
            found = next((position for character, position in written if character == wanted), found)
        return found


@contextmanager
def blaming(place: Place) -> Iterator[None]:
    """Point an error that knows no place at this one."""
    try:
        yield
    except PolicyError:
        raise
    except PolicyCheckError as error:
        raise place.error(error.message, error.hint) from error


def place_of(policy: Policy, location: Location) -> Place:
    """Look a compiled policy's location up in the text that it was compiled from."""
    content = next(text.content for text in policy.texts if text.path == location.path)
    return parsed(location.path, content).at(location.keys)


parsed = lru_cache(maxsize=64)(PolicyFile)
