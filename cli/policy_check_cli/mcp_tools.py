"""A policy's check, modes and repair as tools for a model. Whatever a tool says of itself comes from the policy."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from policy_check.base.errors import UsageError, did_you_mean
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.policy.model import DEFAULT_MODE, Flag, Mode, Policy, ValueType
from policy_check.policy.texts import bundled_names, is_bundled
from policy_check.policy.values import checked
from policy_check.repair.request import RepairRequest
from policy_check.run.api import run
from policy_check.run.discovery import Project, configured, narrowed
from policy_check.tree.disk import DiskTree
from policy_check_cli.mcp_answers import DEFAULT_CHARACTERS, MIN_CHARACTERS, first_findings, fitted

PATH = Flag("path", ValueType("string"), "The folder or file to work on. Leave it out for the usual one.", "")
DRY_RUN = Flag("dry_run", ValueType("boolean"), "Show the changes as a diff, and write nothing.", "", False)
ONLY = Flag("only", ValueType("string"), "Only these rules: codes or names, with commas between.", "")
OFFSET = Flag("offset", ValueType("integer", min=0), "How many findings to skip, to read on after a cut answer.", "")
MAX_CHARACTERS = Flag(
    "max_characters", ValueType("integer", min=MIN_CHARACTERS), "How long the answer may be.", "", DEFAULT_CHARACTERS
)
MAX_FINDINGS = Flag(
    "max_findings", ValueType("integer", min=0), "List this many of each severity, however long the answer gets.", ""
)

Json = dict[str, Any]


class UnknownToolError(UsageError):
    """The protocol reports this as its own error, not as a tool's."""


class Tool(NamedTuple):
    policy: Policy
    word: str
    purpose: str
    mode: Mode | None = None
    repairs: bool = False
    """Whether it stands for `--repair`."""

    @property
    def name(self) -> str:
        return _identifier(f"{self.policy.name}_{self.word}")

    @property
    def description(self) -> str:
        return " ".join(f"{self.purpose} (Policy {self.policy.name}: {self.policy.description})".split())

    @property
    def writes(self) -> bool:
        return self.repairs or bool(self.mode and self.mode.repairs)

    @property
    def options(self) -> dict[str, Flag]:
        """Those of the policy's options that make a difference to this tool."""
        return {name: option for name, option in self.policy.options.items() if self._takes(option)}

    @property
    def arguments(self) -> dict[str, Flag]:
        common = [PATH, *([DRY_RUN] if self.writes else [OFFSET]), ONLY, MAX_CHARACTERS, MAX_FINDINGS]
        return {option.name: option for option in common} | self.options

    @property
    def required(self) -> list[str]:
        needed = (self.mode.name, *self.mode.needs) if self.mode else ()
        return [name for name, option in self.options.items() if name in needed and option.default is None]

    def input_schema(self) -> Json:
        properties = {name: _property(option) for name, option in self.arguments.items()}
        return {"type": "object", "properties": properties, "required": self.required, "additionalProperties": False}

    def _takes(self, option: Flag) -> bool:
        modes = self.policy.modes
        if option.name in modes:
            if modes[option.name] is self.mode:
                return option.type.type != "boolean"
            # A mode that adds rules adds to what a repair mends.
            return self.repairs and not modes[option.name].replaces_default and not modes[option.name].needs
        active = {self.mode.name} if self.mode else set()
        if not (self.mode and self.mode.replaces_default):
            active.add(DEFAULT_MODE)
        askers = {name for name, mode in modes.items() if option.name in mode.needs + mode.accepts}
        users = askers or set(option.read_by)
        return bool(users & active) if users else self.writes or self.mode is None


def tools_of(policy: Policy) -> Iterator[Tool]:
    yield Tool(policy, "check", "Check, and list the findings with advice on each. Writes nothing.")
    if repairs := [repair.description for repair in policy.repairs.values() if repair.safe and not repair.off_at]:
        purpose = f"Run the safe repairs, keeping backups, and list the findings that remain. {' '.join(repairs)}"
        yield Tool(policy, "repair", purpose, repairs=True)
    for name, mode in policy.modes.items():
        if name != DEFAULT_MODE:
            yield Tool(policy, name, policy.options[name].description, mode)


class Toolbox:
    """With a `path`, no tool works on anything outside it."""

    def __init__(
        self,
        path: str | None,
        references: Sequence[str],
        allowed_paths: Sequence[str],
        allowed_variables: Sequence[str],
        *,
        allow_repair: bool,
    ) -> None:
        project = Project(path, allowed_paths)
        self._boundary = Path(project.start, project.file or "") if path is not None else None
        self._allowed_paths = allowed_paths
        self._allowed_variables = allowed_variables
        self._allow_repair = allow_repair
        self._project = project
        # Away from any project, a tool is given its path, so any policy may be wanted.
        self.tools = self._tools_of(project.policies(references) or map(project.load, bundled_names()))
        self._unlisted = [] if references else bundled_names()

    def call(self, name: str, given: Mapping[str, Any]) -> Json:
        """The JSON report. Raises PolicyCheckError if the arguments are wrong, or the check cannot run."""
        tool = self.tools.get(name) or self._unlisted_tool(name)
        values = _checked_arguments(tool, given)
        options = {option: values.pop(option) for option in tool.options if option in values}
        if tool.mode:
            options.setdefault(tool.mode.name, True)
        jobs = configured(self._jobs(tool.policy, values.get(PATH.name)), {}, options)
        jobs = narrowed(jobs, values.get(ONLY.name, "").replace(",", " ").split())
        request = RepairRequest(repair=tool.repairs, dry_run=values.get(DRY_RUN.name, False))
        report = run(jobs, DiskTree(), Scheduler(), request).to_json()
        if MAX_FINDINGS.name in values:
            report = first_findings(report, values[MAX_FINDINGS.name])
        usual = sys.maxsize if values.get(MAX_FINDINGS.name) else DEFAULT_CHARACTERS
        characters = values.get(MAX_CHARACTERS.name, usual)
        return fitted(report, characters, values.get(OFFSET.name, 0), can_page=not tool.writes)

    def _tools_of(self, policies: Iterable[Policy]) -> dict[str, Tool]:
        tools: dict[str, Tool] = {}
        for tool in (tool for policy in policies for tool in tools_of(policy)):
            if self._allow_repair or not tool.writes:
                tools.setdefault(tool.name, tool)
        return tools

    def _unlisted_tool(self, name: str) -> Tool:
        """A client that knows another bundled policy's tool may still call it."""
        owners = (policy for policy in self._unlisted if name.startswith(f"{_identifier(policy)}_"))
        if tool := self._tools_of(map(self._project.load, owners)).get(name):
            return tool
        raise UnknownToolError(f"there is no tool `{name}`", did_you_mean(name, self.tools))

    def _jobs(self, policy: Policy, path: str | None) -> list[Job]:
        """The policy is loaded again, with the overrides that the target has now."""
        if self._boundary:
            path = self._inside(Path(self._project.start, os.path.expanduser(path)) if path else self._boundary)
        reference = policy.name if is_bundled(policy.path) else policy.path
        jobs = Project(path, self._allowed_paths).jobs([reference], self._allowed_variables)
        for job in jobs:
            # The policy reads the whole project around a file that lies deeper than its target.
            reach = Path(job.target) if "/" in (job.file or "") else Path(job.target, job.file or "")
            self._inside(reach, f"{policy.name} reads all of it, so start the server for that")
        return jobs

    def _inside(self, path: Path, hint: str = "") -> str:
        real_path = os.path.realpath(path)
        if self._boundary and not Path(real_path).is_relative_to(self._boundary):
            raise UsageError(f"{path} is outside {self._boundary}, which this server was started for", hint)
        return real_path


def _property(option: Flag) -> Json:
    wanted = option.type
    keys = {"description": option.description, "default": option.default, "minimum": wanted.min, "maximum": wanted.max}
    return {"type": wanted.type} | {key: value for key, value in keys.items() if value not in (None, "")}


def _checked_arguments(tool: Tool, given: Mapping[str, Any]) -> Json:
    arguments = tool.arguments
    for name in given:
        if name not in arguments:
            hint = did_you_mean(name, arguments) or f"it takes {', '.join(arguments)}"
            raise UsageError(f"{tool.name} has no argument `{name}`", hint)
    values = {name: checked(name, value, arguments[name].type) for name, value in given.items() if value is not None}
    if missing := [name for name in tool.required if name not in values]:
        raise UsageError(f"{tool.name} needs {' and '.join(missing)}")
    if any(isinstance(value, str) and "\0" in value for value in values.values()):
        raise UsageError("an argument cannot hold a null character")
    try:
        os.fsencode(values.get(PATH.name, ""))
    except UnicodeEncodeError as error:
        raise UsageError(f"the path has a character that no file name can have in {error.encoding}") from error
    return values


def _identifier(name: str) -> str:
    return name.replace("-", "_").replace(".", "_")
