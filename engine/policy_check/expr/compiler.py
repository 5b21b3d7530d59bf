"""Syntax trees to Python code, with a function for each definition."""

from __future__ import annotations

import marshal
from collections.abc import Collection, Iterable, Mapping, Sequence

from policy_check.base.lazy import Packed
from policy_check.expr.codegen import Symbols, Translator, Value, render
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Node
from policy_check.expr.runtime import Compiled, Site

__all__ = ["Compiled", "Program"]

_LINES_PER_PART = 1000
"""Python takes over 60 MB to compile a large policy in one piece."""


class Program:
    """`names` are the globals that expressions may read; `functions`, the policy's own and their argument counts."""

    def __init__(self, names: Collection[str], functions: Mapping[str, int]) -> None:
        self._symbols = Symbols(names, functions)
        self._lines: dict[str, list[tuple[str, Site]]] = {}

    def define(self, key: str, arguments: Sequence[str], body: Node) -> None:
        """Adds a definition, or raises ExpressionError and adds nothing. A function's key is its name."""
        code = Translator(self._symbols)
        variables = [code.variable() for _ in arguments]
        code.scope = {name: Value(variable) for name, variable in zip(arguments, variables, strict=True)}
        try:
            self._lines[key] = list(render(code.function(self._symbols.definition(key), ["env", *variables], body)))
        except RecursionError:
            raise ExpressionError("nested too deeply", body.span, "move a part to a view or a function") from None
        self._symbols.result_types[key] = code.result_type

    def build(self, rare: Collection[str] = ()) -> Compiled:
        """`rare` are the keys of definitions that most runs do not need. No other definition may call them."""
        sites: list[Site] = []
        code = _compile((lines for key, lines in self._lines.items() if key not in rare), sites)
        rare_code = _compile((lines for key, lines in self._lines.items() if key in rare), sites)
        symbols = self._symbols
        return Compiled(dict(symbols.definitions), dict(symbols.constants), code, Packed(rare_code), Packed(sites))


def _compile(definitions: Iterable[list[tuple[str, Site]]], sites: list[Site]) -> list[bytes]:
    """Compiles the definitions in parts, and adds the site of each line to `sites`."""
    parts: list[list[str]] = []
    for lines in definitions:
        if not parts or len(parts[-1]) > _LINES_PER_PART:
            # The empty lines keep each part's line numbers those of `sites`.
            parts.append(["\n" * len(sites)])
        parts[-1] += (f"{text}\n" for text, _ in lines)
        sites += (site for _, site in lines)
    return [marshal.dumps(compile("".join(part), "<policy>", "exec", dont_inherit=True)) for part in parts]
