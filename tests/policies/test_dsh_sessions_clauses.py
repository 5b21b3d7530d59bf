"""Each clause of the event rules, on a whole log. DSH's own loaders gave the same verdict on every one of these."""

import itertools

import pytest

from policy_check import check
from support.session_logs import MODEL, PROMPT_PLUGIN, SessionLog, text_blocks

pytestmark = pytest.mark.usefixtures("every_way")

MESSAGE_NUMBERS = itertools.count()
HERE = {"turn": 1, "step": 1}
CALL = {"type": "tool-call", "id": "c", "name": "bash", "arguments": "{}"}
WRAPPER = {"type": "tool-result", "toolCallId": "c", "content": []}
ADDITION = {"type": "tool-addition", "toolName": "bash"}
NOT_STARTED = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
# The seqs in the open step that every case continues, in formats 3 and 4.
SYSTEM, HEADER, PROMPT, NEXT = 2, 3, 4, 5


def event(kind, data, **envelope):
    return kind, data, envelope


def message(role, content, source, **extra):
    return {"id": f"m{next(MESSAGE_NUMBERS)}", "role": role, "content": content, "source": source, **extra}


def user(content=(), source=None, **envelope):
    data = message("user", list(content), source or {"kind": "user"})
    return event("user/message", data, **{"surfaceOp": "append"} | envelope)


def in_step(kind, body, **extra):
    return event(kind, HERE | {"message": body, **extra}, surfaceOp="append")


def reply(*content, **extra):
    return in_step("assistant/message", message("assistant", list(content), {"kind": "model", **MODEL}), **extra)


def asks(*content):
    return reply(*content, stream=[])


def starts(**changes):
    return event("tool/call", HERE | {"callId": "c", "name": "bash", "arguments": "{}"} | changes)


def answers(extra=None, **changes):
    body = message("tool", text_blocks("ok"), {"kind": "tool", "callId": "c"}, toolCallId="c") | changes
    return in_step("tool/result", body, **extra or {})


def answers_wrapped(extra=None, **changes):
    return in_step("tool/result", message("user", [WRAPPER | changes], {"kind": "tool", "callId": "c"}), **extra or {})


def system(content=(), source=None):
    return in_step("system/message", message("system", list(content), source or {"kind": "system-prompt"}))


def developer(*content, **extra):
    return in_step("developer/message", message("developer", list(content), {"kind": "tools"}), **extra)


def request(reason="change", **header):
    return event("request/header", {"reason": reason, "header": {"config": MODEL, **header}})


def replacing(first, last, replacement):
    kind, data, _ = replacement
    span = {"op": "replace", "startSeq": first, "endSeq": last}
    return event(kind, data, surfaceOp=span, sourceEventSeqs=[[min(first, last), max(first, last)]])


def chunk(kind="usage"):
    return event("assistant/chunk", HERE | {"chunk": {"type": kind}})


def packed(kind="text-chunks", time0=0, **data):
    return event(kind, HERE | {"index": 0, "dt": [1], **data}, time0=time0)


def compaction(part, **changes):
    shadow = {"shadowedRange": {"start": PROMPT, "end": PROMPT}, "shadowedSeqs": [PROMPT]}
    data = {"compactionId": "k"} | (shadow if part == "summary" else {"turn": 1})
    return event(f"compaction/{part}", data | changes)


def retry(kind="llm/retry", **changes):
    return event(kind, HERE | {"retryId": "r", "provider": "acme", "policyKey": "p", "retry": 1} | changes)


def dispatch(part="-start", **changes):
    return event(f"tool/ptc-dispatch{part}", {"rootCallId": "c", "parentCallId": "c", "subCallId": "d"} | changes)


def title(seqs, kind="fallback"):
    return event("session/title", {"messageSeqs": seqs, "source": {"kind": kind}})


def title_request(source_kind):
    messages = [message("user", text_blocks("Name it"), {"kind": source_kind})]
    return event("session/title-llm-request", {"messageSeqs": [PROMPT], "messages": messages})


def delivery(**changes):
    data = {"sessionId": "another", "throughSeq": 0, "sessionFormatVersion": 4}
    return event("session-log-deepseek/delivery-accepted", data | changes)


END_STEP = event("step/end", HERE)
END_TURN = event("turn/end", {"turn": 1, "reason": {"kind": "completed"}})
NEXT_TURN = event("turn/start", {"turn": 2})
RUN = event("command/run", {"commandId": "k"})
QUEUE = event("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [user()[1]]})
HUGE_GAPS = [2**53 - 1] * 2000 + [1 - 2**53] * 2000
BASH = {"name": "bash", "description": "Runs a command.", "parameters": {}}

# What happens after a prompt in an open step: the format, the code that refuses it or None, and the events.
ON_LOADING = {
    "a packed row with a mistyped token": (0, "R-01", [packed(texts=["a", 1])]),
    "a packed row whose time overflows": (0, "R-01", [packed(time0=2**53 - 1, texts=["a", "b"])]),
    "a packed row whose time overflows midway": (0, "R-01", [packed(dt=HUGE_GAPS, texts=["a"] * 4001)]),
    "a seq at the end of 64 bits": (4, "R-02", [event("plan/mode", {}, seq=2**63 - 1)]),
    "a seq that is text": (4, "R-02", [event("plan/mode", {}, seq="5")]),
    "a seed marker without data": (3, "H-02", [event("session/end-seed", None)]),
    "an inheritance marker in an unseeded log": (4, "H-02", [event("session/end-seed", {"inherited": True})]),
    "a legacy prompt": (0, None, [event("user/message", {"content": [], "source": {"kind": "u"}}, surfaceOp="append")]),
    "a legacy reply": (0, None, [event("assistant/message", {"content": [], "provenance": MODEL}, surfaceOp="append")]),
    "a legacy steering message": (0, None, [event("steering/message", {"turn": 1, "message": user()[1]}, **user()[2])]),
    "a steering message without a turn": (0, "P-02", [event("steering/message", {"message": user()[1]}, **user()[2])]),
    "a trigger without a kind": (0, "P-02", [event("turn/start", {"turn": 2, "trigger": {}})]),
    "a wrapped result in format 4": (4, "C-06", [asks(CALL), starts(), answers_wrapped()]),
    "a bare result in format 3": (3, "C-06", [asks(CALL), starts(), answers()]),
    "isError as a number": (4, "P-09", [asks(CALL), starts(), answers(isError=1)]),
    "an unknown adapter default": (4, "P-01", [request(adapterDefaults={"temperature": True})]),
    "a system prompt in a request": (3, "P-07", [request(system="Be brief.")]),
    "an unknown reason for a request": (4, "P-07", [request(reason="whim")]),
    "the span keys of an older format": (4, "P-03", [user(surfaceOp={"op": "replace", "start": 4, "end": 4})]),
    "an unknown ignorable event on the surface": (4, None, [event("x/y", {}, ignorable=True, surfaceOp="append")]),
    "a reply that cites": (4, "P-04", [event(*asks()[:2], surfaceOp="append", sourceEventSeqs=[0])]),
    "an empty citation": (4, "P-04", [user(sourceEventSeqs=[])]),
    "a citation out of order": (4, None, [user(sourceEventSeqs=[2, 1])]),
    "a citation twice": (4, "P-04", [user(sourceEventSeqs=[1, 1])]),
    "a span that runs backwards": (4, "P-05", [user(), replacing(NEXT, PROMPT, user())]),
    "a span that was already replaced": (4, "P-05", [replacing(PROMPT, PROMPT, user())] * 2),
    "a prompt in place of the system prompt": (4, "P-05", [replacing(SYSTEM, SYSTEM, user())]),
    "a new system prompt": (4, None, [replacing(SYSTEM, SYSTEM, system())]),
    "a result in place of a prompt": (4, "P-06", [replacing(PROMPT, PROMPT, answers())]),
    "a queued message without a source": (4, "P-10", [event("agent/inbox/spliced", {"inserted": [{}]})]),
    "a system message with a broken block": (4, "P-10", [system([{"type": "text"}])]),
    "a system message with an extra key": (3, "P-10", [system(source=PROMPT_PLUGIN | {"form": "notice"})]),
    "a wrapper in a stream": (
        4,
        "P-11",
        [reply(stream=[{"type": "chunk", "chunk": {"type": "block-end", "block": WRAPPER}}])],
    ),
    "a tool that does not defer": (4, "P-12", [request(tools=[BASH | {"deferLoading": False}])]),
    "a developer message in step 0": (4, "P-12", [developer(step=0)]),
    "a removal without a name": (4, "P-12", [developer({"type": "tool-removal"})]),
    "an addition without a header": (4, "P-12", [developer(ADDITION)]),
    "an addition that its header lacks": (4, "P-12", [developer(ADDITION, headerSeq=HEADER)]),
    "an addition that its header defines": (4, None, [request(tools=[BASH]), developer(ADDITION, headerSeq=NEXT)]),
    "null in a reply": (0, "P-13", [reply(None)]),
    "an open call without an id": (0, "P-13", [reply(CALL | {"id": ""})]),
    "a call without an id in an ended step": (0, None, [reply(CALL | {"id": ""}), END_STEP]),
    "a turn inside a turn": (4, "T-01", [END_STEP, QUEUE, NEXT_TURN]),
    "a turn that ends inside a step": (4, "T-01", [END_TURN]),
    "a step inside a step": (4, "T-02", [event("step/start", {"turn": 1, "step": 2})]),
    "a step that ends twice": (4, "T-02", [END_STEP, END_STEP]),
    "a request between turns": (4, "T-03", [END_STEP, END_TURN, request()]),
    "a request's context without data": (4, "T-03", [event("request/context", None)]),
    "a reply with a bare string": (4, "T-04", [asks("hello")]),
    "one id for two calls": (4, "T-04", [asks(CALL, CALL)]),
    "a call with other arguments": (4, "T-04", [asks(CALL), starts(arguments="[]")]),
    "a result of no call": (4, "T-04", [answers()]),
    "a result of a call that never started": (4, "T-04", [asks(CALL), answers()]),
    "a fork's result for a call that never started": (
        4,
        None,
        [asks(CALL), answers({"error": NOT_STARTED}, id=f"forked-tool-result-c-{NEXT + 1}", isError=True)],
    ),
    "a title without citations": (4, "T-05", [title(None)]),
    "a title that cites the system prompt": (4, "T-05", [title([SYSTEM])]),
    "a title request from the user": (4, "T-05", [title_request("user")]),
    "a title request": (4, None, [title_request("dsh-session-title-llm"), title([PROMPT])]),
    "a whole compaction": (4, None, [compaction("start"), compaction("summary"), compaction("end")]),
    "a compaction inside a compaction": (4, "T-06", [compaction("start")] * 2),
    "a compaction without an id": (4, "T-06", [compaction("start", compactionId="")]),
    "a compaction of another turn": (4, "T-06", [compaction("start", turn=None)]),
    "a summary outside a compaction": (4, "T-06", [compaction("summary")]),
    "two summaries": (4, "T-06", [compaction("start"), compaction("summary"), compaction("summary")]),
    "a summary of another span": (4, "T-06", [compaction("start"), compaction("summary", shadowedSeqs=[HEADER])]),
    "a stray checkpoint": (4, "T-06", [replacing(PROMPT, PROMPT, user(source={"kind": "compact-checkpoint"}))]),
    "a chain of retries": (4, None, [retry(), retry("llm/retry-started"), END_STEP, retry(retry=2)]),
    "a retry of another step": (4, "T-07", [retry(step=2)]),
    "a retry with another provider": (4, "T-07", [retry(provider="other")]),
    "a retry that skips a number": (4, "T-07", [retry(retry=2)]),
    "one id for two chains": (4, "T-07", [retry(), retry(policyKey="q")]),
    "a dispatch under a dispatch": (4, None, [dispatch(), dispatch(parentCallId="d", subCallId="e"), dispatch("")]),
    "a dispatch without an id": (4, "T-08", [dispatch(subCallId=None)]),
    "one id for two dispatches": (4, "T-08", [dispatch(), dispatch()]),
    "a dispatch under a stranger": (4, "T-08", [dispatch(parentCallId="x")]),
    "one id for two commands": (4, "T-09", [RUN, RUN]),
    "a command that points to a command": (
        4,
        "T-09",
        [RUN, event("command/done", {"commandId": "k", "kind": "success", "sourceEventSeq": NEXT})],
    ),
    "a delivery of the future": (4, "T-10", [delivery(throughSeq=99)]),
    "a delivery of another session": (4, "T-10", [delivery()]),
    "a delivery in an older format": (4, None, [delivery(sessionFormatVersion=3)]),
    "an offload of no message": (4, "T-10", [event("image/offload", {"targets": [{"seq": 0, "imageIndexes": [0]}]})]),
}

ON_UPGRADING = {
    "a turn abandoned for a new prompt": (0, None, [END_STEP, QUEUE, NEXT_TURN]),
    "a turn abandoned for nothing": (0, "T-01", [END_STEP, NEXT_TURN]),
    "a call without a result": (3, "T-04", [asks(CALL), END_STEP]),
    "a compaction under its old name": (0, None, [event("compact/start", {"turn": 1})]),
    "a summary on a source that is no notice": (
        0,
        "U-02",
        [user(source=PROMPT_PLUGIN | {"form": "relay", "summary": "s"})],
    ),
    "a stream before format 2": (0, "U-02", [asks()]),
    "minus zero in a result's meta": (
        0,
        "U-02",
        [reply(CALL), starts(), answers_wrapped({"meta": {"note": "-0", "offset": -0.0}})],
    ),
    "a block of a plugin's own type": (2, "U-04", [user([{"type": "chart"}])]),
    "a new system prompt between steps": (0, "U-05", [END_STEP, request(system="Be long.")]),
    "a prompt that cites a chunk": (0, "U-06", [chunk(), user(sourceEventSeqs=[4])]),
    "a reply that cites the second of two attempts": (
        0,
        None,
        [chunk("finish"), chunk(), event(*reply()[:2], surfaceOp="append", sourceEventSeqs=[5])],
    ),
    "a packed call without an id": (
        0,
        "U-06",
        [packed("tool-call-chunks", id="", args=["{", "}"]), END_STEP, END_TURN],
    ),
    "a result inside a result": (3, "U-07", [asks(CALL), starts(), answers_wrapped(content=[WRAPPER])]),
    "a queued message without content": (
        3,
        "U-07",
        [event("agent/inbox/spliced", {"inserted": [{"source": {"kind": "user"}}]})],
    ),
    "a plugin without a name": (3, "U-07", [user(source={"kind": "plugin"})]),
    "a system message from another plugin": (3, "U-07", [system(source={"kind": "plugin", "plugin": "notes"})]),
    "isError as a number": (3, "U-07", [asks(CALL), starts(), answers_wrapped(isError=1)]),
    "a tool that defers": (3, "U-07", [request(tools=[BASH | {"deferLoading": True}])]),
    "a delivery in the format to come": (3, "U-07", [delivery()]),
}


def write_case(root, name, version, events):
    log = SessionLog(version, session=name.replace(" ", "-").replace("'", "")).start_turn()
    for kind, data, envelope in events:
        log.add(kind, data, **envelope)
        if "time0" in envelope:
            row = log.rows[-1]
            row["seq0"] = row.pop("seq")
            del row["time"]
            log.seq += len(data["dt"])
    return log.write(root)


def codes_by_case(folders, cases, forecast=False, **options):
    """One check of a store that holds every case, as a check for each would be slow."""
    root = folders.mktemp("store")
    paths = {name: write_case(root, name, version, events) for name, (version, _, events) in cases.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLICY_CHECK_HOME", str(folders.getbasetemp() / "sessions-state"))
        report = check(root, "dsh-sessions", options=options, params={"forecast": forecast}, audit=False)
    assert not report.failures
    return {name: [f.code for f in report.findings if root / f.path == path] for name, path in paths.items()}


@pytest.fixture(scope="module")
def on_loading(tmp_path_factory):
    return codes_by_case(tmp_path_factory, ON_LOADING)


@pytest.fixture(scope="module")
def on_upgrading(tmp_path_factory):
    return codes_by_case(tmp_path_factory, ON_UPGRADING, upgrade=True)


@pytest.mark.parametrize("name", ON_LOADING)
def test_one_fault_gives_one_finding_of_its_rule(on_loading, name):
    code = ON_LOADING[name][1]
    assert on_loading[name] == ([code] if code else [])


@pytest.mark.parametrize("name", ON_UPGRADING)
def test_one_obstacle_to_an_upgrade_gives_one_finding_of_its_rule(on_upgrading, name):
    code = ON_UPGRADING[name][1]
    assert on_upgrading[name] == ([code] if code else [])


def test_obstacles_to_an_upgrade_are_no_faults_in_their_own_release(tmp_path_factory):
    found = codes_by_case(tmp_path_factory, ON_UPGRADING)
    assert {name: codes for name, codes in found.items() if codes} == {"a compaction under its old name": ["R-04"]}


def test_a_plain_check_foresees_each_obstacle(tmp_path_factory, on_upgrading):
    found = codes_by_case(tmp_path_factory, ON_UPGRADING, forecast=True)
    assert found == on_upgrading | {"a compaction under its old name": ["R-04"]}
