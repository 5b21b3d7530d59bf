import subprocess
import sys

import pytest

from policy_check.base.errors import AccessError, EvaluationError, LimitError
from policy_check.base.lazy import LazyMap, field
from policy_check.expr.compiler import Program
from policy_check.expr.parser import parse
from support.expressions import evaluate, load, marked

ITEM = {"files": ["a"], "owner": None, "count": 1}


class Failing(LazyMap):
    def __init__(self, error):
        self.error = error

    @field
    def text(self):
        raise self.error


@pytest.mark.parametrize(
    ("text", "at", "message"),
    [
        ("size(item.file)", "file", "no key `file`; did you mean `files`?"),
        ("item.owner.name", "name", "cannot read `name` of null"),
        ("item.files.name", "name", "cannot read `name` of a list"),
        ("item.files[3]", "[3]", "no index 3 in a list of 1"),
        ("item[1]", "[1]", "no key `1` (an int)"),
        ("item.count + 'a'", "+", "cannot add int and string"),
        ("item.count * 0.5", "*", "cannot multiply int and double; convert one with `double()` or `int()`"),
        ("item.owner < 1", "<", "cannot compare null and int"),
        ("1 / (item.count - 1)", "/", "division by zero"),
        ("item.files && true", "files", "a condition must be a bool, not a list"),
        ("item.?owner ? 1 : 2", "owner", "a condition must be a bool, not an optional; use `orValue` or `hasValue`"),
        ("item.count.orValue(1)", "count", "expected an optional, such as `a.?b`, not an int"),
        ("item.?size.value()", "value", "the optional has no value"),
        ("item.owner.map(x, x)", "map", "the target of `map` must be a list or a map, not null"),
        ("item.count.trim()", "trim", "the target of `trim` must be a string, not an int"),
        ("'a'.replace('a', 1)", "replace", "argument 2 of `replace` must be a string, not an int"),
        ("'a' in 'abc'", "in", "`in` needs a list or a map, not a string; to search a string, use `contains`"),
        ("int('7a')", "int", "cannot convert `7a` to an int"),
        ("item.cont > 0 && item.count > 0", "cont", "no key `cont`; did you mean `count`?"),
        ("[item, {'cont': 1}].all(x, x.cont > 0)", "cont", "no key `cont`; did you mean `count`?"),
        ("cel.bind(x, item.owner.name, true && x)", "name", "cannot read `name` of null"),
    ],
)
def test_a_failure_says_where_and_why(text, at, message):
    with pytest.raises(EvaluationError) as caught:
        evaluate(text, item=ITEM)
    assert (marked(text, caught.value.span), str(caught.value)) == (at, message)


def test_the_innermost_position_survives_views_and_functions():
    class Views(dict):
        def __missing__(self, name):
            return module.call(name, self)

    program = Program(["view"], {"pick": 1})
    program.define("rule", [], parse("view > 0 || false", origin=1))
    program.define("view", [], parse("pick({})", origin=2))
    program.define("pick", ["m"], parse("m.key", origin=3))
    module = load(program)
    with pytest.raises(EvaluationError) as caught:
        module.call("rule", Views())
    assert caught.value.span == (3, 2, 5)


def test_the_error_of_a_bare_function_can_be_explained_later():
    program = Program([], {})
    program.define("main", ["record"], parse("record.seq"))
    module = load(program)
    with pytest.raises(TypeError) as caught:
        module.function("main")({}, None)
    assert str(module.explain(caught.value)) == "cannot read `seq` of null"


@pytest.mark.parametrize("text", ["file.text == '' || true", "[1, 2].exists(n, n == 2 || file.text == '')"])
@pytest.mark.parametrize("kind", [LimitError, AccessError])
def test_limits_and_refused_access_are_never_absorbed(text, kind):
    with pytest.raises(kind):
        evaluate(text, file=Failing(kind("stop")))
    assert evaluate(text, file=Failing(EvaluationError("absorbed"))) is True


def test_a_bug_in_a_source_is_not_blamed_on_the_policy():
    with pytest.raises(KeyError, match="bug"):
        evaluate("file.text", file=Failing(KeyError("bug")))


def test_running_needs_no_parser_compiler_or_heavy_library():
    script = "import sys, policy_check.expr.runtime; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    heavy = {"lark", "regex", "jsonschema", "jmespath", "policy_check.expr.nodes"}
    assert heavy.isdisjoint(loaded)
