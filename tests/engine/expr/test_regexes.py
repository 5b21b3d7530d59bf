import pytest

from policy_check.base.errors import EvaluationError
from policy_check.expr.regexes import check_regex, compiled


@pytest.mark.parametrize(
    ("regex", "matching", "other"),
    [
        (r"\d", "7", "٣"),
        (r"\D", "٣", "7"),
        (r"[\d.]", "7", "٣"),
        (r"[^\W_]", "a", "é_"),
        (r"\w", "_", "é"),
        (r"\s", "\t", "\u00a0\v"),
        (r"[\S]", "\u00a0", " \n"),
        (r"\bab\b", "éabé", "cab"),
        (r"a\B", "ab", "aé"),
        (r"\\d", r"\d", "7"),
        ("a$", "a", "a\n"),
        (r"a\z", "a", "a\n"),
        ("(?m)a$", "a\nb", "ab"),
        ("(?m:a$)\nb$", "a\nb", "a\nb\n"),
        ("(?m)a(?-m:$)", "a", "a\n"),
        (r"[$]\$", "$$", "$"),
        (r"[]$]", "]", "Z"),
        (r"\p{L}", "é", "7"),
        ("(?i)é", "É", "e"),
        (r"\x{1F600}", "😀", "x"),
        (r"(?<=a)b(?!c)", "ab", "abc"),
        ("(?x: a \\s # a [comment (\n b )$", "a b", "a b\n"),
        ("(?x:a) #$", "a #", "a #\n"),
    ],
)
def test_a_regex_means_what_it_does_in_re2(regex, matching, other):
    assert compiled(regex).search(matching)
    assert not compiled(regex).search(other)


@pytest.mark.parametrize(
    ("regex", "cause"),
    [
        ("(a", "missing \\)"),
        ("a)", "unbalanced parenthesis"),
        ("[a", "unterminated character set"),
        ("a\\", "bad escape"),
        ("a|(?R)", "not supported"),
        ("(?<a>(?&a))", "not supported"),
        ("(?V1)a", "not supported"),
        ("(?:a" * 30 + ")+" * 30, "repeats too many times"),
        ("*a", "nothing to repeat"),
        ("((a{1000}){1000}){1000}", "repeats too many times"),
        ("a{" + "9" * 5000 + "}", "bad regular expression"),
        ("(" * 2000 + ")" * 2000, "nested too deeply"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_regex_is_refused_with_the_cause(regex, cause):
    with pytest.raises(EvaluationError, match=cause):
        check_regex(regex)
