"""Compiling repairs, and the settings of the loop that runs them."""

from __future__ import annotations

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.expr.conditions import FALSE, TRUE, all_of, any_of
from policy_check.expr.nodes import Node
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import NULL, Clause, Lowering, bind, map_of, only_if
from policy_check.policy.model import Output, Repair, Repairing, Rule
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place

# Each step's own keys. `a|b` is one of the two, and `a?` may be left out.
STEP_KEYS = {
    "create": ("text|json",),
    "write": ("text|json", "encoding?"),
    "insert": ("text", "before_line?"),
    "replace_in_line": ("line", "old|pattern", "new"),
    "set_cell": ("line", "column", "text"),
    "set_front_matter": ("keys", "value"),
    "move_line": ("line", "through?", "before_line"),
    "set": ("keys", "value"),
    "unset": ("keys",),
    "mkdir": (),
    "move": ("to",),
    "copy": ("to",),
    "discard": (),
    "set_in_line": ("line", "keys", "value"),
    "unset_in_line": ("line", "keys"),
    "wrap_in_line": ("line", "keys", "before", "after"),
    "strip_from_line": ("line", "prefix"),
    "drop_line": ("line", "through?"),
    "reframe": (),
}
# Steps that leave every line where it is. A repair that has no others is `independent` by default.
WITHIN_LINES = frozenset(
    [
        "replace_in_line",
        "set_cell",
        "set_front_matter",
        "set_in_line",
        "unset_in_line",
        "wrap_in_line",
        "strip_from_line",
        "reframe",
    ]
)
COMMON_KEYS = ("for", "select", "as", "let", "when", "unless", "outside")
TEMPLATES = ("text", "to", "old", "new")
PLAIN_TEXT = ("encoding", "before", "after", "prefix")
OF_THE_WHOLE_TARGET = ("rounds", "backup_root", "backup_manifest")


def define_repair(definitions: Definitions, name: str, place: Place) -> Repair:
    """Defines a repair. Whether it may leave the target is decided once the policy is linked."""
    clause, lower = Clause([place]), definitions.lower
    steps = nodes.ListOf(tuple(_step(lower, step) for step in place.each("steps")))
    detail = lower.template(place.child("detail")) if place.has("detail") else NULL
    remedy = bind(lower.steps(clause), map_of({"steps": steps, "detail": detail}))
    items_name = place.get("together")
    applies = only_if(lower.conditions(clause), TRUE, FALSE) if items_name else lower.guarded(clause, TRUE, FALSE)
    arguments = [items_name, "findings"] if items_name else [clause.item_name]
    definitions.add(f"repair {name} applies", place, applies, [clause.item_name])
    definitions.add(f"repair {name} remedy", place, remedy, arguments)
    names = tuple(key for step in place.each("steps") for key in step.value if key in STEP_KEYS)
    description, is_safe = place.get("description").strip(), place.get("safety") == "safe"
    repair = Repair(name, description, is_safe, names, False, place.location, together=items_name is not None)
    return repair._replace(independent=place.get("independent", WITHIN_LINES.issuperset(names)))


def _step(lower: Lowering, place: Place) -> Node:
    """Evaluates to a list of steps, since a step may have `for` or `when`."""
    clause = Clause([place])
    path = clause.one_of(*STEP_KEYS)
    if path is None:
        raise place.key_error("this step does not say what to do", f"give it one of {', '.join(STEP_KEYS)}")
    name = str(path.keys[-1])
    step = {
        "name": nodes.Constant(name),
        "path": lower.template(path),
        "arguments": map_of({key: _argument(lower, key, place.child(key)) for key in _argument_keys(place, name)}),
        "outside": nodes.Constant(place.get("outside", False)),
    }
    return lower.listed(clause, map_of(step))


def _argument_keys(place: Place, name: str) -> list[str]:
    keys = []
    for wanted in STEP_KEYS[name]:
        choices = wanted.rstrip("?").split("|")
        if found := Clause([place]).one_of(*choices):
            keys.append(str(found.keys[-1]))
        elif not wanted.endswith("?"):
            raise place.child(name).key_error(f"`{name}` needs `{'` or `'.join(choices)}`")
    for key in place.value:
        if key not in (name, *keys, *COMMON_KEYS):
            raise place.child(key).key_error(f"`{name}` takes no `{key}`")
    return keys


def _argument(lower: Lowering, key: str, place: Place) -> Node:
    if key in PLAIN_TEXT:
        return nodes.Constant(place.value)
    return lower.template(place) if key in TEMPLATES else lower.value(place)


def define_repairing(definitions: Definitions, outline: Outline) -> Repairing:
    """Defines the settings of the loop. `with_scopes` fills their scopes in later."""
    place = outline.repairing
    if place is None:
        return Repairing()
    unit, units = place.get("unit", "target"), ["target", "finding", *outline["scopes"]]
    if unit not in units:
        raise place.child("unit").error(f"`unit` must be {' or '.join(units)}", did_you_mean(unit, units))
    settings = {}
    for name in (name for name in place.value if name != "unit"):
        arguments = [] if name in OF_THE_WHOLE_TARGET else ["given_path" if name == "lock" else "findings"]
        body = _setting(definitions.lower, place, name)
        settings[name] = Output(definitions.add(f"repairing {name}", place.child(name), body, arguments), None)
    return Repairing(unit, settings)


def _setting(lower: Lowering, repairing: Place, name: str) -> Node:
    place = repairing.child(name)
    if name == "rounds":
        return lower.expression(place)
    if name in ("unless", "keep_if"):
        tests = [lower.expression(test) for test in repairing.each(name)]
        return any_of(tests) if name == "unless" else all_of(tests)
    if name == "lock":
        return nodes.ListOf(tuple(_lock(lower, lock) for lock in repairing.each(name)))
    return lower.view(place) if isinstance(place.value, dict) else lower.template(place)


def _lock(lower: Lowering, place: Place) -> Node:
    """A list, since a lock may have `for` or `when`."""
    if not isinstance(place.value, dict):
        return nodes.ListOf((map_of({"file": lower.template(place)}),))
    if place.has("holds") and place.has("semaphore"):
        raise place.child("semaphore").key_error("a lock that `holds` something is a file on Windows too")
    if isinstance(holds := place.get("holds"), dict) and "pid" not in holds.values():
        raise place.child("holds").key_error("one of these keys must hold the `pid`")
    lock = {key: lower.template(place.child(key)) for key in ("file", "semaphore") if place.has(key)}
    lock |= {key: lower.expression(place.child(key)) for key in ("wait", "stale_after") if place.has(key)}
    if isinstance(holds, dict):
        lock["holds"] = map_of({key: nodes.Constant(fact) for key, fact in holds.items()})
    elif holds:
        lock["holds"] = nodes.Constant(holds)
    return lower.listed(Clause([place]), map_of(lock))


def with_scopes(definitions: Definitions, repairing: Repairing) -> Repairing:
    """A setting may read only the scope that a unit is in."""
    settings = {}
    for name, (key, _) in repairing.settings.items():
        scope = definitions.scope(key)
        if scope and name in OF_THE_WHOLE_TARGET:
            raise definitions.by_key[key].place.key_error(f"`{name}` is for the whole target, but reads `{scope}`")
        if scope and repairing.unit not in (scope, "finding"):
            raise definitions.by_key[key].place.key_error(f"`{name}` reads `{scope}`", f"set `unit: {scope}`")
        settings[name] = Output(key, scope)
    return repairing._replace(settings=settings)


def check_scopes(definitions: Definitions, rule: Rule) -> None:
    """A repair is evaluated where its finding was made."""
    for check in rule.checks:
        for key in (f"repair {name} {part}" for name in check.repairs for part in ("applies", "remedy")):
            if (scope := definitions.scope(key)) not in (None, definitions.scope(check.key)):
                raise definitions.by_key[key].place.key_error(f"this reads `{scope}`, but rule {rule.code} does not")
