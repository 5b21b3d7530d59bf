import pytest

from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Binary, Call, Constant, Logical, Name, Select, Span
from policy_check.expr.parser import parse, parse_template
from support.expressions import evaluate, marked, run, typed


def test_operators_bind_as_in_cel():
    assert parse("a || b && c == d + e * -f") == parse("a || (b && (c == (d + (e * (-f)))))")
    assert parse("a - b - c") == Binary("-", Binary("-", Name("a"), Name("b")), Name("c"))
    assert parse("a ? b : c ? d : e") == parse("a ? b : (c ? d : e)")


def test_a_chain_of_one_logical_operator_is_one_node():
    assert parse("a && b && c") == Logical("&&", (Name("a"), Name("b"), Name("c")))


def test_a_namespace_is_told_from_a_variable():
    assert parse("graph.order(g)") == Call("graph.order", (Name("g"),))
    assert parse("graph.keys()") == Call("keys", (Name("graph"),), method=True)


def test_a_name_may_start_like_a_keyword():
    assert parse("index in inner") == Binary("in", Name("index"), Name("inner"))
    assert parse("r.nullable // why\n") == Select(Name("r"), "nullable")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-0x1F", -31),
        ("007", 7),
        (".5e1", 5.0),
        ("-1.5.floor()", -2),
        ("3 -1", 2),
        (r"'\101\x42\u0043\U00000044\''", "ABCD'"),
        (r"r'\d\'", "\\d\\"),
        ("'''a\n'b'\n'''", "a\n'b'\n"),
        ("'http://a' // a comment", "http://a"),
        ("[1, 2,]", [1, 2]),
    ],
)
def test_literals_have_their_value(text, value):
    assert typed(evaluate(text)) == typed(value)


def test_spans_carry_the_origin_and_point_at_the_key():
    assert parse("item.files", origin=7).span == Span(7, 5, 10)


@pytest.mark.parametrize(
    ("text", "at", "message", "hint"),
    [
        ("a and b", "and", "expected an operator, found `and`", "write `&&`"),
        ("f(a or b)", "or", "expected an operator, `,` or `)`, found `or`", "write `||`"),
        ("not a", "a", "expected an operator, found `a`", "write `!`, as in `!(a in b)`"),
        ("a = 1", "=", "unexpected character `=`", "write `==` to compare"),
        ("a == ‘b’", "‘", "unexpected character `‘`", "write a plain quote, `'` or `\"`"),
        ("a\u00a0+ 1", "\u00a0", "unexpected character U+00A0", ""),
        ("size([a, b)", ")", "expected an operator, `,` or `]`, found `)`", ""),
        ("size(a +", "", "expected a value, found the end: `(` is still open", ""),
        ("a ? b", "", "expected an operator or `:`, found the end", ""),
        ("a.", "", "expected a key, found the end", ""),
        ("a.in", "in", "expected a key, found `in`", "write .`in`"),
        ("a)", ")", "expected an operator, found `)`", ""),
        ("a + 'b", "'", "this ' is not closed on its line", ""),
        (" ", " ", "the expression is empty", ""),
        (r"'a\d'", r"\d", r"unknown escape `\d`", "double the backslash, or write r'...'"),
        (r"'\ud800'", r"\ud800", r"`\ud800` is not a Unicode character", ""),
        ("9223372036854775808", "9223372036854775808", "this integer does not fit in 64 bits", ""),
        ("1e999", "1e999", "this number is too large for a double", ""),
        ("a.all(x)", "all", "wrong number of arguments for `all`", "write `.all(x, test)` or `.all(i, x, test)`"),
        ("a.map(1, 2)", "1", "`map` needs a name for its variable here", ""),
        ("a.all(x, x, true)", "x", "the variables of `all` need different names", ""),
        ("has(a)", "has", "`has` takes one key selection, as in `has(a.b)`", "for any other key, write `k in a`"),
    ],
)
def test_a_syntax_error_says_where_what_and_what_to_try(text, at, message, hint):
    with pytest.raises(ExpressionError) as caught:
        parse(text)
    assert (marked(text, caught.value.span), caught.value.message, caught.value.hint) == (at, message, hint)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("", ""),
        ("it's {n} of {n + 1}", "it's 2 of 3"),
        ("{{n}} {{{n}}}", "{n} {2}"),
        ("{ {'a': {'b': n}}.a }", '{"b": 2}'),
        ("""{'}' + "{"}""", "}{"),
        ("{[n, 'a', null, true, 2.0, 2.5]}", "2, a, null, true, 2, 2.5"),
    ],
)
def test_a_template_shows_its_parts(text, shown):
    assert run(parse_template(text), n=2) == shown


def test_a_template_of_plain_text_has_one_part():
    assert parse_template("a {{b}}").parts == ("a {b}",)
    assert parse_template("{1}").parts == (Constant(1),)


@pytest.mark.parametrize(("text", "start"), [("ab {c", 3), ("ab } c", 3), ("ab {c d}", 6), ("ab {}", 4)])
def test_a_template_error_is_placed_in_the_whole_text(text, start):
    with pytest.raises(ExpressionError) as caught:
        parse_template(text, origin=3)
    assert caught.value.span[:2] == (3, start)
