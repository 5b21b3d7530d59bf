"""A compiled stream. Fields that hold a `str` name a definition by its key, unless they say otherwise."""

from typing import Any, NamedTuple

ANY, INVALID, HEADER = SPECIAL_KEYS = ("$any", "$invalid", "$header")

# Code that runs on records gets a list as its `env`: these slots, one for each state, then one for each view that
# changes from record to record. FIXED holds a list of the values that stay the same for one file and key.
NAMES, FIXED, VALUE, LINE, ERROR, TORN, CONTENT, FIRST_STATE = range(8)
KEY = 0
"""The slot of the record's key, among the fixed values."""

FAST_PATH = "fast path"
"""The key of the main definition in a specialised program."""


def on_a_record(stream: str, key: str) -> str:
    """The key of a definition's variant that runs on a record, and so takes the list of slots."""
    return f"{key} on a record of {stream}"


class Trigger(NamedTuple):
    """A check or an update."""

    on: tuple[str, ...] | str
    """The records' keys, or the definition that gives them."""
    gate: str | None
    """Its conditions that are fixed for a file and key."""
    body: str
    """Its other conditions and its result: a list of raw findings, or of `[update number, arguments]`."""
    state: frozenset[str]
    """The names of the state that it reads."""


class Screen(NamedTuple):
    """Tells whether any check of a rule fires, without building a finding or testing a shared condition twice."""

    test: str
    switches: dict[str, int]
    """For each check's key, the fixed slot that must say whether the check applies."""


class Syntax(NamedTuple):
    """The syntax trees that fast paths are compiled from: the screens, the updates, and all that those use."""

    pickled: bytes
    digest: str


Known = tuple[int, bool | str]
"""A fixed slot, with its value if that is a bool, and else the name of its type."""


class Recipe(NamedTuple):
    """What goes into one fast path."""

    screens: tuple[str, ...]
    updates: tuple[str, ...]
    known: tuple[Known, ...]


class Update(NamedTuple):
    state: str
    """The name of what it changes."""
    trigger: Trigger
    action: str
    requires: frozenset[str]
    if_fired: frozenset[str]
    may_alias: bool
    """Whether what it stores may hold a list or map that is itself state, and is changed in place."""


class State(NamedTuple):
    slot: int
    initial: Any
    in_place: bool
    """Whether it is a list or map whose items are changed."""
    keep_first: str | None
    keep_last: str | None
    from_end: tuple[str, ...] | None
    """If it is read from the end: the texts of which a line must hold one to count, or () for any line."""


class Needs(NamedTuple):
    """What a check, an output or a repair in the stream's scope reads."""

    state: frozenset[str]
    inputs: frozenset[str]
    """The sources, scopes and unscoped views that it reads, and keys of `host`, written as `host.now`."""


class Stream(NamedTuple):
    name: str
    """Also the key of the definition that gives the file."""
    scope: str | None
    """The name of the scope."""
    header: bool
    key: str
    details: dict[str, str]
    checks: dict[str, Trigger]
    """By the key of the check; only those with `on`."""
    screens: dict[str, Screen]
    """By the rule's code."""
    syntax: Syntax
    fixed_reads: dict[str, set[int]]
    """For each screen and each body of an update, the fixed slots that it may read."""
    settlers: dict[str, str]
    """By the key of the check."""
    repair_keys: dict[str, tuple[str, ...]]
    """The definitions of each repair that such a check names."""
    state: dict[str, State]
    updates: tuple[Update, ...]
    """An update's number is its place here."""
    per_record: frozenset[str]
    """The names that have a value only on a record."""
    needs: dict[str, Needs]
    name_slots: dict[str, int]
    """The fixed slot of each name that is defined outside the stream."""
    fixed_slots: int
    view_slots: int
