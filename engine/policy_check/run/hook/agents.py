"""The coding agents' hook protocols, which are data: reading an event, and shaping the reply to it."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import UsageError, did_you_mean
from policy_check.base.folders import data_folder

Json = dict[str, Any]
Moment = Literal["start", "prompt", "tool", "stop"]

# A path that was taken from a URI on Windows, such as /c:/work.
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:/)")


class Agent(NamedTuple):
    """One entry of `hooks/agents.yaml`, whose opening comment describes the keys."""

    name: str
    title: str
    events: Mapping[str, Moment]
    fields: Mapping[str, str]
    replies: Mapping[str, Json]
    settings: Json
    signs: Mapping[str, str] = {}
    ignores: Mapping[str, str] = {}
    reads_context: bool = True
    sandboxed: bool = False
    files: Mapping[str, str] = {}
    note: str = ""


class Event(NamedTuple):
    agent: Agent
    name: str
    session: str
    folders: list[str]
    tool: str | None
    log: str | None
    window: int | None
    subagent: str | None

    @property
    def moment(self) -> Moment:
        return self.agent.events[self.name]


class Protocols(NamedTuple):
    agents: Mapping[str, Agent]
    default: str
    context_mode: str
    context_options: Mapping[str, str]
    """The field of an Event that each of the mode's options is given."""

    def agent_named(self, name: str) -> Agent:
        if name not in self.agents:
            hint = did_you_mean(name, self.agents) or f"choose from {', '.join(self.agents)}"
            raise UsageError(f"there is no agent `{name}`", hint)
        return self.agents[name]

    def event_in(self, message: bytes, expected: str | None) -> Event | None:
        """Returns None for anything but a known event. `expected` can be wrong: an agent may run another's hooks."""
        try:
            sent = json.loads(message.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            return None
        senders = [agent for agent in self.agents.values() if _text(sent, agent, "event") in agent.events]
        if not senders:
            return None
        agent = max(
            senders, key=lambda each: (each.name == expected, _shows(sent, each.signs), each.name == self.default)
        )
        session, window = _text(sent, agent, "session"), _field(sent, agent, "window")
        if not session or _shows(sent, agent.ignores):
            return None
        return Event(
            agent=agent,
            name=str(_text(sent, agent, "event")),
            session=session,
            folders=_folders(_field(sent, agent, "folders")),
            tool=_text(sent, agent, "tool"),
            log=_text(sent, agent, "log"),
            window=window if type(window) is int and window > 0 else None,
            subagent=_text(sent, agent, "subagent"),
        )


def load_protocols() -> Protocols:
    """Importing the YAML parser would add a tenth to every hook, so the result is cached."""
    text = bundled_text("agents.yaml")
    entry = cache_entry("hooks", text)
    if (data := read_entry(entry)) is None:
        import yaml

        data = yaml.safe_load(text)
        write_entry(entry, data)
    agents = {name: Agent(name, **keys) for name, keys in data["agents"].items()}
    return Protocols(agents, data["default"], data["context"]["mode"], data["context"]["options"])


def bundled_text(name: str) -> str:
    with open(os.path.join(data_folder("policies"), "hooks", name), encoding="utf-8") as file:
        return file.read()


def filled(template: Any, **values: str) -> Any:
    """Returns a copy of some JSON in which each string `$NAME` is replaced by its value."""
    if isinstance(template, dict):
        return {key: filled(item, **values) for key, item in template.items()}
    if isinstance(template, list):
        return [filled(item, **values) for item in template]
    return values[template[1:]] if isinstance(template, str) and template.startswith("$") else template


def _field(sent: Any, agent: Agent, fact: str) -> Any:
    if fact not in agent.fields:
        return None
    for key in agent.fields[fact].split("."):
        sent = sent.get(key) if isinstance(sent, dict) else None
    return sent


def _text(sent: Any, agent: Agent, fact: str) -> str | None:
    value = _field(sent, agent, fact)
    return value if isinstance(value, str) and value else None


def _shows(sent: Json, patterns: Mapping[str, str]) -> bool:
    return any(isinstance(sent.get(key), str) and re.search(pattern, sent[key]) for key, pattern in patterns.items())


def _folders(value: Any) -> list[str]:
    folders = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
    if os.name == "nt":
        folders = [_SLASH_BEFORE_DRIVE.sub("", folder) for folder in folders]
    return list(filter(os.path.isdir, folders))
