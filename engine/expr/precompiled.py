"""Compiled patterns that outlast the process, and come back without the `regex` package being imported.

The package compiles in Python, and importing its compiler takes a twelfth of a short check. Its C extension can
restore a pattern alone, from what the package itself would pickle.
"""

from __future__ import annotations

import copyreg
import os
import pickle
import sys
from collections.abc import Mapping
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from regex import Pattern

_EXTENSION = "regex._regex"

Precompiled = dict[tuple[object, str], bytes]
"""By the build of the extension and the pattern's text: the pickled arguments of the extension's `compile`."""

_adopted: Precompiled = {}


def stored(patterns: Mapping[str, Pattern[str]]) -> Precompiled:
    """For `adopt`, in a later process. Empty if a release of the package does not pickle as expected."""
    found: Precompiled = {}
    for text, pattern in patterns.items() if _build() else ():
        match (reduce := copyreg.dispatch_table.get(type(pattern))) and reduce(pattern):
            case (restore, arguments) if restore is getattr(_extension(), "compile", None):
                found[_build(), text] = pickle.dumps(arguments)
    return found


def adopt(precompiled: Precompiled) -> None:
    _adopted.update(precompiled)


def restored(text: str) -> Pattern[str] | None:
    arguments = _adopted.get((_build(), text))
    return _extension().compile(*pickle.loads(arguments)) if arguments else None


@cache
def _spec() -> ModuleSpec | None:
    package = PathFinder.find_spec("regex")
    return package and PathFinder.find_spec(_EXTENSION, package.submodule_search_locations or [])


@cache
def _build() -> object:
    spec = _spec()
    if spec is None or spec.origin is None or not os.path.isfile(spec.origin):
        return None
    status = os.stat(spec.origin)
    return spec.origin, status.st_size, status.st_mtime_ns


def _extension() -> Any:
    spec = _spec()
    if _EXTENSION not in sys.modules and spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        sys.modules[_EXTENSION] = module
    return sys.modules[_EXTENSION]
