import itertools
import re
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType

import pytest

from policy_check.base.errors import EvaluationError
from policy_check.expr.codegen.calls import FUNCTION_NAMES
from policy_check.expr.compiler import Program
from policy_check.expr.library import FUNCTIONS
from policy_check.expr.macros import MACROS
from policy_check.expr.nodes import Call, Name
from policy_check.expr.values import ABSENT
from support.expressions import evaluate, load, typed

MANUAL = Path(__file__).parents[3] / "docs/expressions.md"

CONVERSIONS = {
    "[isInt(true), isNumber(1.5), isBool(0), isString(''), isList({}), isMap({})]": [False, True] * 3,
    "[isWhole(7), isWhole(7.0), isWhole(7.5), isWhole(true), isWhole(1.0 / 0.0)]": [True, True, False, False, False],
    "[null, 1.0, {}.?a, {}].map(x, typeName(x))": ["null", "double", "optional", "map"],
    "[int('007'), int('-0'), floor(-1.5), ceil(1.2), abs(-3)]": [7, 0, -2, 2, 3],
    "[2.5, -2.5, 0.49999999999999994, 3].map(x, round(x))": [3, -3, 0, 3],
    "hex(255).upper().padStart(4, '0')": "00FF",
    "toJson({'a': ['é', 1.5, null]})": '{"a":["é",1.5,null]}',
    "toJson({'a': [1]}, true)": '{\n  "a": [\n    1\n  ]\n}',
    "['[1]', 'null', '{', 'NaN', ''].map(t, parseJson(t).orValue('bad'))": [[1], None, "bad", "bad", "bad"],
    "sha256('é').take(8)": "4a99557e",
    "parseTime('1970-01-02T00:00:00.250Z').value()": 86400.25,
    "['1970-01-02', '1970-01-02 01:00+01:00', '1970-01-02t00:00z'].map(t, parseTime(t).value())": [86400.0] * 3,
    "['yesterday', '1970-02-30', '', null, 7].exists(t, parseTime(t).hasValue())": False,
    "isoTime(86400.25)": "1970-01-02T00:00:00.250Z",
}
STRINGS = {
    "['É'.lower(), 'É'.lowerAscii(), 'ß'.upper()]": ["é", "É", "SS"],
    r"'a\r\nb\r\u2028\n\n'.lines()": ["a", "b", "\u2028", ""],
    "''.lines()": [],
    r"[5, 4, 2, 0].map(width, ' a\n\tb\u3000😀 '.shorten(width))": ["a b 😀", "a b …", "a …", "…"],
    "['abc'.split(''), 'abc'.split('', 2), ''.split(',')]": [["a", "b", "c"], ["a", "bc"], [""]],
    "'a😀'.codeUnits()": [97, 0xD83D, 0xDE00],
    "['abc'.take(2), 'abc'.takeLast(0), 'abc'.drop(5)]": ["ab", "", ""],
    "['10', '2A', '2.10', '02.9', '2'].sortNatural()": ["2", "02.9", "2.10", "2A", "10"],
    "naturalKey('v0.9') < naturalKey('v0.10')": True,
    "[compareVersions('v1.2', '1.2.0+build'), compareVersions('1.10.0', '1.9.0')]": [0, 1],
    "['1.0.0-2', '1.0.0-rc', '1.0.0-rc.2', '1.0.0-rc.10', '1.0.0'].pairs().map(p, compareVersions(p[0], p[1]))": [-1]
    * 4,
}
MATCHING = {
    r"'a 12'.capture(r'(?<n>\d+)(?<unit>px)?')": {"match": "12", "start": 2, "end": 4, "n": "12", "unit": None},
    "'a'.capture('b')": None,
    "'a1b2'.captureAll('(?<letter>[a-z]).').map(m, m.letter)": ["a", "b"],
    "'a1b2'.findAll('([a-z]).')": ["a1", "b2"],
    r"'a=1'.replaceAll('(?<key>.)=(.)', r'$2\n${key}$$')": "1\\na$",
    "[',a, b'.splitOn('(,) *'), 'ab'.splitOn('')]": [["", "a", "b"], ["a", "b"]],
    "['a.$ #', 'ab$ #'].map(t, t.matches('(?x)' + regexEscape('a.$ #')))": [True, False],
}
LISTS = {
    "[[2, 'a'], 'b', [2, 10], 1.5, null, [2], true].sort()": [None, True, 1.5, "b", [2], [2, 10], [2, "a"]],
    "[1, true, 1.0, [1], [1.0], {'a': 1}, {'a': 1}].distinct()": [1, True, [1], {"a": 1}],
    "['b', 'a', 'a', 'c', 'b', 'b'].duplicates()": ["b", "a"],
    "[[1, [2]], 3].flatten()": [1, [2], 3],
    "[range(5).slice(1, 3), range(2, 4).reverse(), range(3).takeLast(9)]": [[1, 2], [3, 2], [0, 1, 2]],
    "[[].first().orValue(0), [1, 2].last().value()]": [0, 2],
    "[[true, 1, 1].indexOf(1), [1, 1].indexOf(1, 1), [].indexOf(1)]": [1, 1, -1],
    "[[].sum(), [1, 2].sum(), [1, 0.5].sum(), [2, 1.5].min(), ['a', 'b'].max()]": [0, 3, 1.5, 1.5, "b"],
    "[[1, 2].zip(['a']), [1, 2, 3].pairs(), [1, 2, 3].chunk(2)]": [[[1, "a"]], [[1, 2], [2, 3]], [[1, 2], [3]]],
    "[range(7).deal(3), [1].deal(2)]": [[[0, 1, 2], [3, 4], [5, 6]], [[1], []]],
    "[[], ['a'], ['a', 1], 'a'].map(x, allStrings(x))": [True, True, False, False],
    "[[], [0, 9.0], [10], [1.5], [true], null].map(x, allWhole(x, 0, 9))": [True, True, False, False, False, False],
    "[[], [1, 2.5], [1, 1], ['b', 'a']].map(x, x.isAscending())": [True, True, False, False],
    "[[2, 1, 2].union([3, 1]), [2, 1, 2].intersect([1, 2]), [1, true].except([1])]": [[2, 1, 3], [2, 1], [True]],
    "[[1].isSubsetOf([1.0, 2]), [true].isSubsetOf([1])]": [True, False],
}
MAPS = {
    "{'b': 1, 'a': 2}.merge({'c': 3, 'b': 4}).entries().map(e, [e.key, e.value])": [["b", 4], ["a", 2], ["c", 3]],
    "[{'a': 1, 'b': 2}.without(['a', 'c']).keys(), {'a': 1, 'b': 2}.pick(['a', 'c']).values()]": [["b"], [1]],
    "[{'a': 1}.hasOnly(['a', 'b']), {'a': 1}.hasOnly([]), {'a': 1}.hasAll(['a', 'b'])]": [True, False, False],
    "[['a', 'b', 'a'].tally(), ['a', 1].toSet()]": [{"a": 2, "b": 1}, {"a": True, 1: True}],
    "[['a', 1], ['a', 2]].toMap()": {"a": 2},
}
PATHS = {
    "['a/b.md', 'a/b/', '/a', 'a'].map(p, p.dirname() + ' ' + p.basename())": ["a b.md", "a b", "/ a", " a"],
    "['a'.joinPath('b'), ''.joinPath('b'), 'a'.joinPath('/b')]": ["a/b", "b", "/b"],
    "['./a//b/../c/', '//a', '../a', ''].map(p, p.normalizePath())": ["a/c", "/a", "../a", "."],
    "['src', 'src/a', 'src2/a', 'src/../a'].map(p, p.isUnder('src/'))": [True, True, False, False],
    "['/a'.isUnder('/'), 'a'.isUnder('.'), '../a'.isUnder('.'), '../../a'.isUnder('..')]": [True, True, False, False],
    "['a/b/c'.ancestors(), '/a/b'.ancestors()]": [["a/b", "a"], ["/a", "/"]],
    "['a/x.md', 'a/b/c/x.md', 'a/x.mdx', 'b/x.md'].map(p, p.matchesGlob('a/**/*.md'))": [True, True, False, False],
    "['a/b/c'.matchesGlob('a/**'), 'a/b/c'.matchesGlob('a/*'), '[id]'.matchesGlob('[id]')]": [True, False, True],
}
VALUES = CONVERSIONS | STRINGS | MATCHING | LISTS | MAPS | PATHS


@pytest.mark.parametrize("text", VALUES)
def test_functions_give_their_value(text):
    assert typed(evaluate(text)) == typed(VALUES[text])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[].min()", "an empty list has no `min`"),
        ("[1].slice(0, 2)", "no slice from 0 to 2 in a list of 1"),
        ("[1, 'a'].sum()", "each item of `sum` must be a number, not a string"),
        ("[1].join()", "each item to `join` must be a string, not an int"),
        ("[[1]].toSet()", "each item of `toSet` must be a string or a number, not a list"),
        ("'a'.replaceAll('a', '$1')", "the regular expression has no group `1`"),
        ("'a'.matches('(' + 'a')", "bad regular expression: missing )"),
        ("isoTime(1e30)", "1e+30 seconds is outside the years 1 to 9999"),
    ],
)
def test_functions_say_what_is_wrong_with_an_argument(text, message):
    with pytest.raises(EvaluationError) as caught:
        evaluate(text)
    assert str(caught.value) == message


AWKWARD = [
    None,
    True,
    -1,
    1,
    float("nan"),
    "",
    "a",
    [],
    [None, [1], {}],
    ["a"],
    {"a": ["a"]},
    MappingProxyType({}),
    ABSENT,
]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_no_argument_makes_a_function_crash(name):
    names = list(FUNCTIONS[name].parameters())[: max(FUNCTIONS[name].required(), 2)]
    program = Program([], {})
    program.define("main", names, Call(name, tuple(map(Name, names))))
    module, successes = load(program), 0
    for arguments in itertools.product([*AWKWARD, [["a", 1]], "1"], repeat=len(names)):
        with suppress(EvaluationError):
            module.call("main", {}, *arguments)
            successes += 1
    assert successes


def test_the_manual_lists_every_function_and_macro():
    manual = MANUAL.read_text(encoding="utf-8")
    entries = " ".join(re.findall(r"(?m)^(?:\| )?`[^|\n]*", manual))
    listed = set(re.findall(r"((?:graph\.|optional\.|strings\.)?\w+)\(", entries))
    assert {*FUNCTION_NAMES, *MACROS} - listed == set()
