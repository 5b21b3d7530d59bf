"""Finds what a repair has lost: a value or word that is neither in the files afterwards nor named in the report."""

import io
import json
import re

import zstandard

WORD = re.compile(r"\w+")


def text_of(content):
    if content.startswith(zstandard.FRAME_HEADER):
        content = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(content), read_across_frames=True).read()
    return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def values_in(text):
    """The keys and values of JSON, with numbers as they are spelled. Of other text, its words."""
    try:
        return set(_leaves(json.loads(text, parse_int=str, parse_float=str)))
    except ValueError:
        lines = text.splitlines()
        return set().union(*map(values_in, lines)) if len(lines) > 1 else set(WORD.findall(text))


def _leaves(value):
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif value is not None:
        yield json.dumps(value) if isinstance(value, bool) else value.strip()


def lost_values(before, after, attempts):
    """`before` and `after` are the contents of files. A value may have become part of a longer text."""
    old, new = (set().union(*(values_in(text_of(content)) for content in files)) for files in (before, after))
    still_said = "\n".join([*new, *(attempt.get("detail", "") for attempt in attempts)])
    return {value for value in old - new if value not in still_said}
