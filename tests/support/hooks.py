"""Playing a coding agent that sends events to `policy-check hook`."""

import io
import json
from unittest import mock

from support.cli import run

EVENTS = {
    "claude": {"start": "SessionStart", "prompt": "UserPromptSubmit", "tool": "PostToolUse", "stop": "Stop"},
    "gemini": {"start": "SessionStart", "prompt": "BeforeAgent", "tool": "AfterTool", "stop": "AfterAgent"},
    "cursor": {"start": "sessionStart", "prompt": "beforeSubmitPrompt", "tool": "postToolUse", "stop": "stop"},
}


def send(message, *arguments):
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(message))):
        result = run("hook", *arguments)
    assert result.status == 0
    return result


class Agent:
    """Each method sends an event, and returns the reply; `{}` for silence."""

    def __init__(self, folder, session="s1", kind="claude", arguments=(), **fields):
        self.kind, self.arguments = kind, arguments
        if kind == "cursor":
            self.fields = {"conversation_id": session, "workspace_roots": [str(folder)], **fields}
        else:
            self.fields = {"session_id": session, "cwd": str(folder), "transcript_path": None, **fields}

    def message(self, moment, **fields):
        return json.dumps({"hook_event_name": EVENTS[self.kind][moment], **self.fields, **fields}).encode()

    def event(self, moment, **fields):
        result = send(self.message(moment, **fields), *self.arguments)
        self.errors = result.err
        assert "the hook failed" not in result.err
        return json.loads(result.out) if result.out else {}

    def start(self):
        return self.event("start")

    def stop(self):
        return self.event("stop")

    def after_tool(self, **fields):
        """Returns only what the model is told."""
        reply = self.event("tool", tool_name="Bash", **fields)
        return reply.get("additional_context") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")
