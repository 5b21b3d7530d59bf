import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_check.snapshot.decoding import TextFormat, decode

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
TEXTS = ["{}\n", "# Plan\n\n- [ ] ship it 🚧\n", "# План\nПроверить всё\n", "# 书架导出\n一行一本书，最后上传。\n"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("encoding", "has_bom"), [("utf-8", False), *((each, True) for each in ENCODINGS)])
def test_the_way_a_file_was_saved_is_recognised_and_can_be_repeated(encoding, has_bom, line_end):
    for text in TEXTS:
        content = (("\ufeff" if has_bom else "") + text.replace("\n", line_end)).encode(encoding)
        decoded = decode(content)
        assert decoded == (text, TextFormat(encoding, has_bom, line_end), None, None)
        assert decoded.format.encode(decoded.text) == content


@pytest.mark.parametrize("content", [b"a stray \0 in a line\n", b"ab\0d", b"cut short\n" + bytes(100), bytes(64)])
def test_a_zero_byte_is_an_error_and_the_rest_is_still_read(content):
    assert decode(content).text == content.decode()
    assert "a zero byte is not text" in decode(content).error


@pytest.mark.parametrize("encoding", ENCODINGS[1:])
def test_a_wide_encoding_without_a_mark_is_not_guessed(encoding):
    decoded = decode("# Plan\n".encode(encoding))
    assert decoded.format.encoding == "utf-8"
    assert "UTF-16 needs a byte order mark" in decoded.error


def test_the_most_frequent_line_end_is_kept():
    assert decode(b"a\r\nb\nc\r\n").format.line_end == "\r\n"
    assert decode(b"a\nb\r\nc\n").format.line_end == "\n"


def test_utf16_that_is_cut_short_is_an_error():
    decoded = decode("a\nbc".encode("utf-16")[:-1])
    assert (decoded.text, decoded.error_line) == ("a\nb\ufffd", 2)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0", b"a\0b\0"]), st.binary())
def test_any_bytes_give_text_with_plain_line_ends(start, rest):
    decoded = decode(start + rest)
    assert "\r" not in decoded.text
    assert decoded.error is None or {"\ufffd", "\0"} & set(decoded.text)
