import pytest

from support.markdown import markdown, pick


def test_a_heading_knows_its_extent_and_what_encloses_it():
    document = markdown("# Top\n## **One**\n#### Deep\ntext\n## Two\ntext\n")
    assert pick(document["headings"], "level", "text", "clean", "line", "end", "under") == [
        (1, "Top", "Top", 1, 6, []),
        (2, "**One**", "One", 2, 4, ["Top"]),
        (4, "Deep", "Deep", 3, 4, ["Top", "One"]),
        (2, "Two", "Two", 5, 6, ["Top"]),
    ]
    assert pick(document["prose"], "under")[3] == ["Top", "One", "Deep"]


@pytest.mark.parametrize("line", ["#tag", "    # indented", "####### seven", "text # mark"])
def test_not_every_mark_starts_a_heading(line):
    assert markdown(line)["headings"] == []


def test_closing_marks_are_not_part_of_a_title():
    assert pick(markdown("   ## Title ##\n## C#")["headings"], "text") == ["Title", "C#"]


def test_checkboxes_give_their_box_and_text():
    document = markdown("- [ ] a\n  * [X] **b**\n+ [~] c\n- [-] d\n- [?] no\n- [x](no.md)\n[x] no")
    assert pick(document["checkboxes"], "box", "text", "clean") == [
        (" ", "a", "a"),
        ("X", "**b**", "b"),
        ("~", "c", "c"),
        ("-", "d", "d"),
    ]


def test_a_table_has_clean_cells_by_position_and_by_title():
    (table,) = markdown("| Task | **Owner** |\n|:--|--:|\n| a \\| b | ✅ ann |\n<!-- c -->\n| d |\ntext | x")["tables"]
    assert (table["line"], table["header"]) == (1, ["Task", "Owner"])
    assert pick(table["rows"], "line", "cells", "named") == [
        (3, ["a | b", "ann"], {"task": "a | b", "owner": "ann"}),
        (5, ["d"], {"task": "d"}),
    ]


def test_a_table_needs_no_outer_borders():
    (table,) = markdown("Task | Owner\n--- | ---\na | ann\n\nb | bo")["tables"]
    assert pick(table["rows"], "cells") == [["a", "ann"]]


def test_rows_that_a_blank_line_cut_off_have_no_header():
    tables = markdown("| Task |\n|---|\n| a |\n\n| b |\n| c |")["tables"]
    assert [(table["header"], pick(table["rows"], "cells")) for table in tables] == [
        (["Task"], [["a"]]),
        ([], [["b"], ["c"]]),
    ]


def test_fields_are_labelled_lines_and_rows_of_two_cells():
    document = markdown("**Owner:** ann\n| Key | Value |\n|-|-|\n| Due | 9:30 |\n\n- **Room**： 4\nplain")
    assert pick(document["fields"], "line", "label", "value") == [
        (1, "Owner", "ann"),
        (4, "Due", "9:30"),
        (6, "Room", "4"),
    ]


def test_links_are_found_outside_inline_code():
    document = markdown('[`a`](a.md#top) `[b](b.md)` ![c](<c d.png> "title")\n[[e]](e.md) [f](f.md')
    assert pick(document["links"], "line", "text", "target") == [
        (1, "`a`", "a.md#top"),
        (1, "c", "c d.png"),
        (2, "", "e.md"),
    ]


def test_details_nest_and_hide_nothing():
    document = markdown(
        "<details open><summary>Outer</summary>\n<DETAILS>\n# Title\n</details>\n</details>\n`<details>`\n<details>\n\n"
    )
    assert pick(document["details"], "line", "end", "summary") == [
        (1, 5, "<details open><summary>Outer</summary>"),
        (2, 4, None),
        (7, 8, None),
    ]
    assert pick(document["headings"], "text") == ["Title"]
