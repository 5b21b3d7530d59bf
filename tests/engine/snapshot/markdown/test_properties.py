from hypothesis import given
from hypothesis import strategies as st

from policy_check.snapshot.markdown.inline import mask_code_spans
from policy_check.snapshot.yaml_reader import YamlError, read_yaml
from support.markdown import markdown, pick

PARTS = ("prose", "headings", "checkboxes", "tables", "fields", "links", "details")
MARKDOWN_PIECES = [
    *(
        "\n",
        "\n",
        "\n",
        " ",
        "\t",
        "word",
        "é",
        "---\n",
        "# ",
        "## ",
        "- [ ] ",
        "- [x] ",
        ": ",
        "**",
        "`",
        "```",
        "~~~",
    ),
    *("<!--", "-->", "|", "|-|", "\\", "[", "](", ")", "<details>", "</details>", "<summary>", "\x0c", "\u2028"),
]
YAML_PIECES = [
    *("\n", "\n", "\n  ", " ", "\t", "key", "other", "key: ", "other: ", ":", "- ", "? ", "[", "]", "{", "}", ","),
    *("'", '"', "\\", "#", "&a ", "*a", "!", "<<", "|", ">", "%", "...", "--- x", "\x85"),
]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=40).map("".join)


@given(texts(MARKDOWN_PIECES))
def test_every_part_lies_on_a_prose_line(text):
    document = markdown(text)
    assert "\n".join(pick(document["lines"], "text")) == text.removesuffix("\n")
    for name in PARTS:
        for part in document[name]:
            assert document["lines"][part["line"] - 1]["kind"] == "prose"
            assert part["line"] <= part.get("end", part["line"]) <= len(document["lines"])


@given(texts(MARKDOWN_PIECES))
def test_nothing_is_read_inside_a_fence(text):
    fence = "~" * (len(text) + 3)
    document = markdown(f"{fence}\n{text}\n{fence}\n")
    assert [name for name in PARTS if document[name]] == []


@given(texts(MARKDOWN_PIECES))
def test_front_matter_only_moves_the_parts_down(text):
    alone, below = markdown(f"\n{text}"), markdown(f"---\na: 1\n---\n\n{text}")
    for name in PARTS:
        assert [line + 3 for line in pick(alone[name], "line")] == pick(below[name], "line")


@given(texts(MARKDOWN_PIECES))
def test_masking_code_keeps_every_column(text):
    assert all(after in (before, "`") for before, after in zip(text, mask_code_spans(text), strict=True))


@given(texts(YAML_PIECES))
def test_the_short_cuts_agree_with_the_yaml_reader(text):
    block = f"\nfirst: {text}\n"
    document = markdown(f"---{block}---\n")
    try:
        values = read_yaml(block, scalars_as_text=True, allow_repeated_keys=True).value
    except YamlError:
        assert document["front_matter_error"] is not None
    else:
        assert document["front_matter_error"] is None
        assert [document["front_matter"].get(key) for key in ("key", "other")] == [
            values.get("key"),
            values.get("other"),
        ]
