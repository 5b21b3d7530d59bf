"""One consistent view of a tree, as the documents that a policy's sources name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from policy_check.base.errors import EvaluationError, UnreadError
from policy_check.base.globs import select, split_glob
from policy_check.expr.budget import allow_for_paths
from policy_check.snapshot.access import Access
from policy_check.snapshot.entry import Entry, Root
from policy_check.snapshot.resolver import PathResolver
from policy_check.tree import paths
from policy_check.tree.failures import NOT_A_FOLDER
from policy_check.tree.protocol import Stamp, Tree
from policy_check.tree.recording import RecordingTree

KINDS = {
    "entry": "entry.Entry",
    "text": "text.Text",
    "markdown": "markdown.document.Markdown",
    "json": "json_document.Json",
    "yaml": "yaml_document.Yaml",
    "records": "records.document.Records",
}
_QUESTIONS_ABOUT_A_PATH = ("tracked", "ignored")


@cache
def kind_class(kind: str) -> type[Entry]:
    """The class for a kind of source. It is imported here, so that a run loads only the readers that it uses."""
    module, _, name = KINDS[kind].rpartition(".")
    found: type[Entry] = getattr(import_module(f"{__package__}.{module}"), name)
    return found


class Snapshot:
    """Paths and globs are relative to the target, or absolute. Nothing is read before it is asked for, or twice.

    Without `outside`, one that names anything but the target or an `allowed` folder raises AccessError.
    `is_handled` says whether the reader of a path deals with a kind of fault in it. If not, reading raises UnreadError.
    """

    def __init__(
        self,
        tree: Tree,
        target: str,
        allowed: Sequence[str] = (),
        is_handled: Callable[[str, str], bool] = lambda location, fault: True,
    ) -> None:
        self.is_handled = is_handled
        self.tree = tree
        self.target = paths.locate(target, ".")
        self.access = Access(tree, self.target, [paths.locate(self.target, folder) for folder in allowed])
        self._confined = PathResolver(tree, self.target, self.access)
        self._unconfined = PathResolver(tree, self.target, None)
        self._documents: dict[tuple[str, str, bool, bool, bool, Root | None], Entry] = {}
        self.logs_read: dict[str, Stamp | None] = {}
        """The logs of which more than a lasting field was read, by real path. None stands for an unreliable stamp."""
        self._roots: dict[str, Root] = {}
        self.unlisted: dict[str, None] = {}
        """Why each folder that a `partial` glob passed over could not be listed."""
        self._named: set[tuple[str, str]] = set()
        self._git_answers: dict[tuple[str, str | None], dict[str, Any]] = {}

    def add_root(self, name: str, folder: str) -> None:
        """From now on, a path may start with `$name/`, and the documents that it gives are spelt in that way."""
        root = self._roots[f"${name}"] = Root(f"${name}", paths.locate(self.target, folder))
        if isinstance(self.tree, RecordingTree):
            self.tree.roots.add(root.folder)

    def document(
        self, kind: str, path: str, *, outside: bool = False, private: bool = False, strict: bool = False
    ) -> Entry:
        allow_for_paths(1)
        return self._document(kind, self._locate(path, outside), outside, private, strict, self._root_of(path))

    def documents(
        self,
        kind: str,
        glob: str,
        *,
        outside: bool = False,
        private: bool = False,
        strict: bool = False,
        partial: bool = False,
    ) -> list[Entry]:
        """What the glob matches, sorted name by name. Dangling links are included, so that they can be reported."""
        places = self.places(outside=outside)

        def listing(folder: str) -> Mapping[str, str]:
            try:
                return places.listing(folder)
            except EvaluationError as error:
                if not partial:
                    raise
                self.unlisted[str(error)] = None
                return {}

        found = sorted(self._matching(glob, outside, listing), key=lambda path: path.split("/"))
        if not found and not partial:
            self._refuse_dangling_start(glob, outside)
        if kind != "entry" and not glob.endswith("/"):
            found = [path for path in found if places.at(path).state != "folder"]
        allow_for_paths(len(found))
        return [self._document(kind, path, outside, private, strict, self._root_of(glob)) for path in found]

    def has_match(self, glob: str, *, outside: bool = False) -> bool:
        """Whether the glob matches anything that can be reached. It passes over folders that cannot be listed."""
        places = self.places(outside=outside)
        found = self._matching(glob, outside, places.listing_or_nothing)
        return any(places.at(path).state not in ("refused", "unknown") for path in found)

    def has_read(self, kind: str, path: str) -> bool:
        """Whether some source has named this path as a document of this kind."""
        return (kind, paths.locate(self.target, path)) in self._named

    def git(self, question: str, argument: str | None = None) -> dict[str, Any]:
        if argument is not None and question in _QUESTIONS_ABOUT_A_PATH:
            self._locate(argument, outside=False)
        key = (question, argument)
        if key not in self._git_answers:
            self._git_answers[key] = self.tree.git(self.target, question, argument)._asdict()
        return self._git_answers[key]

    def places(self, *, outside: bool) -> PathResolver:
        return self._unconfined if outside else self._confined

    def _matching(self, glob: str, outside: bool, listing: Callable[[str], Mapping[str, str]]) -> Iterator[str]:
        start, parts = split_glob(glob)
        if ".." in parts:
            raise EvaluationError(f"the glob {glob} has `..` after a wildcard")
        for path in select(parts, self._locate(start, outside), listing, paths.join):
            place = self.places(outside=outside).at(path)
            if place.may_be_folder if glob.endswith("/") else place.state != "absent" or place.is_link:
                yield path

    def _refuse_dangling_start(self, glob: str, outside: bool) -> None:
        start = self._locate(split_glob(glob)[0], outside)
        place = self.places(outside=outside).at(start)
        if place.state == "absent" and place.error not in (None, NOT_A_FOLDER) and not self.is_handled(start, "open"):
            raise UnreadError(f"{paths.relative_to(self.target, start)} cannot be listed: {place.error}")

    def _root_of(self, path: str) -> Root | None:
        return self._roots.get(path.partition("/")[0])

    def _locate(self, path: str, outside: bool) -> str:
        if root := self._root_of(path):
            path = root.folder.rstrip("/") + path.removeprefix(root.prefix)
        location = paths.locate(self.target, path)
        if not outside:
            self.access.require(location)
        return location

    def _document(
        self, kind: str, location: str, outside: bool, private: bool, strict: bool, root: Root | None
    ) -> Entry:
        key = (kind, location, outside, private, strict, root)
        document = self._documents.get(key)
        if document is None:
            self._named.add((kind, location))
            document = self._documents[key] = kind_class(kind)(self, location, outside, private, strict)
            document.root = root
        return document
