"""A mistake in the text of an expression, found before it runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from policy_check.base.errors import PolicyCheckError

if TYPE_CHECKING:
    from policy_check.expr.nodes import Span


class ExpressionError(PolicyCheckError):
    """`span` is where the mistake is, and `hint` is what to try instead, or the empty string."""

    def __init__(self, message: str, span: Span | None = None, hint: str = "") -> None:
        super().__init__(message, hint)
        self.span = span
