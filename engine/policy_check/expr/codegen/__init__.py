"""Writes the Python for a syntax tree.

Whatever can fail gets a line of its own, so that a traceback's line number leads back to the author's text. No text
of a policy is ever part of the source: variables are numbered, and constants are globals filled in from a table.
Generated code can use the names in `values.py` and `operations.py`.

To add a kind of node, register a function with `translate`, in a module that is imported here.
"""

from policy_check.expr.codegen import access, calls, control, data, loops, operators, slots
from policy_check.expr.codegen.translator import Symbols, Translator, translate
from policy_check.expr.codegen.writer import Value, render

__all__ = [
    "Symbols",
    "Translator",
    "Value",
    "access",
    "calls",
    "control",
    "data",
    "loops",
    "operators",
    "render",
    "slots",
    "translate",
]
