"""Builds sound DSH session logs that hold every type of event that their format knows, in each of its forms."""

import copy

from support.session_logs import MODEL, START_MS, SessionLog, text_blocks

INSTANT = "2026-03-01T09:30:00.000Z"
USAGE = {"inputTokens": 9, "outputTokens": 2, "cacheReadTokens": 1}
FAILURE = {"message": "busy", "code": "RATE_LIMIT", "status": 429, "providerRetryAfterMs": 10, "requestId": "q"}
PICTURE = {"attachmentId": "a1", "mediaType": "image/png", "bytes": 9, "width": 2, "height": 2}
IMAGE = {"type": "image", "attachment": PICTURE | {"name": "a.png", "originalDimensions": {"width": 4, "height": 4}}}
FILE = {"type": "file", "attachment": {"attachmentId": "a2", "name": "a.txt", "bytes": 9}}
BASH = {"name": "bash", "description": "Runs a command.", "parameters": {}}
TEAM = {"version": 1, "teamId": "crew"}
GOAL = {"id": "g1", "revision": 1, "objective": "Finish.", "phase": "active", "maxGoalRounds": 3}
GOAL_CHANGE = {"kind": "goal/change", "version": 1, "roundsStarted": 0, "createdAt": 1, "updatedAt": 1}
SCHEDULE = {"id": "daily", "prompt": "Look again.", "scheduledAt": INSTANT}
REFERENCE = {"sessionId": "other", "label": "Other", "capturedThroughSeq": 9, "compacted": False, "inputIndex": 0}
REFERENCE |= {"originalMessages": 3, "retainedMessages": 2, "omittedMessages": 1, "omittedBytes": 0, "truncated": True}
HOOK = {"turn": 1, "point": "PreToolUse", "handlerId": "h"}
MEMBER = {"id": "ann", "name": "Ann", "description": "", "provider": "spawn", "context": "fresh", "phase": "active"}
TASK = {"id": "t", "revision": 1, "subject": "Test", "description": "", "status": "pending", "ownerId": "ann"}
LETTER = {"id": "l", "senderId": "ann", "senderName": "Ann", "targetId": "bob", "delivery": "quiet"}
SEARCH = {"model": "acme", "max_tokens": 9, "messages": [{"role": "user", "content": text_blocks("pears")}]}
SEARCH |= {"tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 1}]}
AGENT = {"version": 3, "mode": "continuable", "provider": "spawn", "label": "Helper", "persona": "Terse."}
RATING = {"messageId": "m", "rating": "positive", "version": "1", "createdAt": 1, "updatedAt": 1, "note": "Good."}
CHANGE = {"action": "set", "scope": ".", "path": "AGENTS.md", "digest": "d"}
AGENT |= {"agentProvider": "acme", "agentModel": "chat"}
CLEARING = {"kind": "goal/change", "version": 1, "operation": "clear"}
BLOCKED_GOAL = GOAL | {"phase": "blocked", "blockedReason": {"code": "c", "message": "m"}}
REPEATING = SCHEDULE | {"kind": "every", "everySeconds": 300}
NOT_STARTED = "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."

SOURCES = [
    {"kind": "user", "rpcId": "r", "clientTimeZone": "UTC"},
    {"kind": "agent-instructions", "form": "instructions", "changes": [CHANGE], "baseline": True},
    {"kind": "session-reference", "form": "recall", "version": 1, "references": [REFERENCE]},
    {"kind": "team-message", "teamId": "crew", "messageId": "l", "senderId": "ann", "senderName": "Ann"},
    {"kind": "goal", "goalId": "g1", "revision": 1, "round": 1},
    {"kind": "skill-invocation", "form": "instructions", "name": "review"},
    {"kind": "skill-catalog", "form": "catalog", "entries": [{"name": "review", "description": ""}], "update": True},
    {"kind": "coordinator", "form": "relay", "senderSessionId": "other"},
    {"kind": "agent-message", "form": "relay", "senderSessionId": "other"},
    {"kind": "subagent-settled", "form": "notice", "summary": "Done.", "senderSessionId": "other"},
    {
        "kind": "webhook",
        "form": "notice",
        "summary": "",
        "provider": "p",
        "source": "s",
        "deliveryId": "d",
        "ruleId": "r",
    },
]
PLUGIN_FORMS = [
    {},
    {"form": "notice", "summary": "A tip."},
    {"form": "snapshot", "sections": [{"name": "time", "text": "Noon."}]},
]
ENDINGS = [
    {"kind": "completed"},
    {"kind": "error", "error": FAILURE},
    {"kind": "aborted", "reason": {"kind": "user"}},
    {"kind": "aborted", "reason": {"kind": "hook", "reason": "No."}},
]
# Events that refer to no other: the first format that has each, its type and its data.
STANDALONE = [
    (0, "agent-preset/selected", {"agentPreset": "code"}),
    (0, "approval/asked", {"id": "a", "toolName": "bash", "callId": "c", "reason": "It writes."}),
    (0, "approval/decided", {"id": "a", "outcome": "allowed-once"}),
    (0, "approval/policy", {"policy": "ask", "source": "delegation"}),
    (0, "feedback/record", {"text": "Good."}),
    (0, "goal/change", GOAL_CHANGE | {"operation": "create", "goal": GOAL}),
    (0, "goal/change", CLEARING | {"clearedAt": 2, "cleared": {"id": "g1", "revision": 2}}),
    (0, "goal/change", GOAL_CHANGE | {"operation": "block", "goal": BLOCKED_GOAL}),
    (0, "hook/invoked", HOOK | {"dialect": "codex", "matcher": "bash"}),
    (0, "hook/result", HOOK | {"decision": "allow", "durationMs": 1.5, "exitCode": 0, "stderrSummary": ""}),
    (0, "model/selection", MODEL | {"reasoningEffort": "high"}),
    (0, "permission/preset", {"preset": "default"}),
    (0, "plan/mode", {"active": True}),
    (0, "request/context", MODEL | {"contextWindow": 9000}),
    (0, "sandbox/mode", {"mode": "read-only"}),
    (0, "schedule/change", {"version": 1, "operation": "create", "schedule": SCHEDULE | {"kind": "at"}}),
    (0, "schedule/change", {"version": 1, "operation": "create", "schedule": REPEATING}),
    (0, "schedule/change", {"version": 1, "operation": "dispatch", "id": "daily", "acceptedAt": INSTANT}),
    (0, "session/end-seed", {}),
    (0, "subagent/descriptor", {"version": 3, "mode": "one-shot", "provider": "spawn", "label": "Helper"}),
    (0, "subagent/descriptor", AGENT | {"toolFilter": {"deny": ["bash"]}}),
    (0, "subagent/model-selection-policy", {"allowedModels": [MODEL]}),
    (0, "team/member", TEAM | {"member": MEMBER}),
    (0, "team/task", TEAM | {"task": TASK | {"blockedBy": ["u"], "writeScopes": ["src"]}}),
    (0, "team/message/queued", TEAM | {"message": LETTER | {"content": text_blocks("Hello.")}}),
    (0, "team/message/delivered", TEAM | {"messageId": "l", "targetId": "bob"}),
    (0, "todo/write", {"todos": [{"content": "Test.", "status": "pending"}]}),
    (0, "tool-workflow/run-start", {"runId": "w", "name": "review"}),
    (0, "tool-workflow/agent-start", {"runId": "w", "seq": 1, "label": "", "childId": "other", "phase": "read"}),
    (0, "tool-workflow/agent-end", {"runId": "w", "seq": 1, "outcome": "completed"}),
    (0, "tool-workflow/run-end", {"runId": "w", "stopReason": "completed"}),
    (0, "web/deepseek-search-llm-request", {"endpoint": "e", "apiVersion": "1", "body": SEARCH}),
    (2, "feedback/message-put", {"sessionId": "s", "item": RATING}),
    (2, "feedback/message-delete", {"sessionId": "s", "messageId": "m"}),
    (3, "deliverables/presented", {"files": []}),
    (3, "workspace/changes", {"turn": 1}),
    (3, "subagent/catalog", {"version": 0, "childId": "a", "childCreatedAt": 1, "mode": "continuable", "label": "A"}),
    (3, "subagent/catalog", {"version": 2, "childId": "two", "childCreatedAt": 1, "mode": "external"}),
    (4, "job/registered", {"id": "j"}),
    (4, "job/settled", {"id": "j"}),
    (4, "working-directory/change", {"cwd": "/demo"}),
]


class EventfulLog(SessionLog):
    """`fill` writes the whole log. Each other method adds one group of events that belong together."""

    def add(self, kind, data, **envelope):
        return super().add(kind, copy.deepcopy(data), **envelope)

    def fill(self):
        self.start_turn().add_title().add_request().add_injections().add_retry().add_streamed_reply()
        self.call().add_dispatches().result().add_shortened_result().end_step().add_unstarted_call()
        for first_format, kind, data in STANDALONE:
            if self.version >= first_format:
                self.add(kind, data)
        self.add_delivery().end_turn().add_compaction()
        for reason in ENDINGS:
            self.start_turn().reply(text_blocks("Yes.")).end_step()
            self.add("turn/end", {"turn": self.position["turn"], "reason": reason})
        return self

    def plugin(self, name, kind_in_v4=None, **more):
        named = {"kind": kind_in_v4 or f"plugin:{name}"} if self.version >= 4 else {"kind": "plugin", "plugin": name}
        return named | more

    def inject(self, source, content=None):
        return self.add(
            "user/message", self.message("user", content or text_blocks("Note."), source), surfaceOp="append"
        )

    def replacing(self, seq):
        first, last = ("startSeq", "endSeq") if self.version >= 3 else ("start", "end")
        return {"surfaceOp": {"op": "replace", first: seq, last: seq}, "sourceEventSeqs": [seq]}

    def add_title(self):
        cited = {"messageSeqs": [self.last("user/message")["seq"]]}
        prompt = self.message("user", text_blocks("Name it."), self.plugin(*["dsh-session-title-llm"] * 2))
        request = {"titleProvider": "llm", "route": MODEL, "system": "", "messages": [prompt], "maxTokens": 9}
        self.add("session/title-llm-request", cited | request)
        source = {"kind": "provider", "provider": "llm", "model": MODEL}
        self.add("session/title", cited | {"title": "Files", "source": source})
        return self

    def add_request(self):
        config = MODEL | {"reasoningEffort": "high", "temperature": 0.5, "maxTokens": 9, "stop": ["."]}
        header = {"config": config, "adapterDefaults": {"maxTokens": True}, "tools": [BASH]}
        seq = self.add("request/header", {"header": header, "reason": "change", "startsSeries": True})
        if self.version >= 4:
            changes = [{"type": "tool-addition", "toolName": "bash"}, {"type": "tool-removal", "toolName": "edit"}]
            message = self.message("developer", changes, {"kind": "tools"})
            self.add("developer/message", self.position | {"message": message, "headerSeq": seq}, surfaceOp="append")
        return self

    def add_injections(self):
        for source in [*SOURCES, *(self.plugin("tips", **form) for form in PLUGIN_FORMS)]:
            self.inject(source)
        seq = self.inject({"kind": "user"}, [IMAGE, FILE])
        if self.version >= 3:
            self.add("image/offload", {"targets": [{"seq": seq, "imageIndexes": [0]}]})
        queued = self.message("user", text_blocks("Later."), self.plugin("tips", **PLUGIN_FORMS[1]))
        splice = {"target": "next-step", "start": 0, "removedCount": 0, "outcome": "canceled"}
        self.add("agent/inbox/spliced", splice | {"inserted": [queued]})
        return self

    def add_retry(self):
        failed = {"type": "finish", "reason": {"kind": "error", "failure": FAILURE}}
        if self.version >= 2:
            self.add("assistant/attempt", self.position | {"stream": [{"type": "chunk", "time": 1, "chunk": failed}]})
        else:
            self.add("assistant/chunk", self.position | {"chunk": failed})
        retry = self.position | {"retryId": "r", "retry": 1}
        policy = {"provider": "acme", "mode": "normal", "policyKey": "p", "maxRetries": 2, "delayMs": 5}
        self.add("llm/retry", retry | policy | {"failure": FAILURE})
        self.add("llm/retry-started", retry)
        return self

    def add_streamed_reply(self):
        block = {"type": "reasoning", "text": "Let me see"}
        tokens = {"index": 0, "dt": [1], "texts": ["Let", " me"]}
        chunks = [
            {"type": "reasoning-delta", "index": 0, "text": " see"},
            {"type": "block-end", "index": 0, "block": block},
            {"type": "usage", "usage": USAGE},
            {"type": "finish", "reason": {"kind": "stop"}},
        ]
        data = self.position | {"message": self.message("assistant", [block], {"kind": "model", **MODEL})}
        if self.version >= 2:
            stream = [{"type": "reasoning-chunks", "time0": 1, **tokens}]
            stream += [{"type": "chunk", "time": 2, "chunk": chunk} for chunk in chunks]
            self.add("assistant/message", data | {"usage": USAGE, "stream": stream}, surfaceOp="append")
            return self
        first = self.seq
        self.rows.append({"type": "reasoning-chunks", "seq0": first, "time0": START_MS, "data": self.position | tokens})
        self.seq += len(tokens["texts"])
        for chunk in chunks:
            self.add("assistant/chunk", self.position | {"chunk": chunk})
        cited = [[first, self.seq - 1]]
        self.add("assistant/message", data | {"usage": USAGE}, surfaceOp="append", sourceEventSeqs=cited)
        return self

    def add_dispatches(self):
        kind = "tool/ptc-dispatch" if self.version >= 3 else "tool/code-dispatch"
        root = self.last("tool/call")["data"]["callId"]
        dispatch = {"rootCallId": root, "parentCallId": root, "subCallId": "d", "name": "read", "arguments": {}}
        self.add(f"{kind}-start", dispatch)
        self.add(kind, dispatch | {"isError": False, "content": text_blocks("Read.")})
        return self

    def add_shortened_result(self):
        result = self.last("tool/result")
        self.add("compaction/prune", self.shadowing(result["seq"]))
        self.add("tool/result", result["data"], **self.replacing(result["seq"]))
        return self

    def add_unstarted_call(self):
        """A call that DSH closed on resuming, without having started it."""
        self.start_step().reply([{"type": "tool-call", "id": "late", "name": "bash", "arguments": "{}"}])
        result = {"toolCallId": "late", "content": text_blocks(NOT_STARTED), "isError": True}
        source = {"kind": "tool", "callId": "late"}
        wrapped = self.message("user", [{"type": "tool-result", **result}], source)
        message = self.message("tool", [], source) | result if self.version >= 4 else wrapped
        message["id"] = f"interrupted-tool-result-late-{self.seq}"
        error = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
        self.add("tool/result", self.position | {"message": message, "error": error}, surfaceOp="append")
        return self.end_step()

    def add_delivery(self):
        marker = {"sessionId": self.rows[0]["id"], "throughSeq": 0}
        version = {"sessionFormatVersion": self.version} if self.version else {}
        self.add("session-log-deepseek/delivery-accepted", marker | version)
        return self

    def add_compaction(self):
        """One that the user asked for, between two turns."""
        old, ids = self.last("user/message")["seq"], {"compactionId": "k", "sourceCommandId": "c"}
        self.add("command/run", {"commandId": "c", "name": "compact", "args": "", "source": {"kind": "user"}})
        self.add("compaction/start", ids | {"turn": None})
        summary = {"summary": text_blocks("In short."), "rawOutput": text_blocks("In short."), "llmStreamCall": True}
        seq = self.add("compaction/summary", ids | MODEL | summary | self.shadowing(old) | {"usage": USAGE})
        checkpoint = self.message("user", text_blocks("In short."), self.plugin("compact", "compact-checkpoint", **ids))
        self.add("user/message", checkpoint, **self.replacing(old))
        self.add("compaction/end", ids | {"turn": None})
        self.add("command/done", {"commandId": "c", "kind": "success", "text": "", "sourceEventSeq": seq})
        return self

    def shadowing(self, seq):
        return {"shadowedRange": {"start": seq, "end": seq}, "shadowedSeqs": [seq], "shadowedTokenCount": 9}
