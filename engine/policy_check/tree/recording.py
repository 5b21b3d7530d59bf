"""A tree, with a log of every question that it was asked and of its answer."""

import errno
from collections.abc import Mapping
from typing import Any, BinaryIO, NamedTuple, Self

from policy_check.base.errors import LimitError
from policy_check.tree.protocol import Facts, GitAnswer, Kind, Stamp, Tree

Question = tuple[str, ...]
"""The name of a method of a tree, and its arguments."""

Answers = dict[Question, Any]

_LIMIT = "limit"


class Refusal(NamedTuple):
    """An error as an answer. `code` is a name such as `EACCES`, since the numbers differ between systems."""

    code: str
    message: str

    @classmethod
    def of(cls, error: OSError | LimitError) -> Self:
        if isinstance(error, LimitError):
            return cls(_LIMIT, str(error))
        return cls(errno.errorcode.get(error.errno or errno.EIO, "EIO"), error.strerror or str(error))

    def error(self, path: str) -> OSError | LimitError:
        if self.code == _LIMIT:
            return LimitError(self.message)
        number = next((number for number, name in errno.errorcode.items() if name == self.code), errno.EIO)
        return OSError(number, self.message, path)


class RecordingTree:
    """Asks the base each question once and repeats the answer, so that the log is exactly what the run saw."""

    def __init__(self, base: Tree) -> None:
        self.base = base
        self.host = base.host
        self.answers: Answers = {}
        self.roots: set[str] = set()
        """The folders that a policy has named as roots. Their logs are not the target's, and may be huge."""

    def facts(self, path: str) -> Facts:
        facts: Facts = self._ask("facts", path)
        return facts

    def listing(self, folder: str) -> Mapping[str, Kind]:
        listing: Mapping[str, Kind] = self._ask("listing", folder)
        return listing

    def real_path(self, path: str) -> str:
        real: str = self._ask("real_path", path)
        return real

    def read(self, path: str) -> bytes:
        content: bytes = self._ask("read", path)
        return content

    def open(self, path: str) -> BinaryIO:
        self._ask("open", path)
        return self.base.open(path)

    def stamp(self, path: str) -> Stamp:
        """Logged as `open`, since a cached result that is found by the stamp depends on the file's content."""
        stamp: Stamp = self._ask("open", path)
        return stamp

    def git(self, folder: str, question: str, argument: str | None) -> GitAnswer:
        answer: GitAnswer = self._ask(*git_question(folder, question, argument))
        return answer

    def variable(self, name: str) -> str | None:
        value: str | None = self._ask("variable", name)
        return value

    def adopt(self, answers: Answers) -> None:
        """Adds the answers that a worker process got."""
        for question, answer in answers.items():
            self.answers.setdefault(question, answer)

    def answer(self, question: Question) -> Any:
        """Returns the answer as it is logged, with a Refusal for an error."""
        if question not in self.answers:
            try:
                self.answers[question] = self._from_base(*question)
            except (OSError, LimitError) as error:
                self.answers[question] = Refusal.of(error)
        return self.answers[question]

    def _ask(self, *question: str) -> Any:
        answer = self.answer(question)
        if type(answer) is Refusal:
            raise answer.error(question[1])
        return answer

    def _from_base(self, method: str, subject: str, *more: str) -> Any:
        if method == "open":
            with self.base.open(subject):
                return self.base.stamp(subject)
        if method == "git":
            return self.base.git(subject, more[0], more[1] if more[1:] else None)
        return getattr(self.base, method)(subject)


def git_question(folder: str, question: str, argument: str | None) -> Question:
    return ("git", folder, question) if argument is None else ("git", folder, question, argument)
