"""Builds small, sound DeepSeek Harness session logs, in formats 0 to 4, for tests to read or to damage.

path = SessionLog(version=4).turn(tool="upload").spoil_output("not a list").write(root)
"""

import json

import zstandard

MODEL = {"provider": "acme", "model": "acme-chat"}
PROMPT_PLUGIN = {"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"}
START_MS = 1_790_000_000_000


def text_blocks(text):
    return [{"type": "text", "text": text}]


def encode_row(row):
    """One line of a log. Bytes stand for themselves, so that a test can plant a line that is not JSON."""
    line = row if isinstance(row, bytes) else json.dumps(row, separators=(",", ":")).encode()
    return line + b"\n"


def frame(text):
    return zstandard.ZstdCompressor(write_checksum=True).compress(text)


def read_rows(path):
    """The rows of a log that has no torn tail."""
    with path.open("rb") as file:
        decompress = zstandard.ZstdDecompressor().stream_reader
        text = (decompress(file, read_across_frames=True) if path.suffix == ".zstd" else file).read()
    return [json.loads(line) for line in text.split(b"\n")[:-1]]


class SessionLog:
    """A log under construction. `rows[0]` is the header, so the row on line n is `rows[n - 1]`."""

    def __init__(self, version=4, session="s1", project="demo"):
        self.version = version
        self.folder = f"--{project}--/{session}"
        header = {"type": "session", "version": version, "id": session, "createdAt": START_MS}
        header |= {"cwd": f"/{project}", "delegationDepth": 0}
        self.rows = [header | ({"isSeeded": False} if version >= 2 else {})]
        self.seq = 0
        self.position = {"turn": 0, "step": 0}

    def add(self, kind, data, **envelope):
        """Append any event, and return its seq."""
        self.rows.append({"type": kind, "seq": self.seq, "time": START_MS + self.seq, "data": data, **envelope})
        self.seq += 1
        return self.seq - 1

    def last(self, kind):
        return next(row for row in reversed(self.rows) if isinstance(row, dict) and row["type"] == kind)

    def line_of(self, row):
        return next(line for line, other in enumerate(self.rows, 1) if other is row)

    def turn(self, prompt="What is here?", tool="bash", command="ls"):
        """A whole turn: a prompt, one tool call with its result, and an answer."""
        self.start_turn(prompt).call(tool, command).result().end_step()
        return self.start_step().reply(text_blocks("Two files.")).end_step().end_turn()

    def start_turn(self, prompt="What is here?"):
        self.position = {"turn": self.position["turn"] + 1, "step": 0}
        self.add("turn/start", {"turn": self.position["turn"]})
        self.start_step()
        if self.position["turn"] == 1:
            self._describe_request()
        self.add("user/message", self.message("user", text_blocks(prompt), {"kind": "user"}), surfaceOp="append")
        return self

    def start_step(self):
        self.position = self.position | {"step": self.position["step"] + 1}
        self.add("step/start", dict(self.position))
        return self

    def end_step(self):
        self.add("step/end", dict(self.position))
        return self

    def end_turn(self, reason="completed"):
        self.add("turn/end", {"turn": self.position["turn"], "reason": {"kind": reason}})
        return self

    def call(self, tool="bash", command="ls"):
        """A reply that asks for one tool call, and the start of that call."""
        call_id, call = f"call-{self.seq}", {"name": tool, "arguments": json.dumps({"command": command})}
        self.reply([{"type": "tool-call", "id": call_id, **call}])
        self.add("tool/call", self.position | {"callId": call_id, **call})
        return self

    def result(self, output="a.txt b.txt"):
        """The result of the latest call."""
        call = self.last("tool/call")
        source = {"kind": "tool", "callId": call["data"]["callId"]}
        result = {"toolCallId": source["callId"], "content": text_blocks(output), "isError": False}
        if self.version >= 4:
            message = self.message("tool", [], source) | result
        else:
            message = self.message("user", [{"type": "tool-result", **result}], source)
        self.add("tool/result", self.position | {"message": message}, sourceEventSeqs=[call["seq"]], surfaceOp="append")
        return self

    def spoil_output(self, output):
        """Put any value in place of the blocks of the latest result, as a careless plugin does."""
        message = self.last("tool/result")["data"]["message"]
        (message if self.version >= 4 else message["content"][0])["content"] = output
        return self

    def reply(self, blocks):
        """An assistant message, with the streamed chunks that spell it."""
        chunks = []
        for index, block in enumerate(blocks):
            chunks.append({"type": "block-start", "index": index, "blockType": block["type"]})
            chunks.append({"type": "block-end", "index": index, "block": dict(block)})
        chunks.append({"type": "finish", "reason": {"kind": "stop"}})
        data = self.position | {"message": self.message("assistant", blocks, {"kind": "model", **MODEL})}
        if self.version >= 2:
            stream = [{"type": "chunk", "time": START_MS, "chunk": chunk} for chunk in chunks]
            self.add("assistant/message", data | {"stream": stream}, surfaceOp="append")
        else:
            cited = [self.add("assistant/chunk", self.position | {"chunk": chunk}) for chunk in chunks]
            self.add("assistant/message", data, sourceEventSeqs=cited, surfaceOp="append")
        return self

    def message(self, role, content, source):
        return {"id": f"message-{self.seq}", "role": role, "content": content, "source": source}

    def encode(self, plain=False):
        """The file's bytes: a frame to a line, unless it is plain."""
        lines = [encode_row(row) for row in self.rows]
        return b"".join(lines if plain else map(frame, lines))

    def write(self, root, plain=False):
        """Put the log where DSH would, under a sessions root, and return its path."""
        generation = f".v{self.version}" if self.version else ""
        path = root / self.folder / f"session{generation}.jsonl{'' if plain else '.zstd'}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.encode(plain))
        return path

    def _describe_request(self):
        header = {"config": dict(MODEL)}
        if self.version >= 3:
            source = {"kind": "system-prompt"} if self.version >= 4 else PROMPT_PLUGIN
            message = self.message("system", text_blocks("Be brief."), dict(source))
            self.add("system/message", self.position | {"message": message}, surfaceOp="append")
        else:
            header["system"] = "Be brief."
        self.add("request/header", {"header": header, "reason": "initial"})
