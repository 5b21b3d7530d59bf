"""The table of library functions.

A function's annotations are its signature in the language: generated code checks the arguments against them, and
relies on the result's. A parameter named `regex` or `query` is checked at load when it is given as a literal.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

_PARAMETER_TYPES = {"bool": "bool", "int": "int", "str": "string", "list": "list", "Map": "map", "Number": "number"}
_RESULT_TYPES = {"bool": "bool", "int": "int", "float": "double", "str": "string", "list": "list", "Map": "map"}


class Function(NamedTuple):
    symbol: str
    run: Callable[..., Any]

    def parameters(self) -> dict[str, str]:
        """Each parameter's type. `| None` only marks one that may be left out."""
        return {
            name: _PARAMETER_TYPES.get(annotation.removesuffix(" | None").partition("[")[0], "any")
            for name, annotation in self.run.__annotations__.items()
            if name != "return"
        }

    def required(self) -> int:
        return self.run.__code__.co_argcount - len(self.run.__defaults__ or ())

    def result(self) -> str:
        annotation = self.run.__annotations__["return"]
        return "any" if "|" in annotation else _RESULT_TYPES.get(annotation.partition("[")[0], "any")


FUNCTIONS: dict[str, Function] = {}


def function(name: str) -> Callable[[F], F]:
    def register(run: F) -> F:
        FUNCTIONS[name] = Function(f"f_{name.replace('.', '_')}", run)
        return run

    return register
