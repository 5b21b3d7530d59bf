"""The sections of a repository's override file, and the policies that they name."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from policy_check.base.cache import cache_entry, read_entry, write_entry
from policy_check.base.errors import PolicyCheckError, did_you_mean
from policy_check.policy.texts import Read, resolve_from

if TYPE_CHECKING:
    from policy_check.policy.places import Place


def sections_of(file: Place, read: Read, paths_by_name: Mapping[str, str]) -> dict[str, Place]:
    """By the path of their policy. A section may go by a policy's name, so that an edited copy keeps its overrides."""
    sections = {}
    for reference, section in file.entries("policies"):
        try:
            sections[paths_by_name.get(reference) or resolve_from(reference, file.file.path, read)] = section
        except PolicyCheckError as error:
            raise section.key_error(error.message, did_you_mean(reference, paths_by_name) or error.hint) from error
    return sections


def policies_named_in(path: str, read: Read) -> list[str]:
    """The names are cached, since importing the YAML parser would add a fifth to a check from memory."""
    content = read(path, path)
    entry = cache_entry("overrides", content)
    if references := read_entry(entry):
        # An error is raised again below, with its place in the file.
        with suppress(PolicyCheckError):
            return list(dict.fromkeys(resolve_from(reference, path, read) for reference in references))
    from policy_check.policy.places import parsed

    file = parsed(path, content).at()
    if not isinstance(file.get("policies"), dict):
        # Otherwise the file is validated as each policy is compiled, and a cached run imports no validator.
        from policy_check.policy.validation import validate

        validate(file, "overrides")
    write_entry(entry, [reference for reference, _ in file.entries("policies")])
    return list(sections_of(file, read, {}))
