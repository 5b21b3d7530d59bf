"""Puts a failed parse in the author's terms: what was found, what was wanted, and what is still open."""

from __future__ import annotations

from collections.abc import Iterator

from lark import Lark, Token, UnexpectedCharacters, UnexpectedToken

from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Span

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_ADVICE = {
    "and": "write `&&`",
    "&": "write `&&`",
    "or": "write `||`",
    "|": "write `||`",
    "not": "write `!`, as in `!(a in b)`",
    "=": "write `==` to compare",
    "is": "write `==` to compare",
    "if": "write `condition ? a : b`",
    "for": "write `list.map(x, value)`",
    "#": "a comment starts with `//`",
    **dict.fromkeys("‘’“”", "write a plain quote, `'` or `\"`"),
}


def unexpected_character(error: UnexpectedCharacters, whole: Span) -> ExpressionError:
    start = whole.start + (error.pos_in_stream or 0)
    span = Span(whole.origin, start, start + 1)
    if error.char in "'\"`":
        return ExpressionError(f"this {error.char} is not closed on its line", span)
    shown = f"`{error.char}`" if error.char.isprintable() else f"U+{ord(error.char):04X}"
    return ExpressionError(f"unexpected character {shown}", span, _ADVICE.get(error.char, ""))


def unexpected_token(error: UnexpectedToken, lark: Lark, text: str, whole: Span) -> ExpressionError:
    found = error.token
    at_end = found.type == "$END"
    start = len(text.rstrip()) if at_end else found.start_pos or 0
    before = list(lark.lex(text[:start]))
    if at_end and not before:
        return ExpressionError("the expression is empty", whole)
    opened = _open_brackets(before)
    message = f"expected {_wanted(error, opened)}, found {'the end' if at_end else f'`{found}`'}"
    if at_end and opened:
        message += f": `{opened[-1]}` is still open"
    span = Span(whole.origin, whole.start + start, whole.start + start + (1 if at_end else len(found)))
    return ExpressionError(message, span, next(_advice(found, before), ""))


def _open_brackets(tokens: list[Token]) -> list[str]:
    opened = []
    for token in tokens:
        if token in _CLOSING:
            opened.append(str(token))
        elif token in _CLOSING.values():
            opened.pop()
    return opened


def _wanted(error: UnexpectedToken, opened: list[str]) -> str:
    if "INT" in error.expected:
        return "a value"
    if "QUOTED_NAME" in error.expected:
        return "a key"
    accepted = error.interactive_parser.accepts()  # type: ignore[no-untyped-call]
    if "COLON" in accepted:
        return "an operator or `:`"
    if not opened:
        return "an operator"
    return f"an operator{', `,`' if 'COMMA' in accepted else ''} or `{_CLOSING[opened[-1]]}`"


def _advice(found: Token, before: list[Token]) -> Iterator[str]:
    if found in _ADVICE:
        yield _ADVICE[found]
    if before and before[-1] in _ADVICE:
        yield _ADVICE[before[-1]]
    if before and before[-1] == "." and found == "in":
        yield "write .`in`"
    if found == "!":
        yield "write `!(a in b)`"
