import pytest

from policy_check.base.errors import EvaluationError
from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.disk import DiskTree
from support.frames import frame, framed


@pytest.fixture
def records(tmp_path):
    def make(name, content):
        if content is not None:
            (tmp_path / name).write_bytes(content)
        return Snapshot(DiskTree(), tmp_path.as_posix()).document("records", name)

    return make


@pytest.mark.parametrize(
    ("name", "content", "compressed"),
    [("a.zstd", b"{}\n", True), ("a.jsonl", framed({}), False), ("a.bak", framed({}), True), ("a.bak", b"{}\n", False)],
)
def test_the_name_decides_the_compression_before_the_bytes_do(records, name, content, compressed):
    assert records(name, content)["compressed"] is compressed


def test_the_first_record_is_read_whatever_follows(records):
    first = records("a.zstd", framed({"id": 7.0}) + b"rubbish")["first"]
    assert dict(first) == {
        "value": {"id": 7},
        "error": None,
        "key": None,
        "path": "a.zstd",
        "line": 1,
        "torn": False,
        "text": '{"id": 7.0}',
        "repeats": None,
    }


def test_a_first_record_in_a_torn_frame_says_so(records):
    log = records("a.zstd", frame("1\n")[:-1])
    assert (log["first"]["torn"], log["frames"], log["lines"]) == (True, 0, 1)


def test_an_absent_file_has_no_first_record_and_no_facts(records):
    log = records("a.zstd", None)
    assert (log["readable"], log["first"]) == (False, None)
    with pytest.raises(EvaluationError, match=r"a\.zstd cannot be read"):
        log["lines"]


def test_a_repeated_line_names_the_first_of_its_kind(records):
    assert records("a.jsonl", b"1\n2\n1\n1 \n1\n").repeated_lines == {3: 1, 5: 1}
