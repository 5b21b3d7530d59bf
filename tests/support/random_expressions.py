"""Random expressions over the names in `DATA`, of which some fail."""

import re

DATA = {"n": 3, "d": 2.5, "s": "aé", "t": True, "z": None, "l": [1, 0, -2], "w": [1, "a", 1.0, True], "m": {"a": 1}}

# A `<kind>` in a form stands for a smaller expression, which usually has that kind.
FORMS = {
    "int": [
        *(f"(<int> {operator} <int>)" for operator in "+-*/%"),
        *("(-(<int>))", "size(<list>)", "size(<string>)", "int(<double> + 0.0)", "<list>[<int>]", "<map>.a"),
        *("<map>[<string>]", "m.?b.orValue(<int>)", "l[?(<int> + 0)].orValue(<int>)"),
    ],
    "double": [*(f"(<double> {operator} <double>)" for operator in "+-*/"), "double(<int>)"],
    "string": ["(<string> + <string>)", "string(<int> + 0)", "<string>.upperAscii()", "<string>.trim()"],
    "bool": [
        *(f"(<{kind}> {test} <{kind}>)" for test in ("<", "<=", ">", ">=") for kind in ("int", "string", "any")),
        *("(<any> == <any>)", "(<any> != <any>)", "(<int> == <double>)", "(<any> in <list>)", "(<string> in <map>)"),
        *("(<bool> && <bool>)", "(<bool> || <bool> || <bool>)", "(<bool> && <bool> || <bool>)", "(!(<bool>))"),
        *("<list>.all(n, <bool>)", "<list>.exists(n, <bool>)", "<list>.exists_one(n, <bool>)", "has({'a': <any>}.a)"),
        *("<string>.contains(<string>)", "<string>.startsWith(<string>)", "<string>.matches('^a\\\\w*$')"),
    ],
    "list": [
        *("[<any>, <int>]", "(<list> + <list>)", "<list>.filter(n, <bool>)", "<list>.map(n, <int>)"),
        *("<list>.map(n, <bool>, <any>)", "[?m.?a, ?m.?b, <any>]"),
    ],
    "map": ["{'a': <int>}", "{'a': <any>, 'b': <any>}"],
}
LEAVES = {
    "int": ["n", "n", "(0)", "(1)", "(-7)", "(2)", "(9223372036854775807)"],
    "double": ["d", "(0.0)", "(1.0)", "(-1.5)"],
    "string": ["s", "''", "'a'", "'b'"],
    "bool": ["t", "t", "true", "false", "(1 / 0 > 0)"],
    "list": ["l", "w", "[]", "['a', 'b']"],
    "map": ["m", "{}"],
}
OF_ANY_KIND = ["(<bool> ? <{0}> : <{0}>)", "cel.bind(t, <bool>, <{0}>)", "cel.bind(n, <int>, <{0}>)"]


def expression(rng, kind, depth):
    if kind == "any" or rng.random() < 0.04:
        kind = rng.choice([*FORMS, "null"])
    if kind == "null":
        return rng.choice(["z", "dyn(null)"])
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES[kind])
    text = rng.choice(OF_ANY_KIND).format(kind) if rng.random() < 0.25 else rng.choice(FORMS[kind])
    return re.sub(r"<([a-z]+)>", lambda hole: expression(rng, hole[1], depth - 1), text)
