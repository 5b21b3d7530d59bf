import json
from types import MappingProxyType

from policy_check.expr.values import ABSENT, Option, plain, show


def test_plain_gives_a_copy_that_json_can_hold():
    items = [1]
    copy = plain(MappingProxyType({1: items, "a": [Option(2), ABSENT, float("nan")]}))
    assert json.dumps(copy, allow_nan=False) == '{"1": [1], "a": [2, null, null]}'
    assert copy["1"] is not items


def test_show_leaves_strings_bare_except_inside_a_map():
    assert show(["é", None, [True, 1.5], {"a": ["é"]}]) == 'é, null, true, 1.5, {"a": ["é"]}'
