"""The CEL project's conformance cases, where a copy converted to JSON lies beside the checkout."""

import json
from pathlib import Path

import pytest

from policy_check.base.errors import EvaluationError
from policy_check.expr.errors import ExpressionError
from support.expressions import evaluate, typed

CASES = Path(__file__).parents[4] / "shared/corpus/cel/cases.json"
SUPPORTED = {"dyn", "strings", "optional", "bind", "two_var", "backtick"}


def cases():
    if not CASES.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason="the conformance cases are not here"))]
    every = json.loads(CASES.read_text(encoding="utf-8"), object_hook=lambda data: data.get("$double", data))
    return [
        pytest.param(case, id=f"{case['file']}/{case['section']}/{case['name']}")
        for case in every
        if set(case["needs"]) <= SUPPORTED
    ]


@pytest.mark.parametrize("case", cases())
def test_case_gives_the_value_or_error_that_cel_gives(case):
    if not case.get("error"):
        assert typed(evaluate(case["expr"], **case["bindings"])) == typed(case["value"])
        return
    with pytest.raises((EvaluationError, ExpressionError)) as caught:
        evaluate(case["expr"], **case["bindings"])
    assert ("unknown function" in str(caught.value)) == ("f_unknown" in case["expr"])
