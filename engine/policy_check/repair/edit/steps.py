"""What each step does to an overlay."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from policy_check.repair.boundary import Boundary
from policy_check.repair.differences import kind_at
from policy_check.repair.edit.json_edit import set_value, unset_key
from policy_check.repair.edit.json_layout import DEFAULT_INDENT, Style, style_of
from policy_check.repair.edit.record_steps import RECORD_STEPS, edit_records
from policy_check.repair.edit.step import Step
from policy_check.repair.errors import RepairError
from policy_check.snapshot.decoding import TextFormat, decode, detect_encoding
from policy_check.tree.failures import describe
from policy_check.tree.overlay import Overlay

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def apply_steps(tree: Overlay, boundary: Boundary, steps: Sequence[Step]) -> None:
    """Edits of records come first, in one rewrite of each file, as their line numbers are those from before."""
    on_records = sorted((step for step in steps if step.name in RECORD_STEPS), key=_file_of)
    for (path, outside), edits in groupby(on_records, key=_file_of):
        with _failing(f"cannot edit {path}"):
            edit_records(tree, boundary.content(path, outside), list(edits))
    for step in steps:
        if step.name not in RECORD_STEPS:
            verb, apply = STEPS[step.name]
            with _failing(f"cannot {verb} {step.path}"):
                apply(tree, boundary, step)


def _file_of(step: Step) -> tuple[str, bool]:
    return step.path, step.outside


@contextmanager
def _failing(what: str) -> Iterator[None]:
    try:
        yield
    except (RepairError, UnicodeError) as error:
        raise RepairError(f"{what}: {error}") from error
    except FileNotFoundError as error:
        raise RepairError(f"{what}: it does not exist") from error
    except OSError as error:
        raise RepairError(f"{what}: {describe(error)}") from error


def _create(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.name(step.path, step.outside)
    if kind := kind_at(tree, path):
        raise RepairError(f"a {kind} of that name exists")
    tree.write(path, TextFormat().encode(_whole_text(step, Style())))


def _write(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.content(step.path, step.outside)
    old = decode(_read_if_there(tree, path))
    saved_as = old.format
    if encoding := step.arguments.get("encoding"):
        saved_as = saved_as._replace(encoding=encoding, has_bom=encoding != "utf-8")
    style = Style(indent=style_of(old.text).indent or DEFAULT_INDENT)
    tree.write(path, saved_as.encode(_whole_text(step, style)))


def _insert(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.content(step.path, step.outside)
    content = _read_if_there(tree, path)
    line_end = decode(content).format.line_end
    added = "".join(line.rstrip("\r\n") + line_end for line in LINE.findall(step.arguments["text"]))

    def insert(text: str) -> str:
        lines = LINE.findall(text)
        number = step.arguments.get("before_line")
        if number is not None and (type(number) is not int or not 1 <= number <= len(lines) + 1):
            raise RepairError(f"`before_line` is {number!r}, and must be null or from 1 to {len(lines) + 1}")
        above = "".join(lines if number is None else lines[: number - 1])
        unfinished = added and above and not above.endswith(("\r", "\n"))
        return above + (line_end if unfinished else "") + added + text[len(above) :]

    tree.write(path, _edited(content, insert))


def _set(tree: Overlay, boundary: Boundary, step: Step) -> None:
    def edit(text: str) -> str:
        # An empty document shows no style to follow.
        style = Style(line_end=style_of(text).line_end) if text.strip() in ("{}", "[]") else None
        return set_value(text, step.key_path(), step.arguments["value"], style)

    path = boundary.content(step.path, step.outside)
    tree.write(path, _edited(tree.read(path), edit))


def _unset(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.content(step.path, step.outside)
    tree.write(path, _edited(tree.read(path), lambda text: unset_key(text, step.key_path())))


def _mkdir(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.mkdir(boundary.name(step.path, step.outside))


def _move(tree: Overlay, boundary: Boundary, step: Step) -> None:
    source, destination = boundary.whole(step.path, step.outside), boundary.name(step.arguments["to"], step.outside)
    if kind_at(tree, destination):
        raise RepairError(f"{step.arguments['to']} exists, and a move replaces nothing")
    tree.move(source, destination)


def _discard(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.remove(boundary.whole(step.path, step.outside))


STEPS: dict[str, tuple[str, Callable[[Overlay, Boundary, Step], None]]] = {
    "create": ("create", _create),
    "write": ("write", _write),
    "insert": ("edit", _insert),
    "set": ("edit", _set),
    "unset": ("edit", _unset),
    "mkdir": ("make the folder", _mkdir),
    "move": ("move", _move),
    "discard": ("discard", _discard),
}


def _read_if_there(tree: Overlay, path: str) -> bytes:
    return tree.read(path) if kind_at(tree, path) else b""


def _whole_text(step: Step, style: Style) -> str:
    if "json" in step.arguments:
        return style.render(step.arguments["json"], "") + "\n"
    text: str = step.arguments["text"]
    return text.replace("\r\n", "\n")


def _edited(content: bytes, edit: Callable[[str], str]) -> bytes:
    """The edited content. All other bytes are kept: a byte order mark, mixed line ends, even invalid text."""
    encoding, mark = detect_encoding(content)
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    return mark + edit(content[len(mark) :].decode(encoding, errors)).encode(encoding, errors)
