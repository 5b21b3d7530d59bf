"""Kinds of random damage to a session log. Each takes a log as its frames' texts, and gives the damaged file."""

import copy
import json

from support.session_logs import encode_row, frame

ODD_VALUES = [None, "", "x", 0, 1, -1, 1.5, 99, 2**53, True, False, [], {}, [None], ["x"], [0], [[0, 1]], {"kind": "x"}]
ODD_LINES = [b"", b" ", b"null", b"7", b"[]", b"{}", b'"x"', b"NaN", b'{"type":"turn/end"}', b"\xef\xbb\xbf{}"]
ODD_KEYS = ["extra", "ignorable", "surfaceOp", "sourceEventSeqs", "error", "system", "trigger", "isError", "cwd"]
ODD_ENDINGS = [b"\0", b"\0" * 64, b"\x28\xb5", b"\x28\xb5\x2f\xfd", b"rubbish\n", b"\x50\x2a\x4d\x18\0\0\0\0"]


class Log:
    """A log being damaged. `lines` and `frame_sizes` (in lines) are put together again by `encode`."""

    def __init__(self, texts, plain, rng):
        self.lines = [line + b"\n" for text in texts for line in text.split(b"\n")[:-1]]
        self.frame_sizes = [text.count(b"\n") for text in texts]
        self.plain = plain
        self.rng = rng

    def texts(self):
        texts, start = [], 0
        for size in self.frame_sizes[:-1]:
            texts.append(b"".join(self.lines[start : start + size]))
            start += size
        return [*texts, b"".join(self.lines[start:])]

    def frames(self, texts=None):
        return [text if self.plain else frame(text) for text in texts or self.texts()]

    def encode(self):
        return b"".join(self.frames())

    def pick_line(self, wanted=lambda row: True):
        """Every type of row is as likely as any other, or streamed tokens would take most of the damage."""
        by_type = {}
        for index, line in enumerate(self.lines):
            if wanted(row := json.loads(line)):
                by_type.setdefault(row["type"], []).append(index)
        return self.rng.choice(self.rng.choice(list(by_type.values()) or [[0]]))

    def edit_row(self, edit):
        index = self.pick_line()
        row = json.loads(self.lines[index])
        edit(row)
        self.lines[index] = encode_row(row)
        return self.encode()

    def pick_place(self, row):
        """A container in the row, and one of its keys. Only the start of a list is a candidate."""
        places, containers = [], [row]
        for container in containers:
            for key in container if isinstance(container, dict) else range(min(len(container), 2)):
                places.append((container, key))
                if isinstance(container[key], dict | list):
                    containers.append(container[key])
        return self.rng.choice(places)

    def renumber(self):
        """Close any gap in the seqs, so that the damage reaches the rules behind the numbering."""
        seq = 0
        for index, row in enumerate(map(json.loads, self.lines[1:]), 1):
            row["seq0" if "seq0" in row else "seq"] = seq
            seq += len(row["data"]["dt"]) + 1 if "seq0" in row else 1
            self.lines[index] = encode_row(row)
        return self.encode()


def flip_bit(log):
    data = bytearray(log.encode())
    data[log.rng.randrange(len(data))] ^= 1 << log.rng.randrange(8)
    return bytes(data)


def cut_file(log):
    data = log.encode()
    return data[: log.rng.randrange(len(data))]


def lose_bytes(log):
    data = log.encode()
    start = log.rng.randrange(len(data))
    return data[:start] + data[start + log.rng.randint(1, 200) :]


def append_bytes(log):
    return log.encode() + log.rng.choice(ODD_ENDINGS)


def lose_frame(log):
    frames = log.frames()
    del frames[log.rng.randrange(len(frames))]
    return b"".join(frames)


def repeat_frame(log):
    frames = log.frames()
    index = log.rng.randrange(len(frames))
    return b"".join(frames[: index + 1] + frames[index:])


def reframe(log):
    text = b"".join(log.lines).removesuffix(log.rng.choice([b"", b"", b"\n"]))
    first, second = sorted([log.rng.choice([len(log.lines[0]), 9, len(text)]), log.rng.randrange(len(text))])
    return b"".join(log.frames([text[:first], text[first:second], text[second:]]))


def insert_line(log):
    log.lines.insert(log.rng.randint(0, len(log.lines)), log.rng.choice(ODD_LINES) + b"\n")
    return log.encode()


def change_character(log):
    index = log.pick_line()
    line = bytearray(log.lines[index])
    line[log.rng.randrange(len(line))] = log.rng.choice(b'"\\{}[],: 0ax\t\r\n\xff')
    log.lines[index] = bytes(line)
    return log.encode()


def lose_line(log):
    del log.lines[log.pick_line()]
    return log.encode()


def lose_event(log):
    del log.lines[max(log.pick_line(), 1)]
    return log.renumber()


def repeat_event(log):
    line = log.lines[max(log.pick_line(), 1)]
    log.lines.insert(log.rng.choice([len(log.lines), log.rng.randint(1, len(log.lines))]), line)
    return log.renumber()


def swap_events(log):
    index = max(log.pick_line(), 2)
    log.lines[index - 1], log.lines[index] = log.lines[index], log.lines[index - 1]
    return log.renumber()


def change_value(log):
    def edit(row):
        container, key = log.pick_place(row)
        container[key] = copy.deepcopy(log.rng.choice(ODD_VALUES))

    return log.edit_row(edit)


def lose_key(log):
    def edit(row):
        container, key = log.pick_place(row)
        del container[key]

    return log.edit_row(edit)


def add_key(log):
    def edit(row):
        container, _ = log.pick_place(row)
        owner = container if isinstance(container, dict) else row
        owner[log.rng.choice(ODD_KEYS)] = log.rng.choice([*ODD_VALUES, "append"])

    return log.edit_row(edit)


def change_type(log):
    other = json.loads(log.lines[log.pick_line()])["type"]
    return log.edit_row(lambda row: row.update(type=log.rng.choice([other, other, "plugin/note"])))


def spoil_output(log):
    """What a careless plugin does."""
    for index, row in enumerate(map(json.loads, log.lines)):
        if row["type"] == "tool/result" and log.rng.random() < 0.5:
            message = row["data"]["message"]
            result = message if "toolCallId" in message else message["content"][0]
            result["content"] = log.rng.choice(["done", None, result["content"][0], 7])
            log.lines[index] = encode_row(row)
    return log.encode()


def spoil_source(log):
    """What a plugin does that keeps its own notes in a message's source."""
    index = log.pick_line(lambda row: row["type"] == "user/message")
    row = json.loads(log.lines[index])
    source = row.get("data", {}).get("source", {})
    source.pop(log.rng.choice(["changes", "form", "entries", "extra"]), None)
    source.update(log.rng.choice([{}, {"kind": "notes"}, {"summary": "s"}, {"mine": 1}, {"kind": "a", "mine": 1}]))
    log.lines[index] = encode_row(row)
    return log.encode()


def put_prompt_first(log):
    """What an importer does: the first step starts only after the prompt."""
    types = [json.loads(line)["type"] for line in log.lines]
    if "user/message" in types:
        log.lines.insert(types.index("user/message"), log.lines.pop(types.index("step/start")))
    return log.renumber()


def fork(log):
    """A second writer goes on from some row, later than the first did. They may take turns."""
    start = max(log.pick_line(), 1)
    first = log.lines[start : log.rng.randint(start + 1, len(log.lines))]
    second = [encode_row(_later(json.loads(line))) for line in log.lines[start:]]
    pause = log.rng.randint(1, len(first))
    lead = log.rng.randint(1, len(second))
    log.lines[start:] = first[:pause] + second[:lead] + first[pause:] + second[lead:]
    return log.encode()


def _later(row):
    key = "time0" if "time0" in row else "time"
    return row | {key: row[key] + 1}


def tear_after_damage(log):
    """A fault in the last frames, which DSH treats leniently if they are torn."""
    log.frame_sizes = log.frame_sizes[: log.rng.randint(2, len(log.frame_sizes))]
    data = log.rng.choice([insert_line, lose_line, change_value])(log)
    return data[: -log.rng.randint(1, 4)]


# A kind is listed as often as it should be drawn.
DAMAGE = [
    *(flip_bit, cut_file, lose_bytes, append_bytes),
    *(lose_frame, repeat_frame, reframe, tear_after_damage),
    *(insert_line, change_character, lose_line, lose_event, repeat_event, swap_events),
    *(change_value, change_value, change_value, change_value, lose_key, lose_key, add_key, add_key),
    *(change_type, spoil_output, spoil_source, put_prompt_first, fork),
]
