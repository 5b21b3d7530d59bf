"""Adding the hook to an agent's settings, and taking it out. The rest of the settings file keeps its bytes."""

from __future__ import annotations

import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import home_folder
from policy_check.repair.commit import durable
from policy_check.repair.commit.changes import Attributes
from policy_check.repair.edit import json_edit, json_layout
from policy_check.repair.errors import RepairError
from policy_check.repair.preview import unified_diff
from policy_check.run.hook.agents import Agent, bundled_text, filled
from policy_check.tree.disk import DiskTree
from policy_check.tree.links import refuse_diversion

HOOKS = "hooks"
EMPTY_SETTINGS = "{}\n"
BYTE_ORDER_MARK = "\ufeff"
# A whole command of ours, however the program is spelt. One that a user has joined to other commands is theirs.
OUR_COMMAND = re.compile(
    r"""(?P<program>[^;&|]*?policy[-_]check(?:_cli|\.exe)?['"]?) hook(?P<arguments>(?: [^;&|]*)?)""", re.IGNORECASE
)


class FileChange(NamedTuple):
    """None stands for no file."""

    path: Path
    old: str | None
    new: str | None

    @property
    def diff(self) -> str:
        names = ("/dev/null" if text is None else self.path.as_posix() for text in (self.old, self.new))
        return "".join(unified_diff(self.old or "", self.new or "", *names))


class InstallPlan(NamedTuple):
    folder: Path
    changes: list[FileChange]
    notices: list[str]


def plan_install(agent: Agent, project: str | None, program: str) -> InstallPlan:
    """Without a `project`, the plan is for the user's own settings. `program` is the command that runs policy-check."""
    folder = _folder(agent, project)
    file = folder / agent.settings["file"]
    note = Template(agent.note).safe_substitute(file=json.dumps(file.as_posix(), ensure_ascii=False)).rstrip()
    settings = _Settings(file)
    settings.add_hook(agent, program)
    plan = InstallPlan(folder, [settings.change()], [note] if note else [])
    for path, old, template, is_ours in _extra_files(agent, folder):
        if old is None or is_ours:
            plan.changes.append(FileChange(path, old, Template(template).safe_substitute(program=program)))
        else:
            plan.notices.append(f"{path.as_posix()} is yours, or was edited, so it is left as it is")
    return _checked(plan, project)


def plan_uninstall(agent: Agent, project: str | None) -> InstallPlan:
    folder = _folder(agent, project)
    settings = _Settings(folder / agent.settings["file"])
    settings.remove_hook(agent)
    plan = InstallPlan(folder, [settings.change()], [])
    for path, old, _, is_ours in _extra_files(agent, folder):
        if is_ours:
            plan.changes.append(FileChange(path, old, None))
        elif old is not None:
            plan.notices.append(f"{path.as_posix()} is yours, or was edited, so it is left as it is")
    return _checked(plan, project)


def apply_plan(plan: InstallPlan) -> None:
    """A file is replaced whole and keeps its mode. A link to it stays a link."""
    for path, old, new in plan.changes:
        if new is None and not path.is_symlink():
            path.unlink()
            for parent in (parent for parent in path.parents if parent.is_relative_to(plan.folder)):
                with suppress(OSError):
                    parent.rmdir()
            continue
        real = Path(os.path.realpath(path))
        real.parent.mkdir(parents=True, exist_ok=True)
        attributes = Attributes() if old is None else Attributes.of(real.stat())._replace(modified_ns=None)
        with durable.replacing(real, f"{real.name}.{os.getpid()}") as unfinished:
            durable.write_new(unfinished, io.BytesIO((new or EMPTY_SETTINGS).encode()), attributes)


class _Settings:
    """An agent's settings file, in which `hooks` has a list of entries for each event."""

    def __init__(self, path: Path) -> None:
        self._path, self._old = path, _read(path)
        self._mark = BYTE_ORDER_MARK if self._old and self._old.startswith(BYTE_ORDER_MARK) else ""
        written = (self._old or "").removeprefix(self._mark)
        self._text = self._first_text = written if written.strip() else EMPTY_SETTINGS
        self._is_spent = False
        try:
            hooks = self._value.get(HOOKS, {})
        except (RepairError, AttributeError) as error:
            cause = error if isinstance(error, RepairError) else "it is not a JSON object"
            raise _refusal(path, str(cause)) from error
        if not isinstance(hooks, dict):
            raise _refusal(path, f"`{HOOKS}` is not an object")

    @property
    def _value(self) -> Any:
        return json_layout.parse(self._text).value

    def add_hook(self, agent: Agent, program: str) -> None:
        """A hook that is there already keeps its arguments and its other keys."""
        style = None if self._value else json_layout.Style(line_end=json_layout.style_of(self._text).line_end)
        for key, value in agent.settings.get("needs", {}).items():
            if key not in self._value:
                self._text = json_edit.set_value(self._text, [key], value, style)
        for event in agent.events:
            entries = self._value.get(HOOKS, {}).get(event, [])
            if not isinstance(entries, list):
                raise _refusal(self._path, f"`{HOOKS}.{event}` is not a list")
            ours = list(_our_commands(entries, (HOOKS, event)))
            for keys, command in ours:
                self._text = json_edit.set_value(
                    self._text, [*keys, "command"], f"{program} hook{command['arguments']}"
                )
            if not ours:
                entry = filled(agent.settings["entry"], command=f"{program} hook --agent {agent.name}")
                self._text = json_edit.set_value(self._text, [HOOKS, event], [*entries, entry], style)

    def remove_hook(self, agent: Agent) -> None:
        """Also removes each list, entry or object that held nothing but the hook."""
        while found := next(_our_commands(self._value.get(HOOKS), (HOOKS,)), None):
            keys = found[0]
            while len(keys) > 1 and _holds_only(self._value, keys):
                keys = keys[:-1]
            self._text = json_edit.unset_key(self._text, keys)
            self._is_spent = self._value in ({}, agent.settings.get("needs"))

    def change(self) -> FileChange:
        new = self._old if self._text == self._first_text else self._mark + self._text
        return FileChange(self._path, self._old, None if self._is_spent else new)


def _our_commands(value: Any, keys: tuple[str | int, ...]) -> Iterator[tuple[tuple[str | int, ...], re.Match[str]]]:
    """Yields the keys of each object that runs the hook, at any depth, and its command."""
    if isinstance(value, dict) and (command := OUR_COMMAND.fullmatch(str(value.get("command")))):
        yield keys, command
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _our_commands(item, (*keys, key))


def _holds_only(root: Any, keys: tuple[str | int, ...]) -> bool:
    """Whether the container of the value at `keys` has no use without it, as an entry has none without its hooks."""
    for key in keys[:-1]:
        root = root[key]
    return len(root) == 1 or keys[-1] == HOOKS


def _extra_files(agent: Agent, folder: Path) -> Iterator[tuple[Path, str | None, str, bool]]:
    """Yields each file's path, its text now, its template, and whether that text is as an install wrote it."""
    for name, source in agent.files.items():
        old, template = _read(folder / name), bundled_text(source)
        written = "[^`\n]+".join(map(re.escape, template.split("$program")))
        yield folder / name, old, template, bool(old and re.fullmatch(written, old.replace("\r\n", "\n")))


def _folder(agent: Agent, project: str | None) -> Path:
    settings: Mapping[str, str] = agent.settings
    chosen = None if project else os.environ.get(settings.get("variable", ""))
    return Path(chosen).absolute() if chosen else Path(project or home_folder(), settings["folder"])


def _checked(plan: InstallPlan, project: str | None) -> InstallPlan:
    changes = [change for change in plan.changes if change.old != change.new]
    for change in changes if project else ():
        refuse_diversion(change.path, str(project))
    return plan._replace(changes=changes)


def _read(path: Path) -> str | None:
    try:
        return DiskTree().read(path.as_posix()).decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise _refusal(path, "it is not UTF-8") from error


def _refusal(path: Path, cause: str) -> PolicyCheckError:
    return PolicyCheckError(f"{path.as_posix()}: {cause}", "nothing was written")
