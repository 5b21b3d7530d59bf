"""Syntax trees to one Python code object, with a function for each definition."""

from __future__ import annotations

import marshal
from collections.abc import Collection, Mapping, Sequence

from policy_check.expr.codegen import Symbols, Translator, Value, render
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Node
from policy_check.expr.runtime import Compiled, Site

__all__ = ["Compiled", "Program"]


class Program:
    """`names` are the globals that expressions may read; `functions`, the policy's own and their argument counts."""

    def __init__(self, names: Collection[str], functions: Mapping[str, int]) -> None:
        self._symbols = Symbols(names, functions)
        self._lines: list[tuple[str, Site]] = []

    def define(self, key: str, arguments: Sequence[str], body: Node) -> None:
        """Adds a definition, or raises ExpressionError and adds nothing. A function's key is its name."""
        code = Translator(self._symbols)
        variables = [code.variable() for _ in arguments]
        code.scope = {name: Value(variable) for name, variable in zip(arguments, variables, strict=True)}
        try:
            self._lines += list(render(code.function(self._symbols.definition(key), ["env", *variables], body)))
        except RecursionError:
            raise ExpressionError("nested too deeply", body.span, "move a part to a view or a function") from None
        self._symbols.result_types[key] = code.result_type

    def build(self) -> Compiled:
        source = "\n".join(text for text, _ in self._lines)
        return Compiled(
            code=compile(source, "<policy>", "exec", dont_inherit=True),
            constants=dict(self._symbols.constants),
            definitions=dict(self._symbols.definitions),
            sites=marshal.dumps([site for _, site in self._lines]),
        )
