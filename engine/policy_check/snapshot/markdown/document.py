"""A Markdown file. Each field is parsed when a rule first reads it."""

from __future__ import annotations

from functools import cached_property

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.base.lazy import field
from policy_check.snapshot.markdown.body import Body, Part
from policy_check.snapshot.markdown.front_matter import FrontMatter, FrontMatterFault
from policy_check.snapshot.text import Text


class Markdown(Text):
    @field
    def front_matter(self) -> FrontMatter:
        return FrontMatter(self.text, self._refuse_front_matter)

    @field
    def front_matter_at(self) -> dict[str, Part]:
        return {key: {"path": self.path, "line": line} for key, line in self.front_matter.key_lines().items()}

    @field
    def front_matter_error(self) -> Part | None:
        fault = self.front_matter.fault()
        return None if fault is None else {"path": self.path, "line": fault.line, "message": fault.message}

    @field
    def lines(self) -> list[Part]:
        kinds = ["front_matter"] * self.front_matter.line_count() + [*self._body.kinds]
        return [
            {"path": self.path, "line": number, "text": text, "kind": kind}
            for number, (text, kind) in enumerate(zip(self._rows, kinds, strict=True), 1)
        ]

    @field
    def prose(self) -> list[Part]:
        return self._body.prose()

    @field
    def headings(self) -> list[Part]:
        return self._body.headings

    @field
    def checkboxes(self) -> list[Part]:
        return self._body.checkboxes()

    @field
    def tables(self) -> list[Part]:
        return self._body.tables()

    @field
    def fields(self) -> list[Part]:
        return self._body.fields(self.tables)

    @field
    def links(self) -> list[Part]:
        return self._body.links()

    @field
    def details(self) -> list[Part]:
        return self._body.details()

    def refuse_past_limits(self) -> None:
        self._refuse_more_lines_than(limits.MAX_MARKDOWN_LINES)
        if len(self.decoded.text) > limits.MAX_MARKDOWN_LENGTH:
            raise LimitError(f"{self.path} is longer than the limit of {limits.MAX_MARKDOWN_LENGTH:,} characters")

    def _refuse_front_matter(self, fault: FrontMatterFault | None) -> None:
        if fault:
            # The parser's message may quote the file.
            cause = "" if self.private else f": {fault.message}"
            self.refuse_unless_handled("front matter", f"line {fault.line}: its front matter is faulty{cause}")

    @cached_property
    def _body(self) -> Body:
        if self.front_matter.may_hide_prose() and not self.snapshot.is_handled(self.absolute_path, "hidden prose"):
            self._refuse_front_matter(self.front_matter.fault())
        skipped = self.front_matter.line_count()
        return Body(self.path, self._rows[skipped:], first_line=skipped + 1)
