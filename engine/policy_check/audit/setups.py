"""The stored form of a run's jobs and their policies. A policy is stored as its texts, never as compiled code."""

from collections.abc import Sequence
from typing import Any, NotRequired, TypedDict

from policy_check.audit.contents import Fetch, StoredContent, damaged, decoded, document, file_content
from policy_check.evaluate.job import Job
from policy_check.policy.model import Policy


class StoredLayer(TypedDict):
    name: str
    version: str | None
    digest: str
    path: str


class StoredText(TypedDict):
    path: str
    content: str
    referrer: str | None


class StoredPolicy(TypedDict):
    name: str
    version: str
    digest: str
    layers: list[StoredLayer]
    texts: list[StoredText]
    params: dict[str, Any]
    """Every effective value."""
    set_by_caller: list[str]


class StoredJob(TypedDict):
    policy: str
    """The key of a stored policy."""
    target: str
    file: str | None
    options: dict[str, Any]
    allowed_paths: list[str]
    allowed_variables: list[str]
    only: NotRequired[list[str]]
    base: NotRequired[str | None]


def setup_content(jobs: Sequence[Job]) -> StoredContent:
    policies = [_policy_content(job.policy) for job in jobs]
    stored = [
        StoredJob(
            policy=policy.key,
            target=job.target,
            file=job.file,
            options=dict(sorted(job.options.items())),
            allowed_paths=list(job.allowed_paths),
            allowed_variables=list(job.allowed_variables),
            only=list(job.only),
            base=job.base,
        )
        for job, policy in zip(jobs, policies, strict=True)
    ]
    return document("setup", stored, policies)


def stored_jobs(fetch: Fetch, key: str) -> list[StoredJob]:
    if jobs := decoded(fetch(key), list[StoredJob], "a run's setup"):
        return jobs
    raise damaged(key, "is empty")


def stored_policy(fetch: Fetch, key: str) -> StoredPolicy:
    return decoded(fetch(key), StoredPolicy, "a run's policy")


def _policy_content(policy: Policy) -> StoredContent:
    files = [file_content(text.content) for text in policy.texts]
    stored = StoredPolicy(
        name=policy.name,
        version=policy.version,
        digest=policy.digest,
        layers=[
            StoredLayer(name=name, version=version, digest=digest, path=path)
            for name, version, digest, path in policy.layers
        ],
        texts=[
            StoredText(path=text.path, content=file.key, referrer=text.referrer)
            for text, file in zip(policy.texts, files, strict=True)
        ],
        params={name: parameter.value for name, parameter in policy.params.items()},
        set_by_caller=[name for name, parameter in policy.params.items() if parameter.set_at is None],
    )
    return document("policy", stored, files)
