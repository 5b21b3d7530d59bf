"""What each step does to an overlay."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from policy_check.repair.boundary import Boundary
from policy_check.repair.differences import kind_at
from policy_check.repair.edit.json_edit import set_value, unset_key
from policy_check.repair.edit.json_layout import DEFAULT_INDENT, Style, style_of
from policy_check.repair.edit.record_steps import RECORD_STEPS, edit_records
from policy_check.repair.edit.step import Step, with_shifted_indexes
from policy_check.repair.edit.text_file import TextFile
from policy_check.repair.edit.text_steps import TEXT_STEPS, edit_text
from policy_check.repair.errors import RepairError
from policy_check.snapshot.records.frames import GZIP_MAGIC, MAGIC
from policy_check.tree import paths
from policy_check.tree.failures import describe
from policy_check.tree.overlay import Overlay

JSON_STEPS = frozenset(["set", "unset"])
LINE_SHIFTING_STEPS = JSON_STEPS | {"insert", "drop_line", "move_line", "set_front_matter"}

Editor = Callable[[Overlay, str, Sequence[Step]], None]


class _Edits(NamedTuple):
    """The steps on one file that wait to be made in one rewrite."""

    editor: Editor
    steps: list[Step]


def apply_steps(tree: Overlay, boundary: Boundary, steps: Sequence[Step]) -> None:
    """Lines and indexes are those from before the first step, unless a step has made or replaced the file since."""
    waiting: dict[str, _Edits] = {}
    real_paths: dict[tuple[str, bool], str] = {}
    shifted_by: dict[str, str] = {}

    def rewrite(path: str) -> None:
        editor, edits = waiting.pop(path)
        with _failing(f"cannot edit {edits[0].path}"):
            editor(tree, path, edits)
        shifted_by.update((path, edit.name) for edit in edits if edit.name in LINE_SHIFTING_STEPS)

    # Copies are of the files as they were, and logs are edited where they were.
    for step in sorted(steps, key=lambda step: (step.name != "copy", _editor_of(step) is not edit_records)):
        editor = _editor_of(step)
        what = f"cannot {'edit' if editor else STEPS[step.name][0]} {step.path}"
        if editor is None:
            with _failing(what):
                real = tree.real_path(boundary.locate(step.path, step.outside))
            if step.name != "mkdir":
                for path in [path for path in waiting if paths.contains(real, path)]:
                    rewrite(path)
                shifted_by = {path: name for path, name in shifted_by.items() if not paths.contains(real, path)}
            with _failing(what):
                STEPS[step.name][1](tree, boundary, step)
            real_paths.clear()
            continue
        if (step.path, step.outside) not in real_paths:
            with _failing(what):
                real_paths[step.path, step.outside] = boundary.content(step.path, step.outside)
        path = real_paths[step.path, step.outside]
        if path in waiting and waiting[path].editor is not editor:
            rewrite(path)
        if path in shifted_by and (step.arguments.get("line") or step.arguments.get("before_line")):
            cause = f"`{step.name}` could hit the wrong line after `{shifted_by[path]}`; make them two repairs"
            raise RepairError(f"{what}: {cause}")
        waiting.setdefault(path, _Edits(editor, [])).steps.append(step)
    for path in list(waiting):
        rewrite(path)


def _editor_of(step: Step) -> Editor | None:
    """None for a step that concerns a whole file or folder."""
    if step.name in JSON_STEPS:
        return _edit_json
    if step.name in TEXT_STEPS:
        return edit_records if step.in_log and _suits_a_log(step) else _edit_text
    return edit_records if step.name in RECORD_STEPS else None


def _suits_a_log(step: Step) -> bool:
    return step.name in RECORD_STEPS or step.arguments.get("before_line") is not None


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


def _edit_text(tree: Overlay, path: str, steps: Sequence[Step]) -> None:
    content = _read_if_there(tree, path) if all(step.name == "insert" for step in steps) else tree.read(path)
    if not content.startswith((MAGIC, GZIP_MAGIC)):
        tree.write(path, edit_text(content, steps))
    elif all(map(_suits_a_log, steps)):
        edit_records(tree, path, steps)
    else:
        raise RepairError("it is compressed: only the steps for logs can edit it, at a given line")


def _edit_json(tree: Overlay, path: str, steps: Sequence[Step]) -> None:
    file = TextFile(tree.read(path))
    text = file.raw
    for step in with_shifted_indexes(steps):
        if step.name == "unset":
            text = unset_key(text, step.key_path())
        else:
            # An empty document shows no style to follow.
            style = Style(line_end=style_of(text).line_end) if text.strip() in ("{}", "[]") else None
            text = set_value(text, step.key_path(), step.arguments["value"], style)
    tree.write(path, file.encode(text))


def _create(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.name(step.path, step.outside)
    if kind := kind_at(tree, path):
        raise RepairError(f"a {kind} of that name exists")
    tree.write(path, _whole_text(step, Style()).encode())


def _write(tree: Overlay, boundary: Boundary, step: Step) -> None:
    path = boundary.content(step.path, step.outside)
    file = TextFile(_read_if_there(tree, path))
    style = Style(indent=style_of(file.raw).indent or DEFAULT_INDENT)
    tree.write(path, file.rewritten(_whole_text(step, style), step.arguments.get("encoding")))


def _copy(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.copy(boundary.content(step.path, step.outside), _vacant_destination(tree, boundary, step))


def _mkdir(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.mkdir(boundary.name(step.path, step.outside))


def _move(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.move(boundary.whole(step.path, step.outside), _vacant_destination(tree, boundary, step))


def _vacant_destination(tree: Overlay, boundary: Boundary, step: Step) -> str:
    destination = boundary.name(step.arguments["to"], step.outside)
    if kind_at(tree, destination):
        raise RepairError(f"{step.arguments['to']} exists, and a {step.name} replaces nothing")
    return destination


def _discard(tree: Overlay, boundary: Boundary, step: Step) -> None:
    tree.remove(boundary.whole(step.path, step.outside))


STEPS: dict[str, tuple[str, Callable[[Overlay, Boundary, Step], None]]] = {
    "create": ("create", _create),
    "write": ("write", _write),
    "copy": ("copy", _copy),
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
