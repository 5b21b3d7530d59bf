import io
import random
import tracemalloc
from itertools import chain, pairwise

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from policy_check.base import limits
from policy_check.base.errors import LimitError
from policy_check.snapshot.records.frames import MAGIC, FrameError, frame_end, leading_frames
from policy_check.snapshot.records.lines import LineReader
from support.frames import frame

SKIPPABLE = b"\x50\x2a\x4d\x18\x00\x00\x00\x00"


def read(data, compressed=True):
    reader, file = LineReader("log", compressed), io.BytesIO(data)
    lines = list(chain.from_iterable(chain(reader.complete_lines(file), reader.recovered_lines(file))))
    assert all(line.count(b"\n") == 1 for line in lines)
    return [line.removesuffix(b"\n") for line in lines], reader


def flipped(data, position, bits=0xFF):
    changed = bytearray(data)
    changed[position] ^= bits
    return bytes(changed)


@st.composite
def logs(draw):
    """Lines, and frames that cut their text anywhere."""
    piece = st.sampled_from([b"a", b"\r", b"\xe4\xb8\xad", MAGIC, b"\0" * 300])
    lines = draw(st.lists(st.lists(piece, max_size=5).map(b"".join), max_size=8))
    text = b"".join(line + b"\n" for line in lines)
    cuts = sorted(draw(st.lists(st.integers(0, len(text)), max_size=6)))
    options = st.fixed_dictionaries({"write_checksum": st.booleans(), "write_content_size": st.booleans()})
    return lines, [frame(text[start:end], **draw(options)) for start, end in pairwise([0, *cuts, len(text)])]


@given(logs())
def test_lines_do_not_depend_on_where_frames_end(log):
    lines, frames = log
    found, reader = read(b"".join(frames))
    assert (found, reader.frames, reader.torn, reader.fault) == (lines, len(frames), None, None)


@given(logs(), st.data())
def test_a_file_cut_anywhere_is_torn_and_not_faulty(log, data):
    lines, frames = log
    whole = b"".join(frames)
    size = data.draw(st.integers(0, len(whole)))
    found, reader = read(whole[:size])
    assert found == lines[: len(found)]
    assert reader.fault is None
    assert reader.offset == len(b"".join(frames[: reader.frames]))
    assert (reader.torn["size"] if reader.torn else 0) == size - reader.offset


@given(logs(), st.lists(st.integers(0, 400)), st.booleans())
def test_a_growing_file_gives_each_line_once(log, sizes, compressed):
    lines, frames = log
    whole = b"".join(frames if compressed else [line + b"\n" for line in lines])
    reader = LineReader("log", compressed)
    states = [io.BytesIO(whole[:size]) for size in [*sorted(sizes), len(whole)]]
    assert [line[:-1] for file in states for batch in reader.complete_lines(file) for line in batch] == lines


@given(logs(), st.data())
def test_both_walkers_agree_on_damaged_frames(log, data):
    whole = b"".join(log[1])
    damaged = flipped(whole, data.draw(st.integers(0, len(whole) - 1)), data.draw(st.integers(1, 255)))
    ends = [0]
    try:
        while end := frame_end(io.BytesIO(damaged), ends[-1], len(damaged)):
            ends.append(end)
    except FrameError:
        pass
    assert leading_frames(damaged) == (len(ends) - 1, ends[-1])


@pytest.mark.parametrize(
    ("rest", "kind"),
    [
        (b"\0" * 4, "padding"),
        (b"\0" * 8 + frame("c\n"), "magic"),
        (b"plain text\n", "magic"),
        (SKIPPABLE + frame("c\n"), "magic"),
        (flipped(frame("c\n"), 4, 0x08), "header"),
        (flipped(frame("c\n"), 4, 0x10), "header"),
        (flipped(frame("c\n"), 6, 0b110), "header"),
        (frame("c\n")[:-5] + frame("d\n"), "magic"),
        (flipped(frame("c\n"), -1), "content"),
        (flipped(frame("c\n"), -1) + frame("d\n"), "content"),
    ],
)
def test_reading_stops_at_a_fault_and_says_where(rest, kind):
    sound = frame("a\n") + frame("b\n")
    lines, reader = read(sound + rest)
    assert lines == [b"a", b"b"]
    assert (reader.fault["kind"], reader.fault["offset"], reader.fault["line"]) == (kind, len(sound), 3)
    assert reader.torn is None


def test_up_to_three_stray_bytes_are_a_torn_tail():
    _, reader = read(frame("a\n") + b"xyz")
    assert (reader.torn, reader.fault) == ({"offset": len(frame("a\n")), "size": 3, "line": 2}, None)


def test_whole_lines_are_recovered_from_a_torn_frame():
    lines, reader = read(frame("a\n") + frame("b\nc\nd")[:-2])
    assert (lines, reader.ends_in_newline) == ([b"a", b"b", b"c"], True)


def test_the_unfinished_line_of_a_plain_file_is_torn():
    lines, reader = read(b"a\r\n\nbc", compressed=False)
    assert (lines, reader.torn) == ([b"a\r", b""], {"offset": 4, "size": 2, "line": 3})


@pytest.mark.parametrize(
    ("text", "is_line"), [("a\n", True), ("a\nb\n", False), ("a\nb", False), ("a", False), ("", False)]
)
def test_the_first_frame_is_compared_with_one_line(text, is_line):
    assert read(frame(text) + frame("z\n"))[1].first_frame_is_line is is_line


def test_text_after_the_last_newline_is_no_line():
    lines, reader = read(frame("a\n") + frame("b"))
    assert (lines, reader.ends_in_newline, reader.torn) == ([b"a"], False, None)


def test_small_and_large_frames_mix():
    randomness = random.Random(1)
    lines = [randomness.randbytes(size).hex().encode() for size in [5, *[200] * 900, 700_000, 5, 5]] + [
        b"x" * 3_000_000
    ]
    assert read(b"".join(frame(line + b"\n") for line in lines))[0] == lines


def test_a_huge_frame_is_never_held():
    compressor = zstandard.ZstdCompressor().compressobj()
    megabyte = (b"x" * 1023 + b"\n") * 1024
    data = frame("a\n") + b"".join(compressor.compress(megabyte) for _ in range(64)) + compressor.flush()
    tracemalloc.start()
    count = sum(map(len, LineReader("log", True).complete_lines(io.BytesIO(data))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1 + 64 * 1024
    assert peak < 8 * limits.MEBIBYTE


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_LINE_BYTES", "line 2 is longer than 1 MiB"), ("MAX_STREAM_BYTES", "more than")]
)
def test_a_limit_is_a_refusal(monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, limits.MEBIBYTE)
    with pytest.raises(LimitError, match=cause):
        read(frame("a\n") + frame("x" * 3_000_000 + "\n"))
