"""Storing contents, with what the ledger derives from them to find them again: search terms, and policy versions."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

from policy_check.audit.contents import Fetch, StoredContent, kind_of
from policy_check.audit.ledger import Ledger
from policy_check.policy.model import Layer
from policy_check.policy.texts import display, is_bundled


def store(ledger: Ledger, content: StoredContent) -> None:
    """Stores a content and its parts. A stored content has its parts, so an unchanged tree costs one look-up."""
    if ledger.has(content.key):
        return
    for part in content.parts:
        store(ledger, part)
    ledger.insert(content.key, content.data)
    if terms := terms_of(ledger.fetch, content.key):
        ledger.execute("INSERT OR REPLACE INTO terms VALUES (?, ?)", (content.key, terms))
    if kind_of(content.key) == "policy":
        for version in versions_in(ledger.fetch, content.key):
            ledger.execute("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?)", (*version, content.key))


def term(kind: str, word: str) -> str:
    """A search term. It is quoted, so that no term is found inside another."""
    return json.dumps(f"{kind} {word.lower()}")


def terms_of(fetch: Fetch, key: str) -> str | None:
    terms = set()
    if kind_of(key) == "setup":
        versions = [version for job in json.loads(fetch(key)) for version in versions_in(fetch, job["policy"])]
        terms = {term("policy", word) for name, version, _ in versions for word in (name, f"{name}@{version}")}
    elif kind_of(key) == "report":
        findings = json.loads(fetch(key))["findings"]
        terms = {term("rule", word) for finding in findings for word in (finding["code"], finding["rule"])}
        terms |= {term("finding", finding["fingerprint"]) for finding in findings}
    return "\n".join(sorted(terms)) or None


def versions_in(fetch: Fetch, policy: str) -> list[tuple[str, str, str]]:
    """The name, version and digest of each layer that has a version."""
    layers = json.loads(fetch(policy))["layers"]
    return [(layer["name"], layer["version"], layer["digest"]) for layer in layers if layer["version"]]


def version_warnings(ledger: Ledger, layers: Iterable[Layer]) -> Iterator[str]:
    """Warns of each layer whose content differs from the first that was recorded under its version."""
    for name, version, digest, path in dict.fromkeys(layers):
        first = ledger.value("SELECT digest FROM versions WHERE name = ? AND version = ?", name, version)
        if first not in (None, digest):
            reference = name if is_bundled(path) else display(path)
            yield (
                f"{display(path)} has changed since {name} {version} was first recorded, but its version has not;"
                f" raise it, and see what changed with `policy-check diff {name}@{version} {reference}`"
            )
