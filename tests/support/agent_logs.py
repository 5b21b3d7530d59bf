"""Logs as Claude Code, Codex and DSH write them, cut down to the keys that matter."""

import json
import re
from datetime import UTC, datetime

from support.frames import framed, line
from support.policies import write

START = 1_780_000_000


class AgentLog:
    """Each method adds records, a second after the last ones, and saves the log. Paths are from the project."""

    def __init__(self, home, project, session="s1", start=START):
        self.project, self.session, self.now = project, session, start
        self.path = home / self.place()
        self.records = []
        self.add(*self.header())

    def add(self, *records):
        self.records += records
        self.now += 1
        write(self.path.parent, {self.path.name: self.encode(self.records)})
        return self

    def encode(self, records):
        return "".join(map(line, records)).encode()

    @property
    def timestamp(self):
        return datetime.fromtimestamp(self.now, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class ClaudeLog(AgentLog):
    agent = "claude"

    def place(self):
        return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(self.project))}/{self.session}.jsonl"

    def header(self):
        return [{"type": "queue-operation", "timestamp": self.timestamp}, self.record("user", {"content": "Go on."})]

    def record(self, kind, message, **more):
        common = {"sessionId": self.session, "cwd": str(self.project), "timestamp": self.timestamp}
        return {"type": kind, "isSidechain": False, "message": message} | common | more

    def reply(self, tokens, text="done", model="large", **more):
        usage = {"input_tokens": 1, "cache_creation_input_tokens": 2, "cache_read_input_tokens": tokens - 3}
        message = {"model": model, "content": [{"type": "text", "text": text}], "usage": usage | {"output_tokens": 9}}
        return self.add(self.record("assistant", message, **more))

    def write(self, path, text, fails=False, before=None):
        outcome = {"content": text, "originalFile": before}
        return self.call("Write", path, {"content": text}, fails, toolUseResult=outcome)

    def edit(self, path, old, new, fails=False):
        return self.call("Edit", path, {"old_string": old, "new_string": new}, fails)

    def call(self, tool, path, arguments, fails=False, **more):
        call_id, arguments = f"call{self.now}", {"file_path": str(self.project / path)} | arguments
        use = {"type": "tool_use", "id": call_id, "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call_id, "is_error": fails}
        return self.add(
            self.record("assistant", {"content": [use]}), self.record("user", {"content": [result]}, **more)
        )


class CodexLog(AgentLog):
    agent = "codex"

    def place(self):
        return f".codex/sessions/2026/05/28/rollout-2026-05-28T20-26-40-{self.session}.jsonl"

    def header(self):
        return [self.record({"id": self.session, "cwd": str(self.project)}, "session_meta")]

    def record(self, payload, kind="event_msg"):
        return {"timestamp": self.timestamp, "type": kind, "payload": payload}

    def reply(self, tokens, text="done", input_tokens=1):
        usage = {"input_tokens": input_tokens, "total_tokens": tokens}
        info = {
            "last_token_usage": usage,
            "total_token_usage": {"total_tokens": 10**7},
            "model_context_window": 400_000,
        }
        message = self.record({"type": "message", "content": text}, "response_item")
        return self.add(message, self.record({"type": "token_count", "info": info}))

    def write(self, path, text, fails=False):
        changes = {str(self.project / path): {"type": "add", "content": text}}
        item = {"type": "FileChange", "changes": changes, "status": "failed" if fails else "completed"}
        return self.add(self.record({"type": "item_completed", "item": item}))

    def edit(self, path, old, new, fails=False):
        changes = {str(self.project / path): {"type": "update", "unified_diff": f"@@ -1 +1 @@\n-{old}\n+{new}\n"}}
        return self.add(self.record({"type": "patch_apply_end", "success": not fails, "changes": changes}))


class DshLog(AgentLog):
    agent = "dsh"

    def place(self):
        return f".dsh/sessions/--project--/{self.session}/session.v4.jsonl.zstd"

    def encode(self, records):
        return framed(*records)

    def header(self):
        header = {"type": "session", "version": 4, "id": self.session, "cwd": str(self.project)}
        return [header | {"createdAt": self.now * 1000}, self.record("request/context", contextWindow=400_000)]

    def record(self, kind, **data):
        return {"type": kind, "time": self.now * 1000, "data": data}

    def reply(self, tokens, text="done"):
        usage = {"inputTokens": 1, "cacheWriteTokens": 2, "cacheReadTokens": tokens - 3, "outputTokens": 9}
        return self.add(self.record("assistant/message", message={"content": text}, usage=usage))

    def write(self, path, text, fails=False):
        return self.call("write", {"file_path": path, "content": text}, fails)

    def edit(self, path, old, new, fails=False):
        return self.call("edit", {"file_path": path, "old_string": old, "new_string": new}, fails)

    def call(self, tool, arguments, fails=False):
        call = self.record("tool/call", callId=f"call{self.now}", name=tool, arguments=json.dumps(arguments))
        message = {"source": {"kind": "tool", "callId": f"call{self.now}"}, "isError": fails}
        return self.add(call, self.record("tool/result", message=message))


AGENTS = [ClaudeLog, CodexLog, DshLog]
