"""Describing the names that a policy defines, for those who build on it."""

from __future__ import annotations

from typing import Any

from policy_check.authoring.catalogue import written_text
from policy_check.authoring.forms import Form, Inference
from policy_check.policy.compiler import compilation_of
from policy_check.policy.model import Policy
from policy_check.policy.places import Place

KINDS = {
    "sources": "source",
    "views": "view",
    "scopes": "scope",
    "streams": "stream",
    "state": "state",
    "functions": "function",
    "params": "parameter",
    "patterns": "pattern",
    "constants": "constant",
    "repairs": "repair",
}
_SCALAR_WORDS = {"string": "text", "int": "integer", "double": "number", "bool": "boolean"}
_DOCUMENT_WORDS = {"entry": "path", "markdown": "Markdown file", "json": "JSON file", "yaml": "YAML file"}


def vocabulary_of(policy: Policy) -> list[dict[str, Any]]:
    """An entry for each name, with its kind, its description and what is known of its value."""
    compilation = compilation_of(policy)
    inference = Inference(compilation)
    entries = []
    for section, kind in KINDS.items():
        for name, place in compilation.outline[section].items():
            entry = {"policy": policy.name, "name": name, "kind": kind, **_as_written(section, place)}
            if section in ("params", "patterns"):
                entry["value"] = policy.params[name].value
            elif section not in ("constants", "repairs"):
                form = inference.form_of(name)
                entry |= {
                    "scope": compilation.definitions.scope(name),
                    "type": _in_words(form),
                    "fields": _fields(form),
                }
            entries.append(entry)
    return entries


def _as_written(section: str, place: Place) -> dict[str, Any]:
    description = "" if section == "constants" else place.get("description", "")
    lists = {"functions": ("args",), "patterns": ("matches", "rejects")}.get(section, ())
    return {
        "description": " ".join(description.split()),
        **{key: list(place.words(key)) for key in lists},
        "source": place.where,
        "text": written_text(place),
    }


def _in_words(form: Form) -> str | None:
    if form.document:
        return _DOCUMENT_WORDS.get(form.document, f"{form.document} file")
    if inner := form.items or form.values:
        outer, words = "list" if form.items else "map", _in_words(inner)
        return f"{outer} of {_plural(words)}" if words else outer
    return "map" if form.fields else _SCALAR_WORDS.get(str(form.scalar))


def _plural(words: str) -> str:
    noun, of, rest = words.partition(" of ")
    return f"{noun}s{of}{rest}"


def _fields(form: Form) -> list[str]:
    inner = form.items or form.values
    return _fields(inner) if inner else list(form.fields or ())
