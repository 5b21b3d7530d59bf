import pytest

from policy_check.snapshot.markdown.inline import clean
from support.markdown import markdown, pick


def prose(text):
    return pick(markdown(text)["prose"], "text")


def test_every_line_has_a_kind():
    document = markdown("---\na: 1\n---\nText\n\n```\ncode\n```\n<!--\nnote\n-->\n")
    assert pick(document["lines"], "kind") == ["front_matter"] * 3 + ["prose"] * 2 + ["code"] * 3 + ["comment"] * 3


@pytest.mark.parametrize(
    "fence",
    [
        "```\nhidden\n```",
        "~~~ text\nhidden\n~~~~  ",
        "````\n```\nhidden\n```\n````",
        "```\n~~~\nhidden\n```",
        "```\n``` text\nhidden\n```",
        "     ```sh\n     hidden\n     ```",
        "1. ```sh\n   hidden\n   ```",
        "```\n<!--\n```",
    ],
)
def test_a_fence_hides_its_lines_and_no_more(fence):
    assert prose(f"before\n{fence}\nafter -->") == ["before", "after -->"]


def test_an_unclosed_fence_runs_to_the_end():
    assert prose("before\n```\nhidden") == ["before"]


def test_backticks_that_close_on_their_line_open_no_fence():
    assert prose("```code``` and text\nafter") == ["```code``` and text", "after"]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a<!-- x -->b<!-- y -->c", ["abc"]),
        ("a<!-- x\ny\nz -->b", ["a", "b"]),
        ("<!--\n```\n-->\nafter", ["after"]),
        ("a<!-->b", ["ab"]),
        ("a <!-- never closed\nb", ["a <!-- never closed", "b"]),
        ("write `<!--` first\nand `-->` last", ["write `<!--` first", "and `-->` last"]),
        ("a ` b<!-- x -->", ["a ` b"]),
    ],
)
def test_comments_are_cut_out(text, kept):
    assert prose(text) == kept


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("🚧 **Next** ~~steps~~ ", "Next steps"),
        ("- __snake_case__", "snake_case"),
        ("「目標」", "目標」"),
        ("Next\u00a0steps", "Next steps"),
        ("— ✅", ""),
    ],
)
def test_clean_text_has_no_decoration(text, cleaned):
    assert clean(text) == cleaned


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\n"), ("utf-8", "\r"), ("utf-16", "\r\n")])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    text = "---\nowner: Åsa\n---\n# Title\n- [x] done\n"
    saved, plain = markdown(text.replace("\n", line_end).encode(encoding)), markdown(text)
    assert all(saved[name] == plain[name] for name in ("front_matter", "lines", "headings", "checkboxes"))
