"""One name of a glob: `*` and `?` are wildcards, and `[*]`, `[?]` or `[[]` stands for that character."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import translate

_ESCAPED_OR_BRACKET = re.compile(r"(\[[*?[]\])|\[")


def name_matcher(part: str) -> Callable[[str], object]:
    # fnmatch writes a regex that cannot backtrack badly, but it would read `[id]` as a set of characters.
    return re.compile(translate(_ESCAPED_OR_BRACKET.sub(lambda match: match[1] or "[[]", part))).match
