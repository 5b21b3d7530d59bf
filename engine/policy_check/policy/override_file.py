"""The sections of a repository's override file, and the policies that they name."""

from __future__ import annotations

from collections.abc import Mapping

from policy_check.base.errors import PolicyCheckError, did_you_mean
from policy_check.policy.places import Place, parsed
from policy_check.policy.texts import Read, resolve_from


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
    file = parsed(path, read(path, path)).at()
    if not isinstance(file.get("policies"), dict):
        # Otherwise the file is validated as each policy is compiled, and a cached run imports no validator.
        from policy_check.policy.validation import validate

        validate(file, "overrides")
    return list(sections_of(file, read, {}))
