"""A tree that answers from a run's record. It never guesses: what the run did not ask has no answer."""

from __future__ import annotations

import io
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, BinaryIO

from policy_check.audit.chain import Run
from policy_check.audit.contents import Fetch, NotRecordedError
from policy_check.audit.file_digests import ENDS_ONLY, digest_of, digest_of_ends
from policy_check.audit.inputs import FileDigest, stored_answers, stored_inputs
from policy_check.audit.recorded_file import RecordedFile
from policy_check.tree import paths
from policy_check.tree.disk import DiskTree, read_whole
from policy_check.tree.protocol import Facts, GitAnswer, Host, Kind, Stamp, Tree
from policy_check.tree.recording import Refusal, git_question


class RecordedTree:
    """Reads a file of this machine only if it matches a recorded digest, since the policy may be a stranger's."""

    def __init__(self, fetch: Fetch, run: Run, machine: Tree | None = None) -> None:
        self._machine = machine or DiskTree()
        inputs = stored_inputs(fetch, run.inputs)
        self.host = Host(inputs["home"], inputs["platform"], run.time, self._machine.host.state)
        self.answers = stored_answers(fetch, inputs)
        self._fetch = fetch
        self._target = run.target
        self._matched: dict[str, Stamp] = {}

    def facts(self, path: str) -> Facts:
        facts: Facts = self._answer(f"the status of {self._shown(path)}", "facts", path)
        return facts

    def listing(self, folder: str) -> Mapping[str, Kind]:
        listing: Mapping[str, Kind] = self._answer(f"the listing of {self._shown(folder)}", "listing", folder)
        return listing

    def real_path(self, path: str) -> str:
        real: str = self._answer(f"the destination of {self._shown(path)}", "real_path", path)
        return real

    def read(self, path: str) -> bytes:
        content = self._content(path)
        if isinstance(content, str):
            return self._fetch(content)
        with self._private_file(path, content) as file:
            return read_whole(file, path)

    def open(self, path: str) -> BinaryIO:
        content = self._content(path)
        return io.BytesIO(self._fetch(content)) if isinstance(content, str) else self._private_file(path, content)

    def stamp(self, path: str) -> Stamp:
        content = self._content(path)
        size, digest = (0, content.partition("/")[2]) if isinstance(content, str) else content
        return Stamp(size, 0, 0, int((digest or "0").removeprefix(ENDS_ONLY), 16))

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        what = f"git's answer to `{question}`" + (f" for {argument}" if argument else "")
        answer: GitAnswer = self._answer(what, *git_question(folder, question, argument))
        return answer

    def variable(self, name: str) -> str | None:
        value: str | None = self._answer(f"the variable {name}", "variable", name)
        return value

    def files(self) -> list[dict[str, Any]]:
        """The files that the run read. `stored` is false where only a digest was kept."""
        return [
            {
                "path": self._shown(path),
                "sha256": answer.sha256 if isinstance(answer, FileDigest) else answer.partition("/")[2],
                "stored": isinstance(answer, str),
            }
            for (method, path, *_), answer in sorted(self.answers.items())
            if method in ("read", "open") and not isinstance(answer, Refusal)
        ]

    def _content(self, path: str) -> str | FileDigest:
        method = "read" if ("read", path) in self.answers else "open"
        content: str | FileDigest = self._answer(f"the content of {self._shown(path)}", method, path)
        return content

    def _answer(self, what: str, *question: str) -> Any:
        if question not in self.answers:
            raise NotRecordedError(f"{what} was not recorded")
        answer = self.answers[question]
        if isinstance(answer, Refusal):
            raise answer.error(question[1])
        return answer

    def _private_file(self, path: str, digest: FileDigest) -> BinaryIO:
        return io.BufferedReader(RecordedFile(partial(self._open_verified, path, digest), digest.size))

    def _open_verified(self, path: str, digest: FileDigest) -> BinaryIO:
        lead = f"only a digest of {self._shown(path)} was recorded"
        if digest.sha256 is None:
            raise NotRecordedError(f"{self._shown(path)} was not recorded, as it changed while it was checked")
        if digest.size == 0:
            # Nothing to look for; and the system's pseudo-files claim to be empty, but are not.
            return io.BytesIO()
        try:
            with ExitStack() as on_failure:
                file = on_failure.enter_context(self._machine.open(path))
                if not self._matches(path, file, digest):
                    raise NotRecordedError(f"{lead}, and the file has changed since")
                on_failure.pop_all()
        except OSError as error:
            raise NotRecordedError(f"{lead}, and the file cannot be read now: {error.strerror}") from None
        return file

    def _matches(self, path: str, file: BinaryIO, digest: FileDigest) -> bool:
        stamp = self._machine.stamp(path)
        if self._matched.get(path) != stamp:
            compute = digest_of_ends if str(digest.sha256).startswith(ENDS_ONLY) else digest_of
            if stamp.size < digest.size or compute(file, digest.size) != digest.sha256:
                return False
            self._matched[path] = stamp
        return True

    def _shown(self, path: str) -> str:
        return paths.relative_to(self._target, path)
