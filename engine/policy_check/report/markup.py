"""Building HTML in which text stays text: whatever is not markup already is escaped."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from policy_check.report.printable import printable


class Html(str):
    def __html__(self) -> str:
        """How template engines tell markup from text."""
        return self


Content = str | Iterable["Content"] | None


def tag(selector: str, *content: Content, **attributes: str | bool) -> Html:
    """`tag("p.note.small", text)` is a paragraph with two classes."""
    name, *classes = selector.split(".")
    attributes = {"class": " ".join(classes), **attributes}
    written = (
        f" {key}" if value is True else f' {key}="{escape(printable(value))}"'
        for key, value in attributes.items()
        if value
    )
    return Html(f"<{name}{''.join(written)}>{joined(content)}</{name}>")


def joined(content: Content) -> Html:
    if hasattr(content, "__html__"):
        return Html(content)
    if isinstance(content, str):
        return Html(escape(printable(content, keep_lines=True)))
    return Html("".join(map(joined, content or ())))
