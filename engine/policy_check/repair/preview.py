"""What `--dry-run` shows: an overlay's differences, each as a unified diff or a one-line summary."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO

from policy_check.base.limits import MEBIBYTE
from policy_check.repair.differences import Difference, ancestors, differences
from policy_check.report.printable import counted
from policy_check.snapshot.decoding import decode, detect_encoding
from policy_check.snapshot.records.frames import MAGIC
from policy_check.snapshot.records.lines import LineReader
from policy_check.tree import paths
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Tree

MAX_TEXT_BYTES = 2 * MEBIBYTE
MAX_DIFF_LINES = 2000
LINE = re.compile(r"[^\n]*\n|[^\n]+")


def preview(overlay: Overlay, target: str) -> list[dict[str, Any]]:
    """One entry for each file, and for each outermost folder that is moved, made or discarded.

    Only `diff` holds any of a file's content.
    """

    def shown(path: str) -> str:
        return paths.relative_to(target, path)

    found = {difference.path: difference for difference in differences(overlay)}
    moved = {each.origin for each in found.values() if each.origin != each.path}
    files_in = Counter(folder for each in found.values() if each.before == "file" for folder in ancestors(each.path))
    entries = []
    for each in found.values():
        parent = found.get(next(ancestors(each.path)))
        displaced = each.before and each.origin != each.path and each.path not in moved
        if displaced and not (parent and parent.before == "folder"):
            entries.append(
                {"path": shown(each.path), "change": "discard", "summary": _discarded(each, files_in[each.path])}
            )
        if each.after and not _comes_with(parent, each):
            entries.append(_arrival(overlay, each, shown))
    return entries


def _comes_with(parent: Difference | None, child: Difference) -> bool:
    """Whether the child merely moves with its folder."""
    if parent is None or parent.origin is None or child.digest is not None:
        return False
    return child.origin == paths.join(parent.origin, paths.split(child.path)[1])


def _discarded(gone: Difference, files: int) -> str:
    if gone.before != "folder":
        return f"the {gone.before} goes to the backup store"
    return f"the folder goes to the backup store, with {counted(files, 'file')}"


def _arrival(overlay: Overlay, new: Difference, shown: Callable[[str], str]) -> dict[str, Any]:
    entry: dict[str, Any] = {"path": shown(new.path)}
    if new.origin is None:
        entry |= {"change": "create", "summary": f"new {new.after}"}
    elif new.origin == new.path:
        entry |= {"change": "edit", "summary": "edited"}
    else:
        entry |= {"change": "move", "from": shown(new.origin), "summary": f"moved from {shown(new.origin)}"}
    return entry if new.digest is None else entry | _content_change(overlay, new, entry["summary"], shown)


def _content_change(overlay: Overlay, new: Difference, summary: str, shown: Callable[[str], str]) -> dict[str, str]:
    old_size = f"{overlay.base.facts(new.origin).size:,} to " if new.origin else ""
    summary += f", {old_size}{overlay.facts(new.path).size:,} bytes"
    old_text = _text(overlay.base, new.origin) if new.origin else ""
    new_text = _text(overlay, new.path)
    if old_text is None or new_text is None:
        return {"summary": f"{summary} (too large to show, or not text)"}
    if old_text == new_text:
        return {"summary": f"{summary} (the text stays the same)" if new.origin else summary}
    names = f"a/{shown(new.origin)}" if new.origin else "/dev/null", f"b/{shown(new.path)}"
    return {"summary": summary, "diff": "".join(unified_diff(old_text, new_text, *names))}


def _text(tree: Tree, path: str) -> str | None:
    with tree.open(path) as file:
        is_compressed = file.read(len(MAGIC)) == MAGIC
        file.seek(0)
        content = _decompressed(path, file) if is_compressed else file.read(MAX_TEXT_BYTES + 1)
    if len(content) > MAX_TEXT_BYTES or "\0" in decode(content).text:
        return None
    return content.decode(detect_encoding(content)[0], "replace")


def _decompressed(path: str, file: BinaryIO) -> bytes:
    """The lines of the sound frames, until there are too many to show."""
    content = bytearray()
    for lines in LineReader(path, compressed=True).complete_lines(file):
        content += b"".join(lines)
        if len(content) > MAX_TEXT_BYTES:
            break
    return bytes(content)


def unified_diff(old: str, new: str, old_name: str, new_name: str) -> Iterator[str]:
    lines = list(difflib.unified_diff(LINE.findall(old), LINE.findall(new), old_name, new_name))
    for line in lines[:MAX_DIFF_LINES]:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
    if len(lines) > MAX_DIFF_LINES:
        yield f"\\ {len(lines) - MAX_DIFF_LINES} more lines are not shown\n"
