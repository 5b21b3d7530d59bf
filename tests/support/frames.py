"""Builds zstd logs for tests."""

import json

import zstandard


def frame(text, **options):
    data = text.encode() if isinstance(text, str) else text
    return zstandard.ZstdCompressor(**{"write_checksum": True} | options).compress(data)


def line(value):
    return json.dumps(value) + "\n"


def framed(*values):
    """A frame for each value."""
    return b"".join(frame(line(value)) for value in values)


def unframed(data):
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()
