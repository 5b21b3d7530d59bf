"""Making policies and jobs again from the ledger, whatever has become of their files."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from policy_check.audit.contents import DamageError, Fetch
from policy_check.audit.ledger import Ledger, reading
from policy_check.audit.setups import StoredJob, StoredPolicy, stored_policy
from policy_check.base.errors import UsageError
from policy_check.evaluate.job import Job
from policy_check.policy.compiler import reader_of
from policy_check.policy.layers import LayerReader
from policy_check.policy.loading import load_policy
from policy_check.policy.model import Policy, PolicyText
from policy_check.policy.parameters import with_params
from policy_check.policy.places import parsed
from policy_check.policy.texts import (
    BUNDLED,
    BUNDLED_FOLDER,
    BUNDLED_SCHEMAS,
    Read,
    current_folder,
    is_bundled,
    resolve,
)
from policy_check.policy.validation import validate

RECORDED_VERSION = re.compile(r"(?P<name>[\w.-]+)@(?P<version>\d[\w.+-]*)", re.ASCII)


def policy_named(reference: str, read: Read) -> Policy:
    """A bundled name, a file, or `NAME@VERSION` as it was first recorded; without any project's overrides."""
    recorded = RECORDED_VERSION.fullmatch(reference)
    if not recorded or os.path.isfile(reference):
        return load_policy(resolve(reference, current_folder()), None, read)
    with reading() as ledger:
        return _recorded_version(ledger, recorded["name"], recorded["version"])


def _recorded_version(ledger: Ledger, name: str, version: str) -> Policy:
    reference = f"{name}@{version}"
    key = ledger.value("SELECT policy FROM versions WHERE name = ? AND version = ?", name, version)
    if key is None:
        known = [f"{name}@{row[0]}" for row in ledger.execute("SELECT version FROM versions WHERE name = ?", [name])]
        raise UsageError(f"no run of {reference} is in the ledger", f"it has {', '.join(known)}" if known else "")
    stored = stored_policy(ledger.fetch, key)
    for layer in stored["layers"]:
        if (layer["name"], layer["version"]) == (name, version):
            return _compiled(_texts(ledger.fetch, stored), layer["path"], None)
    raise DamageError(f"the stored policy of {reference} is another one")


def restored_job(fetch: Fetch, job: StoredJob) -> Job:
    stored = stored_policy(fetch, job["policy"])
    main = [layer["path"] for layer in stored["layers"] if layer["version"]]
    overrides = [layer["path"] for layer in stored["layers"] if not layer["version"]]
    if not main:
        raise DamageError("a run's policy has no layers")
    policy = _compiled(_texts(fetch, stored), main[-1], overrides[-1] if overrides else None)
    settings = {name: value for name, value in stored["params"].items() if name in stored["set_by_caller"]}
    return job_with(job, with_params(policy, settings))


def job_with(job: StoredJob, policy: Policy) -> Job:
    grants = tuple(job["allowed_paths"]), tuple(job["allowed_variables"])
    return Job(
        policy,
        job["target"],
        job["file"],
        job["options"],
        *grants,
        base=job.get("base"),
        only=tuple(job.get("only", ())),
    )


def rebased(policy: Policy, names: Collection[str], base: Policy) -> Policy:
    """What `policy` would be with `base` for its last layer of one of these names, and all that is on top kept."""
    layers = [layer for layer in policy.layers if layer.version]
    replaced = max((index for index, layer in enumerate(layers) if layer.name in names), default=len(layers) - 1)
    children = layers[replaced + 1 :]
    texts = [*policy.texts, *base.texts]
    if children:
        parent = base.path.removeprefix(BUNDLED).removesuffix(".yaml") if is_bundled(base.path) else base.path
        texts.append(_written(children[0].path, _value_of(policy, children[0].path) | {"extends": parent}))
    top = policy if children else base
    if policy.override_file:
        section = LayerReader(reader_of(policy.texts)).layers(policy.path, policy.override_file)[-1].changes
        texts.append(_written(policy.override_file, {"format": 1, "policies": {top.name: section and section.value}}))
    settings = {name: parameter.value for name, parameter in policy.params.items() if parameter.set_at is None}
    return with_params(_compiled(texts, top.path, policy.override_file), settings)


def _value_of(policy: Policy, path: str) -> dict[str, object]:
    return dict(parsed(path, reader_of(policy.texts)(path, None)).at().value)


def _written(path: str, value: object) -> PolicyText:
    return PolicyText(path, json.dumps(value, ensure_ascii=False, indent=2).encode(), None)


def _texts(fetch: Fetch, stored: StoredPolicy) -> list[PolicyText]:
    texts = [PolicyText(text["path"], fetch(text["content"]), text["referrer"]) for text in stored["texts"]]
    # The compiler takes a bundled file on trust, but a record may call anything bundled.
    for text in texts:
        is_policy = is_bundled(text.path) and not text.path.startswith(BUNDLED_SCHEMAS)
        if is_policy and _installed().get(text.path) != text.content:
            validate(parsed(text.path, text.content).at(), "policy")
    return texts


@cache
def _installed() -> dict[str, bytes]:
    files = Path(BUNDLED_FOLDER).rglob("*.yaml")
    return {BUNDLED + file.relative_to(BUNDLED_FOLDER).as_posix(): file.read_bytes() for file in files}


def _compiled(texts: Sequence[PolicyText], path: str, override_file: str | None) -> Policy:
    return load_policy(path, override_file, reader_of(texts))
