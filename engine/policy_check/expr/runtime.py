"""Runs compiled expressions. A check with a cached policy imports this, and neither the parser nor the compiler."""

import marshal
from collections.abc import Callable, Mapping
from functools import cached_property
from types import CodeType, FrameType, TracebackType
from typing import Any

from policy_check.base.errors import EvaluationError, LimitError
from policy_check.base.lazy import Packed
from policy_check.expr import operations, values
from policy_check.expr.budget import ERROR_STEPS, Budget, charge
from policy_check.expr.library import FUNCTIONS

# A key lookup is a bare subscript, so these stand for an EvaluationError until someone has to read it.
_FAILURES = (EvaluationError, LookupError, TypeError)

UNSET = object()
"""What a lazy variable or a slot holds until it is read."""

# Where a generated line came from; and if it is a subscript, the variables that hold its target and key.
Site = tuple[tuple[int, int, int] | None, tuple[str, str] | None]


class Compiled:
    """A program that can be pickled. Its code is given in marshalled parts; `rare_code` is loaded only if called."""

    def __init__(
        self,
        definitions: dict[str, str],
        constants: dict[str, Any],
        code: list[bytes],
        rare_code: Packed[list[bytes]],
        sites: Packed[list[Site]],
    ) -> None:
        self.definitions, self.constants, self._rare_code, self.sites = definitions, constants, rare_code, sites
        self.code: list[CodeType] = list(map(marshal.loads, code))

    def __reduce__(self) -> tuple[Any, ...]:
        code = list(map(marshal.dumps, self.code))
        return Compiled, (self.definitions, self.constants, code, self._rare_code, self.sites)

    @cached_property
    def rare_code(self) -> list[CodeType]:
        return list(map(marshal.loads, self._rare_code.value))


class Module:
    def __init__(self, compiled: Compiled, budget: Budget) -> None:
        self.budget = budget
        self._compiled = compiled
        self._globals: dict[str, Any] = {
            **vars(values),
            **vars(operations),
            **{function.symbol: function.run for function in FUNCTIONS.values()},
            **compiled.constants,
            "FAILURES": _FAILURES,
            "UNSET": UNSET,
            "explain": self.explain,
            "budget": budget,
        }
        for part in compiled.code:
            exec(part, self._globals)

    def call(self, key: str, env: Mapping[str, Any] | list[Any], *arguments: Any) -> Any:
        """The value of a definition. `env` holds the global names."""
        function = self.function(key)
        try:
            return function(env, *arguments)
        except Exception as error:
            explained = self.explain(error)
            if explained is error:
                raise
            raise explained from None

    def function(self, key: str) -> Callable[..., Any]:
        """The bare `function(env, *arguments)`, for hot loops. Pass whatever it raises through `explain`."""
        symbol = self._compiled.definitions[key]
        if symbol not in self._globals:
            for part in self._compiled.rare_code:
                exec(part, self._globals)
        function: Callable[..., Any] = self._globals[symbol]
        return function

    def explain(self, error: Exception) -> Exception:
        """The user's error for one that generated code raised, with the innermost position; any other as it is."""
        if isinstance(error, RecursionError):
            return LimitError("a value or a chain of definitions is nested too deeply")
        if isinstance(error, MemoryError):
            return LimitError("the expression ran out of memory")
        place = self._innermost(error.__traceback__)
        if place is None or not isinstance(error, _FAILURES):
            return error
        charge(ERROR_STEPS)
        span, subscript = self._compiled.sites.value[place.tb_lineno - 1]
        if subscript and not isinstance(error, EvaluationError):
            error = _failed_lookup(place.tb_frame, subscript) or error
        if isinstance(error, EvaluationError) and error.span is None:
            error.span = span
        return error

    def _innermost(self, traceback: TracebackType | None) -> TracebackType | None:
        generated = None
        while traceback:
            if traceback.tb_frame.f_globals is self._globals:
                generated = traceback
            traceback = traceback.tb_next
        return generated


def _failed_lookup(frame: FrameType, subscript: tuple[str, str]) -> EvaluationError | None:
    """Repeats a subscript the slow way, which says what is wrong."""
    variables = frame.f_locals
    target, key = (variables[name] if name in variables else frame.f_globals[name] for name in subscript)
    try:
        values.look_up(target, key)
    except EvaluationError as error:
        return error
    return None
