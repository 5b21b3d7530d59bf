"""Random expressions give what the CEL project's own runtime gives."""

import random

import pytest

from policy_check.base.errors import EvaluationError
from support.expressions import evaluate, typed
from support.random_expressions import DATA, FORMS, expression

cel = pytest.importorskip("cel_expr_python.cel")


@pytest.fixture(scope="module")
def oracle():
    from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings

    extensions = [ext_bindings.ExtBindings(), ext_optional.ExtOptional(), ext_strings.ExtStrings()]
    return cel.NewEnv(variables=dict.fromkeys(DATA, cel.Type.DYN), extensions=extensions)


def theirs(oracle, text):
    result = oracle.compile(text, disable_check=True).eval(data=DATA)
    return "error" if result.type() == cel.Type.ERROR else typed(result.plain_value())


def ours(text):
    try:
        return typed(evaluate(text, **DATA))
    except EvaluationError:
        return "error"


@pytest.mark.parametrize("kind", FORMS)
def test_random_expressions_agree_with_cel(oracle, kind):
    rng = random.Random(kind)
    texts = [expression(rng, kind, depth=4) for _ in range(150)]
    expected = {text: theirs(oracle, text) for text in texts}
    assert {text: ours(text) for text in texts} == expected
    assert sum(value != "error" for value in expected.values()) > len(expected) / 3
