"""A compiled policy: plain, immutable data that is quick to load from the cache."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.base.lazy import Packed
from policy_check.expr.runtime import Compiled

if TYPE_CHECKING:
    from policy_check.policy.stream_model import Stream

Keys = tuple[str | int, ...]
Severity = Literal["error", "warning", "info", "off"]

DEFAULT_MODE = "default"


class PolicyText(NamedTuple):
    """A file that a policy was made from, and the file that named it."""

    path: str
    content: bytes
    referrer: str | None


class Location(NamedTuple):
    """A value in a policy's file. Its line is looked up only when somebody asks."""

    path: str
    keys: Keys


class Layer(NamedTuple):
    """A policy with its includes, or an override file. Only a policy has a version."""

    name: str
    version: str | None
    digest: str
    path: str


class ValueType(NamedTuple):
    type: str
    items: str | None = None
    min: float | None = None
    max: float | None = None
    choices: tuple[Any, ...] | None = None


class Parameter(NamedTuple):
    name: str
    type: ValueType
    description: str
    default: Any
    value: Any
    set_at: Location | None
    """None when the caller set it."""
    locked_at: Location | None = None


class Source(NamedTuple):
    kind: str
    argument: str | None
    """Git's question, or the variable's name."""
    many: bool
    private: bool
    granted: bool
    """Whether it may look outside the target."""
    strict: bool | None = None
    """Whether a log's lines are taken exactly as they are. None until the policy is linked, if it does not say."""
    handled: frozenset[str] = frozenset()
    """The kinds of fault in its files that the policy deals with."""
    root: str | None = None
    """The view that gives the folder which its paths start from."""
    partial: bool = False
    """Whether its globs pass over a folder that cannot be listed."""


class Declaration(NamedTuple):
    """Something that an expression can read. Its definition has the name as its key."""

    kind: str
    scope: str | None
    location: Location
    source: Source | None = None
    across: str | None = None
    """The scope for each of whose items a view gives a map."""
    internal: bool = False


class Check(NamedTuple):
    """One clause of a rule. Its definition gives a list of raw findings."""

    key: str
    scope: str | None
    severity: Severity | None
    repairs: tuple[str, ...]
    on_records: bool
    exemption: str | None = None
    """The definition of the `unless` that later layers added. It takes an item and its finding."""


class Rule(NamedTuple):
    code: str
    name: str
    severity: Severity
    description: str
    checks: tuple[Check, ...]
    modes: tuple[str, ...]
    requires: tuple[str, ...]
    final: bool
    status: str | None
    location: Location
    params: tuple[str, ...] = ()
    """The parameters and patterns that it depends on."""
    set_at: Location | None = None
    """Where an override set the severity, if one did."""
    locked_at: Location | None = None
    waits: bool = False
    """Whether a hook keeps its findings for the end of the turn, since a workflow may be about to settle them."""

    @property
    def keys(self) -> list[str]:
        """The definitions that decide its findings."""
        return [key for check in self.checks for key in (check.key, check.exemption) if key]


class Repair(NamedTuple):
    name: str
    description: str
    safe: bool
    steps: tuple[str, ...]
    """The name of each."""
    granted: bool
    """Whether its steps marked `outside` may leave the target."""
    location: Location
    off_at: Location | None = None
    together: bool = False
    """Whether its steps are evaluated once, for all the findings that it applies to."""
    independent: bool = False
    """Whether mending one finding never changes what another needs."""


class Flag(NamedTuple):
    """A command-line flag. A mode that takes no value is an option of type boolean."""

    name: str
    type: ValueType
    description: str
    placeholder: str
    default: Any = None
    choices: str | None = None
    """The key of the definition that lists the values allowed."""
    variable: Source | None = None
    read_by: tuple[str, ...] = ()
    """The modes whose rules or outputs depend on it."""

    @property
    def flag(self) -> str:
        return flag_of(self.name)


class Output(NamedTuple):
    key: str
    scope: str | None


class Repairing(NamedTuple):
    unit: str = "target"
    settings: Mapping[str, Output] = {}
    """The definitions of those other keys of `repairing` that the policy has."""


class Mode(NamedTuple):
    name: str
    replaces_default: bool
    needs: tuple[str, ...]
    outputs: dict[str, Output]
    text: Output | None
    quiet: bool
    repairs: tuple[str, ...]
    accepts: tuple[str, ...]
    """Options that may be given with it. Like those that it needs, they cannot be given without it."""
    refusal: str | None
    """The key of the definition that says why the mode cannot run, or gives null."""

    @property
    def keys(self) -> list[str]:
        """The definitions of its outputs and its text."""
        return [output.key for output in (*self.outputs.values(), self.text) if output]


class Route(NamedTuple):
    """A request that the panel answers. `file` and `failure` are the keys of definitions."""

    method: str
    path: str
    inputs: dict[str, ValueType]
    file: str | None
    repairs: bool
    reply: dict[str, Output]
    failure: str | None
    failure_status: int


class Target(NamedTuple):
    markers: tuple[str, ...] = ()
    search_parents: bool = False
    default: str | None = None
    """The key of the definition that gives the folder to check."""
    granted: bool = False
    """Whether that folder may lie outside the project."""
    foreign_files: tuple[str, ...] = ()
    """The files that declare something and are not bundled. What they declare must stay in their own tree."""


class PathOverride(NamedTuple):
    globs: tuple[str, ...]
    params: dict[str, Any]
    severities: dict[str, Severity]
    location: Location


class Waiver(NamedTuple):
    code: str
    subject: str | None
    path: str | None
    scope: str | None
    reason: str
    until: str | None
    location: Location
    max_days: int | None = None
    """It holds only while `until` is at most this many days away."""

    def has_expired(self, today: str) -> bool:
        return self.until is not None and self.until < today


class Policy(NamedTuple):
    name: str
    version: str
    description: str
    digest: str
    layers: tuple[Layer, ...]
    texts: tuple[PolicyText, ...]
    target: Target
    params: dict[str, Parameter]
    patterns: dict[str, str]
    """The parameters that are patterns, with the patterns that they name written out."""
    steering_params: frozenset[str]
    """Those that steer what happens outside the target, and that an override file therefore cannot set."""
    constants: dict[str, Any]
    names: dict[str, Declaration]
    rules: tuple[Rule, ...]
    repairs: dict[str, Repair]
    repairing: Repairing
    options: dict[str, Flag]
    modes: dict[str, Mode]
    routes: dict[str, Route]
    path_overrides: tuple[PathOverride, ...]
    waivers: tuple[Waiver, ...]
    packed_streams: Packed[dict[str, Any]]
    stream_scopes: frozenset[str | None]
    program: Compiled
    origins: Packed[list[Location]]
    """Where each expression was written, by the number that its spans carry."""
    warnings: tuple[str, ...]
    clock_readers: frozenset[str] = frozenset()
    """The keys of the unnamed definitions that a check may evaluate, and that depend on `host.now`."""

    @property
    def path(self) -> str:
        """Of the policy's main file."""
        return next(layer.path for layer in reversed(self.layers) if layer.version)

    @property
    def streams(self) -> "dict[str, Stream]":
        return self.packed_streams.value

    def streams_in(self, scope: str | None) -> "list[Stream]":
        return [each for each in self.streams.values() if each.scope == scope] if scope in self.stream_scopes else []

    @property
    def override_file(self) -> str | None:
        return None if self.layers[-1].version else self.layers[-1].path


def rule_named(policies: Sequence[Policy], code_or_name: str) -> tuple[Policy, Rule]:
    """The rule, from the first of the policies that has it."""
    rules = [(policy, rule) for policy in policies for rule in policy.rules]
    for policy, rule in rules:
        if code_or_name.lower() in (rule.code.lower(), rule.name):
            return policy, rule
    hint = did_you_mean(code_or_name, [word for _, rule in rules for word in (rule.code, rule.name)])
    raise UsageError(f"there is no rule `{code_or_name}` in {', '.join(policy.name for policy in policies)}", hint)


def flag_of(option_name: str) -> str:
    return "--" + option_name.replace("_", "-")
