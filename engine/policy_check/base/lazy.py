"""Values that are made when first read, so that a run parses and loads only what its rules use."""

from __future__ import annotations

import pickle
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

T = TypeVar("T")


class field(Generic[T]):  # noqa: N801 - a decorator, named like `property`
    """Makes a method of a LazyMap one of its keys, and a cached attribute for Python callers."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__

    def __get__(self, instance: LazyMap, owner: type | None = None) -> T:
        value = instance.__dict__[self.name] = self.compute(instance)
        return value


class LazyMap(Mapping[str, Any]):
    """Its keys are the methods marked `@field`; an expression can reach nothing else of the object."""

    FIELDS: ClassVar[dict[str, field[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.FIELDS = cls.FIELDS | {name: value for name, value in vars(cls).items() if isinstance(value, field)}

    def __getitem__(self, key: str) -> Any:
        definition = self.FIELDS[key]
        known = self.__dict__
        return known[key] if key in known else definition.__get__(self)

    def __contains__(self, key: object) -> bool:
        return key in self.FIELDS

    def __iter__(self) -> Iterator[str]:
        return iter(self.FIELDS)

    def __len__(self) -> int:
        return len(self.FIELDS)


class Packed(Generic[T]):
    """A part of a cached policy that a plain check does not need. It stays compressed until it is read."""

    def __init__(self, value: T) -> None:
        self._packed = zlib.compress(pickle.dumps(value), 1)

    def __getstate__(self) -> dict[str, bytes]:
        return {"_packed": self._packed}

    @cached_property
    def value(self) -> T:
        value: T = pickle.loads(zlib.decompress(self._packed))
        return value
