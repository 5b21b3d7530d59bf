import io
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_check.repair.edit.record_rewrite import rewrite_frames, rewrite_plain
from policy_check.repair.errors import RepairError
from policy_check.snapshot.records.frames import frame_end
from support.frames import frame, unframed


def rewritten(data, edits=None, reframe=False):
    target = io.BytesIO()
    rewrite_frames(io.BytesIO(data), target, edits or {}, reframe=reframe)
    return target.getvalue()


def frame_texts(data):
    ends = [0]
    while end := frame_end(io.BytesIO(data), ends[-1], len(data)):
        ends.append(end)
    assert ends[-1] == len(data)
    return [unframed(data[start:end]) for start, end in pairwise(ends)]


def drop(line):
    return None


@given(st.lists(st.sampled_from([b"", b"a", b"bcd"]), min_size=1, max_size=6), st.booleans(), st.data())
def test_edits_do_not_depend_on_where_frames_end(lines, reframe, data):
    text = b"".join(line + b"\n" for line in lines)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=5)))
    edits = data.draw(st.dictionaries(st.integers(1, len(lines)), st.sampled_from([drop, bytes.upper])))
    edited = [edits.get(number, bytes)(line) for number, line in enumerate(lines, 1)]
    expected = [line + b"\n" for line in edited if line is not None]

    frames = b"".join(frame(text[start:end]) for start, end in pairwise([0, *cuts, len(text)]))
    texts = frame_texts(rewritten(frames, edits, reframe))
    assert b"".join(texts) == b"".join(expected)
    if reframe:
        assert texts[:1] == expected[:1]

    plain = io.BytesIO()
    rewrite_plain(io.BytesIO(text), plain, edits)
    assert plain.getvalue() == b"".join(expected)


def test_other_frames_and_a_torn_tail_keep_their_bytes():
    before = frame("a\n", write_checksum=False) + frame("")
    after = frame("c\n" * 99, level=19) + frame("d\ne\n")[:-3]
    result = rewritten(before + frame("b\n") + after, {2: bytes.upper})
    assert result.startswith(before)
    assert result.endswith(after)
    assert frame_texts(result[len(before) : -len(after)]) == [b"B\n"]


def test_a_frame_that_loses_all_its_lines_goes():
    assert rewritten(frame("a\n") + frame("b\n") + frame("c\n"), {2: drop}) == frame("a\n") + frame("c\n")


@pytest.mark.parametrize("data", [frame("a\n") + frame("b\n")[:-1], frame("a\n") + frame("b") + frame("c\n")[:-1]])
def test_a_line_that_reaches_into_a_torn_frame_is_not_edited(data):
    with pytest.raises(RepairError, match="line 2 is not in the complete part"):
        rewritten(data, {2: drop})


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (b"a\nb\nc\n", [b"a\n", b"b\nc\n"]),
        (b"a", [b"a\n"]),
        (frame("a\nb\n") + frame("c\n"), [b"a\n", b"b\n", b"c\n"]),
        (frame("") + frame("a") + frame("b\nc\n"), [b"ab\n", b"c\n"]),
        (frame("a\n") + frame("b"), [b"a\n", b"b", b"\n"]),
        (frame("a\n") + frame("b\n") + b"\0" * 9, [b"a\n", b"b\n"]),
    ],
)
def test_reframing_loses_no_text(data, texts):
    assert frame_texts(rewritten(data, reframe=True)) == texts


def test_reframing_a_sound_file_changes_nothing():
    data = frame("a\n", write_checksum=False) + frame("b") + frame("\n") + frame("c\n")[:-2]
    assert rewritten(data, reframe=True) == data


@pytest.mark.parametrize(
    ("data", "cause"), [(frame("a\n") + b"rubbish", "no frame starts"), (frame("a") + frame("b\n")[:-1], "torn frame")]
)
def test_reframing_does_not_guess(data, cause):
    with pytest.raises(RepairError, match=cause):
        rewritten(data, reframe=True)
