"""Syntax trees to Python code, with a function for each definition."""

from __future__ import annotations

import marshal
import zlib
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise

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
        self._lines: list[tuple[str, Site]] = []
        self._part_starts = [0]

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
        if len(self._lines) - self._part_starts[-1] > _LINES_PER_PART:
            self._part_starts.append(len(self._lines))

    def build(self) -> Compiled:
        texts = [text for text, _ in self._lines]
        # The empty lines keep each part's line numbers those of `sites`.
        parts = (
            "\n" * start + "\n".join(texts[start:end]) for start, end in pairwise([*self._part_starts, len(texts)])
        )
        return Compiled(
            code=[marshal.dumps(compile(part, "<policy>", "exec", dont_inherit=True)) for part in parts],
            constants=dict(self._symbols.constants),
            definitions=dict(self._symbols.definitions),
            sites=zlib.compress(marshal.dumps([site for _, site in self._lines])),
        )
