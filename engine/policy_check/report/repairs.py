"""What the text form says about repairs that were made, or that a dry run would make."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from policy_check.report.model import Report
from policy_check.report.printable import printable

Paint = Callable[[str, str], str]
DIFF_STYLES = {"+": "added", "-": "removed", "@": "dim"}
MAX_LINE_LENGTH = 1000


def repair_sections(report: Report, paint: Paint) -> Iterator[list[str]]:
    if report.repairs_performed:
        yield [paint("Repairs", "bold"), *_attempts(report.repairs_performed, "done", paint)]
        if any(attempt["success"] for attempt in report.repairs_performed):
            yield [f"To take them back: policy-check undo {report.run_id}"]
    if report.repairs_planned:
        yield [paint("Planned repairs", "bold"), *_attempts(report.repairs_planned, "would do", paint)]
        yield from (list(_change(change, paint)) for change in report.changes_planned)
        yield ["This was a dry run: nothing was written."]


def _attempts(attempts: Sequence[Mapping[str, Any]], success: str, paint: Paint) -> Iterator[str]:
    """Repairs that failed together share one statement of the cause."""
    for attempt, following in zip(attempts, [*attempts[1:], {}], strict=True):
        outcome = paint(success, "good") if attempt["success"] else paint("not done".ljust(len(success)), "error")
        yield f"  {outcome}  {printable(attempt['action'])}  {printable(attempt.get('path', ''))}".rstrip()
        if attempt["success"] or attempt["error"] != following.get("error"):
            note = attempt.get("error") or attempt.get("detail", "")
            yield from (f"      {line}" for line in printable(note, keep_lines=True).splitlines())


def _change(change: Mapping[str, Any], paint: Paint) -> Iterator[str]:
    yield paint(f"{change['path']}: {change['summary']}", "bold")
    for line in change.get("diff", "").split("\n")[:-1]:
        style = DIFF_STYLES.get(line[:1])
        pieces = _shortened(line.removesuffix("\r")).split("\t")
        yield "\t".join(paint(piece, style) if style else printable(piece) for piece in pieces)


def _shortened(line: str) -> str:
    hidden = len(line) - MAX_LINE_LENGTH
    return f"{line[:MAX_LINE_LENGTH]}... ({hidden:,} more characters)" if hidden > 0 else line
