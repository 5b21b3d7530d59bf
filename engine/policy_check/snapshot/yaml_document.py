"""A YAML file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from policy_check.snapshot.data_document import DataDocument, Parsed, extend_pointer
from policy_check.snapshot.yaml_reader import YamlData, YamlError, read_yaml


class Yaml(DataDocument):
    KIND = "yaml"

    def parse(self, text: str) -> Parsed:
        try:
            data = read_yaml(text)
        except YamlError as error:
            return Parsed(None, str(error), error.line)
        return Parsed(data.value, find_key_lines=lambda: dict(_key_lines(data, data.value, (), "")))


def _key_lines(data: YamlData, value: Any, keys: tuple[str | int, ...], pointer: str) -> Iterator[tuple[str, int]]:
    yield pointer, data.position(keys, of_key=True).line
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _key_lines(data, child, (*keys, key), extend_pointer(pointer, key))
