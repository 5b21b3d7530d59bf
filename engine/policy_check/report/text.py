"""A report for a person at a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from policy_check.report.groups import Group, groups_of
from policy_check.report.model import SEVERITIES, Finding, Report
from policy_check.report.printable import counted, printable, printable_message, without_commands
from policy_check.report.wording import (
    FAILURES_HEADING,
    HEADINGS,
    STATUS_TONES,
    failures_by_cause,
    policy_versions,
    repair_advice,
    repair_note,
    tally,
)

# Plain escape codes, since importing a terminal library would cost a third of a check's time.
STYLES = {
    "bold": "1",
    "dim": "2",
    "error": "1;31",
    "warning": "1;33",
    "info": "1;34",
    "good": "1;32",
    "added": "32",
    "removed": "31",
}
DIFF_STYLES = {"+": "added", "-": "removed", "@": "dim"}
MAX_DIFF_LINE_LENGTH = 1000
LONGEST_RUN = 7
"""Of one rule's findings. A longer run is folded to its first few."""
SHOWN_OF_A_LONG_RUN = 5


def as_text(report: Report, *, colour: bool = False, unfolded: bool = True) -> str:
    return without_commands("".join(f"{line}\n" for line in _TextForm(report, colour, unfolded).lines()))


class _TextForm:
    def __init__(self, report: Report, colour: bool, unfolded: bool) -> None:
        self.unfolded = unfolded
        self.report = report
        self.colour = colour

    def lines(self) -> Iterator[str]:
        report = self.report
        texts = [printable(text.rstrip("\n"), keep_lines=True) for text in report.texts]
        if report.quiet and texts and not report.failures and not report.was_repairing:
            yield from texts
            return
        yield from self._banner()
        sections = [*map(self._findings, SEVERITIES), self._failures(), texts, self._notices(), repair_advice(report)]
        sections += self._repair_sections()
        for section in map(list, sections):
            if section:
                yield from ["", *section]

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{printable(text)}\x1b[0m" if self.colour else printable(text)

    def _banner(self) -> Iterator[str]:
        report = self.report
        status = self._paint(report.status.upper(), STATUS_TONES.get(report.status, "error"))
        yield f"{status}  {printable(report.target)}  {self._paint(f'({policy_versions(report)})', 'dim')}"
        yield tally(report)

    def _findings(self, severity: str) -> Iterator[str]:
        findings = self.report.of_severity(severity)
        if findings:
            yield self._paint(HEADINGS[severity], "bold")
        for group in groups_of(findings):
            if group.is_background and not self.unfolded:
                yield self._heading(group, f"{counted(len(group.findings), 'note')} on finished or future work")
            else:
                yield from self._single(group) if len(group.findings) == 1 else self._several(group)
        if not self.unfolded and any(group.is_background for group in groups_of(findings)):
            yield self._paint("  --all shows the notes on finished or future work.", "dim")

    def _heading(self, group: Group, lead: str, *notes: str) -> str:
        first = group.findings[0]
        remarks = self._paint(f"({', '.join(filter(None, [first.rule, *notes]))})", "dim")
        return "  " + "  ".join(filter(None, [self._paint(first.code, first.severity), printable(lead), remarks]))

    def _single(self, group: Group) -> Iterator[str]:
        (finding,) = group.findings
        yield self._heading(group, finding.position, _times(finding), repair_note(finding))
        yield f"      {printable(finding.message)}"
        yield from self._fix(finding.fix)

    def _several(self, group: Group) -> Iterator[str]:
        findings = group.findings
        repair_notes = {repair_note(finding) for finding in findings}
        shared_note = repair_notes.pop() if len(repair_notes) == 1 else ""
        yield self._heading(group, counted(len(findings), "finding"), shared_note)
        shown = findings if self.unfolded or len(findings) <= LONGEST_RUN else findings[:SHOWN_OF_A_LONG_RUN]
        rest = len(findings) - len(shown)
        by_fix = Group(shown).by_fix()
        for number, (fix, own) in enumerate(by_fix.items(), 1):
            for finding in own:
                notes = ", ".join(filter(None, [_times(finding), "" if shared_note else repair_note(finding)]))
                parts = [finding.position and self._paint(finding.position, "dim"), printable(finding.message)]
                yield "      " + "  ".join(filter(None, [*parts, notes and self._paint(f"({notes})", "dim")]))
            if rest and number == len(by_fix):
                yield self._paint(f"      ... and {rest:,} more, which --all shows", "dim")
            yield from self._fix(fix)

    def _fix(self, fix: str | None) -> Iterator[str]:
        if fix:
            yield f"      {self._paint('Fix:', 'dim')} {printable(fix)}"

    def _failures(self) -> Iterator[str]:
        if self.report.failures:
            yield self._paint(FAILURES_HEADING, "bold")
        for cause, codes in failures_by_cause(self.report).items():
            yield f"  {self._paint(codes, 'error')}"
            yield f"      {printable(cause)}"

    def _notices(self) -> Iterator[str]:
        for notice in self.report.notices:
            yield f"{self._paint('Note:', 'bold')} {printable_message(notice)}"

    def _repair_sections(self) -> Iterator[list[str]]:
        report = self.report
        if report.repairs_performed:
            yield [self._paint("Repairs", "bold"), *self._attempts(report.repairs_performed, "done")]
            if any(attempt["success"] for attempt in report.repairs_performed):
                yield [f"To take them back: policy-check undo {report.run_id}"]
        if report.repairs_planned:
            yield [self._paint("Planned repairs", "bold"), *self._attempts(report.repairs_planned, "would do")]
            yield from (list(self._change(change)) for change in report.changes_planned)
            yield ["This was a dry run: nothing was written."]

    def _attempts(self, attempts: Sequence[Mapping[str, Any]], success: str) -> Iterator[str]:
        """Repairs that failed together share one statement of the cause."""
        done, not_done = self._paint(success, "good"), self._paint("not done".ljust(len(success)), "error")
        for attempt, following in zip(attempts, [*attempts[1:], {}], strict=True):
            outcome = done if attempt["success"] else not_done
            yield f"  {outcome}  {printable(attempt['action'])}  {printable(attempt.get('path', ''))}".rstrip()
            if attempt["success"] or attempt["error"] != following.get("error"):
                note = attempt.get("error") or attempt.get("detail", "")
                yield from (f"      {line}" for line in printable(note, keep_lines=True).splitlines())

    def _change(self, change: Mapping[str, Any]) -> Iterator[str]:
        yield self._paint(f"{change['path']}: {change['summary']}", "bold")
        for line in change.get("diff", "").split("\n")[:-1]:
            style = DIFF_STYLES.get(line[:1])
            pieces = _shortened(line.removesuffix("\r")).split("\t")
            yield "\t".join(self._paint(piece, style) if style else printable(piece) for piece in pieces)


def _shortened(line: str) -> str:
    hidden = len(line) - MAX_DIFF_LINE_LENGTH
    return f"{line[:MAX_DIFF_LINE_LENGTH]}... ({hidden:,} more characters)" if hidden > 0 else line


def _times(finding: Finding) -> str:
    occurrences = finding.details.get("occurrences")
    return f"{occurrences:,} times" if isinstance(occurrences, int) else ""
