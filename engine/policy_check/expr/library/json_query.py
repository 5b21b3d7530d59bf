"""JMESPath over the language's values. Imported only when a policy uses it."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathTypeError
from jmespath.functions import Functions
from jmespath.visitor import Options, TreeInterpreter

from policy_check.base.errors import EvaluationError
from policy_check.expr.budget import ITEM_STEPS, OBJECT_STEPS, charge
from policy_check.expr.values import is_map, plain


def search(value: Any, query: str) -> Any:
    try:
        return _Interpreter(Options(custom_functions=_Functions())).visit(parsed(query), value)
    except JMESPathTypeError as error:
        wanted = " or ".join(error.expected_types)
        raise EvaluationError(f"JMESPath's `{error.function_name}` needs {wanted}, not {error.actual_type}") from None
    # The package lets Python's errors escape, as for `<` between a number and a string.
    except (TypeError, ValueError, OverflowError) as error:
        raise EvaluationError(f"JMESPath: {error}") from None


@lru_cache(maxsize=256)
def parsed(query: str) -> Any:
    try:
        return jmespath.compile(query).parsed
    except ValueError as error:
        raise EvaluationError(f"bad JMESPath query: {str(error).splitlines()[0].rstrip(':')}") from None


class _Interpreter(TreeInterpreter):
    def visit(self, node: Any, *arguments: Any, **options: Any) -> Any:
        result = super().visit(node, *arguments, **options)
        charge(OBJECT_STEPS + (ITEM_STEPS * len(result) if type(result) in (list, str) else 0))
        return result


class _Functions(Functions):
    """The package's functions know a map only as a dict."""

    def call_function(self, function_name: str, resolved_args: Any) -> Any:
        convert = plain if function_name == "to_string" else _as_dict
        return super().call_function(function_name, [convert(argument) for argument in resolved_args])


def _as_dict(value: Any) -> Any:
    return dict(value) if is_map(value) and type(value) is not dict else value
