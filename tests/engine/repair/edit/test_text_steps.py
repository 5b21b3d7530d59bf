import codecs
import random

import pytest

from policy_check import check
from policy_check.repair.edit.text_file import TextFile
from policy_check.repair.edit.text_steps import edit_text
from policy_check.repair.errors import RepairError
from policy_check.snapshot.decoding import decode
from policy_check.snapshot.markdown.front_matter import FrontMatter
from support.policies import write_policy
from support.repairs import build, step

TABLE = "| Name | State    |\n|---|---|\n| a\\|b | **open** |\n| c    | open     |\n|d||\n"
SAVED_AS = [
    (b"", "utf-8", [b"\xff", b"\xe2\x82", b"\xf0\x9f\x98", b"\xef\xbf\xbd", b"\xed\xa0\x80"]),
    (codecs.BOM_UTF8, "utf-8", [b"\xe9", b"\x80\x80"]),
    (codecs.BOM_UTF16_LE, "utf-16-le", [b"\x00\xdc"]),
    (codecs.BOM_UTF16_BE, "utf-16-be", [b"\xdc\x00"]),
]


def edited(text, *steps):
    return edit_text(text.encode(), steps).decode()


def on_line(name, line, **arguments):
    return step(name, "f", line=line, **arguments)


def front(keys, value):
    return step("set_front_matter", "f", keys=keys, value=value)


@pytest.mark.parametrize(
    ("steps", "result"),
    [
        ([on_line("replace_in_line", 1, old="[ ]", new="[x]")], "[x] 1/3 [ ]\nb\nc"),
        ([on_line("replace_in_line", 1, pattern=r"(\d)/\d", new=r"\1")], "[ ] \\1/3 [ ]\nb\nc"),
        ([on_line("replace_in_line", 1, old=old, new="") for old in ("/3", "[ ] ", "/3")], "1 [ ]\nb\nc"),
        ([on_line("drop_line", 1, through=2), on_line("drop_line", 2)], "c"),
        ([on_line("drop_line", 1), on_line("replace_in_line", 3, old="c", new="C")], "b\nC"),
        ([step("insert", "f", text=str(n), before_line=n) for n in (2, 3)], "[ ] 1/3 [ ]\n2\nb\n3\nc"),
        ([on_line("move_line", 2, through=3, before_line=1)] * 2, "b\nc\n[ ] 1/3 [ ]\n"),
    ],
)
def test_steps_address_the_lines_as_they_were(steps, result):
    assert edited("[ ] 1/3 [ ]\nb\nc", *steps) == result


@pytest.mark.parametrize(
    ("line", "column", "text", "row"),
    [
        (3, "state", "x|y", "| a\\|b | x\\|y |"),
        (4, 1, "done", "| c    | done     |"),
        (4, "Name", "a long name", "| a long name | open     |"),
        (5, 1, "x\\", "|d|x\\ |"),
    ],
)
def test_a_cell_keeps_its_padding(line, column, text, row):
    expected = TABLE.split("\n")
    expected[line - 1] = row
    assert edited(TABLE, on_line("set_cell", line, column=column, text=text)).split("\n") == expected


@pytest.mark.parametrize(
    ("before", "settings", "after"),
    [
        ("a: 1  # one\n", [(["a"], 2)], "a: 2  # one\n"),
        ("a: 'x' # c\nb: \"y\"\n", [(["a"], "it's"), (["b"], "08")], "a: 'it''s' # c\nb: \"08\"\n"),
        (
            "a: Phase 1: setup\nb: @you\n",
            [(["a"], "Phase 1: setup"), (["b"], "@you")],
            'a: "Phase 1: setup"\nb: "@you"\n',
        ),
        ('a: "one" and two\n', [(["a"], '"one" and two')], 'a: "\\"one\\" and two"\n'),
        ("a: 1\na: 2\n", [(["a"], True)], "a: 1\na: true\n"),
        ("a: # c\nb: >\n  long\n  text\nc: 1\n", [(["a"], 1), (["b"], "x\ny")], 'a: 1 # c\nb: "x\\ny"\nc: 1\n'),
        ("a:\n- 1\n- 2\n", [(["a"], [3])], "a: [3]\n"),
        (
            "n: 1\np:\n    n: 2\n",
            [(["q"], 1), (["p", "m"], 4), (["p", "n"], 3)],
            "n: 1\np:\n    n: 3\n    m: 4\nq: 1\n",
        ),
        ("p: {n: 1, k: '2'}\n", [(["p", "k"], "3"), (["p", "m"], "a, b")], "p: {n: 1, k: '3', m: \"a, b\"}\n"),
        ("", [(["p", "n"], 1), (["p", "m"], 2)], "p:\n  n: 1\n  m: 2\n"),
    ],
)
def test_front_matter_keeps_its_quotes_comments_and_layout(before, settings, after):
    result = edited(f"---\n{before}---\na: body\n", *(front(*setting) for setting in settings))
    assert result == f"---\n{after}---\na: body\n"
    assert FrontMatter(result).fault() is None


@pytest.mark.parametrize("stray", ["b:no space", "A note.", "<<<<<<< HEAD", "# why\n\nA note.\n  More."])
@pytest.mark.parametrize("old", ["1", '"open'])
def test_a_stray_line_in_front_matter_does_not_go_with_the_value_above_it(old, stray):
    assert edited(f"---\na: {old}\n{stray}\n---\n", front(["a"], 2)) == f"---\na: 2\n{stray}\n---\n"


def test_a_file_without_front_matter_gets_some():
    assert edited("# Title\r\n", front(["a"], 1)) == "---\r\na: 1\r\n---\r\n# Title\r\n"


def test_any_text_set_in_front_matter_reads_back_the_same():
    chance = random.Random(1)
    for _ in range(300):
        value = "".join(chance.choices("a :#'\"-[]{},&*!|>%@`\\\t\n\x85\u2028é😀", k=chance.randrange(6)))
        old = chance.choice(["x", "'x'", '"x" # c', ""])
        result = edited(f"---\na: {old}\nb: {{k: {old[:3]}}}\n---\n", front(["a"], value), front(["b", "k"], value))
        assert dict(FrontMatter(result)) == {"a": value, "b": {"k": value}}


@pytest.mark.parametrize(
    ("text", "steps", "cause"),
    [
        ("a\n", [on_line("replace_in_line", 1, old="b", new="")], "line 1 does not have `b`"),
        ("a\n", [on_line("replace_in_line", 1, old="a", new="b\rc")], "would break it in two"),
        ("ab\n", [on_line("replace_in_line", 1, old=old, new="") for old in ("ab", "b")], "change the same part"),
        ("a\n", [on_line("drop_line", 1, through=2)], "there is no line 2: the last is 1"),
        ("a\nb\n", [on_line("drop_line", 2, through=1)], "`through` is 1, which is before line 2"),
        ("a\nb\n", [on_line("move_line", 1, before_line=n) for n in (2, 3)], "moved to two places"),
        (TABLE, [on_line("set_cell", 3, column=2, text="")], "line 3 has no cell 2"),
        (TABLE, [on_line("set_cell", 3, column="owner", text="")], "not in a table with a column `owner`"),
        ("---\na: 1\n", [front(["a"], 2)], "never closed"),
        ("---\na:\n  b: 1\n---\n", [front(["a"], 2)], "holds a map"),
        ("---\na: 1\n  b: 1\n---\n", [front(["a"], 2)], "not clear whether line 3 is part of the value"),
        ("---\na:\n- x\nprose\n---\n", [front(["a"], 2)], "not clear whether line 3 is part of the value"),
        ("---\na: 1\n---\n", [front(["a", "b"], 2)], "is not a map"),
    ],
)
def test_a_step_that_cannot_be_made_says_why(text, steps, cause):
    with pytest.raises(RepairError, match=cause):
        edited(text, *steps)


def odd_file(chance):
    """A mark, a codec and lines: each its bytes before a marker, the marker, its bytes after, and its end."""
    mark, codec, invalid = chance.choice(SAVED_AS)
    scraps = [text.encode(codec) for text in ("é", " ", "\x0c", "\u2028", "\x85", "😀")] + invalid

    def noise():
        return b"".join(chance.choices(scraps, k=chance.randrange(3)))

    ends = [end.encode(codec) for end in chance.choices(["\n", "\r\n", "\r"], k=chance.randrange(1, 8))]
    ends[-1] *= chance.randrange(2)
    lines = [[noise(), f"| <{number}> |".encode(codec), noise(), end] for number, end in enumerate(ends, 1)]
    return mark, codec, lines


def joined(mark, lines):
    return mark + b"".join(part for line in lines for part in line)


@pytest.mark.parametrize("seed", range(3))
def test_edits_in_any_order_keep_every_other_byte(seed):
    chance = random.Random(seed)
    for _ in range(200):
        mark, codec, lines = odd_file(chance)
        content, steps, kept = joined(mark, lines), [], []
        read = decode(content).text.split("\n")
        for number, (before, marker, after, end) in enumerate(lines, 1):
            name, text = chance.choice(["drop_line", "replace_in_line", "set_cell", "whole", None]), read[number - 1]
            if name == "drop_line":
                steps.append(on_line(name, number))
                continue
            if name == "whole":
                steps.append(on_line("replace_in_line", number, old=text, new=text.replace(f"<{number}>", "new")))
            elif name:
                column = 1 if text.partition("|")[0].strip() else 0
                steps.append(on_line(name, number, old=f"<{number}>", new="new", column=column, text="new"))
            kept.append([before, "| new |".encode(codec) if name else marker, after, end])
        chance.shuffle(steps)
        assert edit_text(content, steps) == joined(mark, kept)


def test_an_insert_and_front_matter_keep_every_other_byte():
    chance = random.Random(4)
    for _ in range(200):
        mark, codec, lines = odd_file(chance)
        number = chance.randrange(len(lines))
        result = edit_text(joined(mark, lines), [step("insert", "f", text="new", before_line=number + 1)])
        added = ([f"new{end}".encode(codec)] for end in ("\n", "\r\n", "\r"))
        assert result in [joined(mark, [*lines[:number], line, *lines[number:]]) for line in added]
        old, new = ([[f"---\r\na: {value}\r---\n".encode(codec)], *lines] for value in (1, 2))
        assert edit_text(joined(mark, old), [front(["a"], 2)]) == joined(mark, new)


def test_writing_a_files_own_text_changes_only_what_differs():
    chance = random.Random(5)
    for _ in range(300):
        mark, codec, lines = odd_file(chance)
        content = joined(mark, lines)
        text = decode(content).text
        assert TextFile(content).rewritten(text) == content
        number = chance.randrange(len(lines))
        lines[number][1] = "| new |".encode(codec)
        assert TextFile(content).rewritten(text.replace(f"<{number + 1}>", "new")) == joined(mark, lines)


def test_a_lone_cr_does_not_swallow_an_empty_line_that_comes_to_follow_it():
    assert edited("a\rb\n\nc\n", on_line("drop_line", 2)) == "a\r\n\nc\n"


def test_a_character_that_is_cut_short_survives():
    content = "a\nb\n".encode("utf-16") + b"c"
    assert edit_text(content, [on_line("drop_line", 1)]) == "b\n".encode("utf-16") + b"c"
    assert TextFile(content).rewritten(decode(content).text) == content


def test_a_policy_drops_the_line_that_its_rule_read(target):
    policy = """
sources: {notes: {markdown: notes.md}}
rules: [{code: N1, name: bad, severity: error, for: notes.lines, when: item.text == 'bad', message: m, repair: drop}]
repairs: {drop: {description: d, safety: safe, steps: [{drop_line: '{item.path}', line: item.line}]}}
"""
    check(build(target, {"notes.md": b"a\rb\nbad\rc\nd\nbad"}), write_policy(target.parent, policy), repair=True)
    assert (target / "notes.md").read_bytes() == b"a\rb\nc\nd\n"
