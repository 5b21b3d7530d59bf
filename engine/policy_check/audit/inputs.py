"""The stored form of what a run asked of the world: a document for each folder, so that an edit stores little."""

from collections import defaultdict
from typing import Any, NamedTuple, TypedDict

from policy_check.audit.contents import DamageError, Fetch, StoredContent, decoded, document, file_content, shaped
from policy_check.tree.protocol import Facts, GitAnswer, Host, Kind
from policy_check.tree.recording import Answers, Question, Refusal


class FileDigest(NamedTuple):
    """All that is kept of a private file. There is no digest if the file changed while it was checked."""

    size: int
    sha256: str | None


class StoredInputs(TypedDict):
    """The time is kept in the run, so that runs on the same files can share this document."""

    home: str
    platform: str
    folders: list[str]


_Entry = tuple[list[str], Any, Refusal | None]

_SHAPES: dict[str, Any] = {
    "facts": Facts,
    "listing": dict[str, Kind],
    "real_path": str,
    "read": str,
    "open": FileDigest,
    "git": GitAnswer,
    "variable": str | None,
}


def inputs_content(host: Host, answers: Answers) -> StoredContent:
    """The caller must have replaced each answer to `open` with a FileDigest."""
    questions_by_folder = defaultdict(list)
    for question in sorted(answers):
        method, path = question[:2]
        questions_by_folder[path if method == "listing" else path.rpartition("/")[0]].append(question)
    folders = [_folder_content(questions, answers) for questions in questions_by_folder.values()]
    stored = StoredInputs(home=host.home, platform=host.platform, folders=[folder.key for folder in folders])
    return document("inputs", stored, folders)


def stored_inputs(fetch: Fetch, key: str) -> StoredInputs:
    return decoded(fetch(key), StoredInputs, "a run's inputs")


def stored_answers(fetch: Fetch, inputs: StoredInputs) -> Answers:
    return {question: answer for folder in inputs["folders"] for question, answer in answers_in(fetch, folder).items()}


def answers_in(fetch: Fetch, folder: str) -> Answers:
    """The answers that were stored for one folder. For `read`, the answer is the key of the file's content."""
    answers: Answers = {}
    for question, answer, refusal in decoded(fetch(folder), list[_Entry], "a run's inputs"):
        if len(question) < 2 or question[0] not in _SHAPES:
            raise DamageError(f"a run's inputs have the unknown question {question}")
        answers[tuple(question)] = refusal or shaped(answer, _SHAPES[question[0]], f"the input {question[1]}")
    return answers


def _folder_content(questions: list[Question], answers: Answers) -> StoredContent:
    entries, files = [], []
    for question in questions:
        answer = answers[question]
        if type(answer) is bytes:
            files.append(file_content(answer))
            answer = files[-1].key
        entries.append((question, None, answer) if type(answer) is Refusal else (question, answer, None))
    return document("folder", entries, files)
