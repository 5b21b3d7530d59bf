"""Text to syntax tree, for expressions and for templates."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import cast

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from policy_check.base.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH
from policy_check.expr import syntax_errors
from policy_check.expr.analysis import children
from policy_check.expr.builder import PARSING, Builder
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Node, Span, Template

_TEXT_BRACE = re.compile(r"\{\{|\}\}|[{}]")


def parse(text: str, origin: int = 0) -> Node:
    """`origin` goes into every span, for the caller to tell its texts apart."""
    return _parse(text, Span(origin, 0, len(text)))


def parse_template(text: str, origin: int = 0) -> Template:
    parts: list[str | Node] = []
    literal, position = "", 0
    while brace := _TEXT_BRACE.search(text, position):
        literal += text[position : brace.start()]
        position = brace.end()
        if brace[0] == "}":
            raise ExpressionError("this `}` closes nothing", Span(origin, *brace.span()), "write `}}` for a brace")
        if brace[0] == "{":
            inside = Span(origin, position, _closing_brace(text, Span(origin, *brace.span())))
            parts += literal, _parse(text[inside.start : inside.end], inside)
            literal, position = "", inside.end + 1
        else:
            literal += brace[0][0]
    parts.append(literal + text[position:])
    return Template(tuple(part for part in parts if part != ""), span=Span(origin, 0, len(text)))


@cache
def _lark() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(
        grammar, start="expression", parser="lalr", lexer="basic", transformer=Builder(), maybe_placeholders=False
    )


def _parse(text: str, whole: Span) -> Node:
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(f"longer than {MAX_EXPRESSION_LENGTH:,} characters", whole, "put data under `constants`")
    PARSING.set(whole)
    try:
        node = cast(Node, _lark().parse(text))
    except UnexpectedCharacters as error:
        raise syntax_errors.unexpected_character(error, whole) from None
    except UnexpectedToken as error:
        raise syntax_errors.unexpected_token(error, _lark(), text, whole) from None
    if len(text) > MAX_EXPRESSION_DEPTH:
        _check_depth(node)
    return node


def _check_depth(node: Node) -> None:
    level = [node]
    for _ in range(MAX_EXPRESSION_DEPTH):
        level = [child for parent in level for child in children(parent)]
        if not level:
            return
    raise ExpressionError(f"nested more than {MAX_EXPRESSION_DEPTH} deep", level[0].span, "name some of the parts")


@cache
def _brace_or_quoted() -> re.Pattern[str]:
    quoted = (_lark().get_terminal(name).pattern.to_regexp() for name in ("STRING", "QUOTED_NAME"))
    return re.compile("|".join([*quoted, "[{}]"]))


def _closing_brace(text: str, opening: Span) -> int:
    depth = 0
    for token in _brace_or_quoted().finditer(text, opening.start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.start()
    raise ExpressionError("this `{` is not closed", opening, "write `{{` for a brace")
