"""Frozen records as plain values, and back.

One mechanism serves the stored JSON, the keywords of the API and the lines of a script. They differ only in what stands
for a column: a number in the first, and its name in the others.
"""

import math
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import MISSING, Field, fields, is_dataclass, replace
from functools import cache
from importlib import import_module
from numbers import Integral, Real
from operator import is_
from types import ModuleType, NoneType, UnionType
from typing import (
    Annotated,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from geomatch.core.errors import GeomatchError, listed

T = TypeVar("T")
R = TypeVar("R")
Plain: TypeAlias = "bool | int | float | str | list[Plain] | dict[str, Plain] | None"


class ColumnId:
    """The identity of a column. It outlasts renaming, and no other column ever gets it."""

    __slots__ = ()


NameOf = Callable[[ColumnId], str]
Find = Callable[[str], ColumnId]


def no_column(name: str) -> ColumnId:
    """The `find` of a record that refers to no column."""
    raise GeomatchError(f"There is no column {name} here.")


class About(NamedTuple):
    """What a parameter is called in a dialog, and what it does. `words` names its choices there."""

    title: str
    help: str
    words: tuple[str, ...] = ()


class Custom(ABC):
    """A value with a plain form of its own, such as the text `pop=5%`."""

    @abstractmethod
    def to_plain(self, name_of: NameOf) -> Plain:
        """The plain form, with `name_of` for each column in it."""

    @classmethod
    @abstractmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """Check a plain form, and build the value with `find` for each column in it."""


class Tagged:
    """One of a family of records, told apart by `kind`. A family is a direct subclass, and is no dataclass itself."""

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Tagged"]]]

    def __init_subclass__(cls) -> None:
        if Tagged in cls.__bases__:
            cls.kinds = {}
        if "kind" in vars(cls):
            cls.kinds[cls.kind] = cls


@cache
def import_all(package: ModuleType) -> None:
    """Import a package's modules, so that the kinds which they define are known."""
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{package.__name__}.{module.name}")


def fields_of(record: object) -> tuple[Field[object], ...]:
    """The fields of a dataclass, or of an instance of one."""
    assert is_dataclass(record)
    return fields(record)


def to_plain(value: object, name_of: NameOf) -> Plain:
    """A record, or anything in one, as JSON values. `name_of` gives what stands for a column."""
    if isinstance(value, ColumnId):
        return name_of(value)
    if isinstance(value, Custom):
        return value.to_plain(name_of)
    if is_dataclass(value):
        return record_to_plain(value, name_of)
    if isinstance(value, Mapping):
        return {str(to_plain(key, name_of)): to_plain(item, name_of) for key, item in value.items()}
    if isinstance(value, frozenset):
        return [to_plain(item, name_of) for item in sorted(value)]
    if isinstance(value, list | tuple):
        return [to_plain(item, name_of) for item in value]
    assert value is None or isinstance(value, int | float | str), type(value)
    return value


def record_to_plain(record: object, name_of: NameOf, without: Iterable[str] = ()) -> dict[str, Plain]:
    """A record's kind and fields, less those named in `without` and those that are None by default."""
    plain: dict[str, Plain] = {"kind": record.kind} if isinstance(record, Tagged) else {}
    for field in fields_of(record):
        value = getattr(record, field.name)
        if field.name not in without and not (value is None and field.default is None):
            plain[field.name] = to_plain(value, name_of)
    return plain


def columns_in(record: object) -> list[ColumnId]:
    """The columns that a record refers to, each once."""
    found: dict[ColumnId, str] = {}
    to_plain(record, lambda column: found.setdefault(column, str(len(found))))
    return list(found)


def parts_of(record: object, kind: type[T]) -> list[T]:
    """The values of a `kind` that are anywhere in a record."""
    parts: list[T] = []

    def collect(part: T) -> T:
        parts.append(part)
        return part

    with_parts(record, kind, collect)
    return parts


def with_parts(record: R, kind: type[T], change: Callable[[T], T]) -> R:
    """The record with each value of a `kind` in it changed. What holds no changed value is not copied."""
    if isinstance(record, kind):
        return cast(R, change(record))
    if isinstance(record, tuple):
        items = tuple(with_parts(item, kind, change) for item in record)
        return cast(R, record if all(map(is_, items, record)) else items)
    if isinstance(record, dict):
        pairs = tuple(record.items())
        changed_pairs = with_parts(pairs, kind, change)
        return cast(R, record if changed_pairs is pairs else dict(changed_pairs))
    if is_dataclass(record) and not isinstance(record, type):
        old = {field.name: getattr(record, field.name) for field in fields(record) if field.compare}
        new = with_parts(old, kind, change)
        return cast(R, record if new is old else replace(record, **new))
    return record


def from_plain(kind: type[T], value: object, find: Find, what: str = "The value") -> T:
    """Check a plain value against a type, and build it. `find` gives the column that a text stands for."""
    return cast(T, _built(kind, value, find, what))


def record_from_plain(kind: type[T], values: Mapping[str, object], find: Find, /, **ready: object) -> T:
    """Check the fields of a record, and build it. Those in `ready` are taken as they are."""
    types = {field.name: field.type for field in fields_of(kind)}
    if unknown := [name for name in values if name not in types and name != "kind"]:
        raise GeomatchError(f"There is no setting “{unknown[0]}”. Choose from {listed(types, 30)}.")
    built = dict(ready)
    for name, value in values.items():
        if name in types and name not in ready:
            declared = _hints(kind)[name] if isinstance(types[name], str) else types[name]  # type: ignore[arg-type]
            built[name] = _built(declared, value, find, name)
    for field in fields_of(kind):
        if field.name not in built and field.default is MISSING and field.default_factory is MISSING:
            raise GeomatchError(f"The setting “{field.name}” is missing.")
    return kind(**built)


@cache
def _hints(kind: type) -> dict[str, object]:
    return get_type_hints(kind)


def _built(kind: object, value: object, find: Find, what: str) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _built(arguments[0], value, find, what)
    if origin in (Union, UnionType):
        return _one_of(arguments, value, find, what)
    if origin is Literal:
        if not isinstance(value, str) or value not in arguments:
            raise GeomatchError(f"There is no {what} “{value}”. Choose from {listed(arguments)}.")
        return value
    if origin is dict:
        items = _mapping(value, what).items()
        return {_built(arguments[0], key, find, what): _built(arguments[1], item, find, what) for key, item in items}
    if origin in (tuple, frozenset):
        many = list(value) if isinstance(value, Iterable) and not isinstance(value, str | Mapping) else [value]
        kinds = arguments if origin is tuple and ... not in arguments else arguments[:1] * len(many)
        if len(kinds) != len(many):
            raise GeomatchError(f"{what} must hold {len(kinds)} values, not {len(many)}.")
        return origin(_built(item_kind, item, find, what) for item_kind, item in zip(kinds, many, strict=True))
    assert isinstance(kind, type), kind
    if kind in _SCALARS:
        return _scalar(kind, value, what)
    if isinstance(value, kind):
        return value
    if kind is ColumnId:
        return find(str(value))
    if issubclass(kind, Custom):
        return kind.from_plain(value, find)
    values = _mapping(value, what)
    if issubclass(kind, Tagged):
        if (tag := str(values.get("kind"))) not in kind.kinds:
            raise GeomatchError(f"There is no kind of {what} called “{tag}”.")
        return record_from_plain(kind.kinds[tag], values, find)
    return record_from_plain(kind, values, find)


def _one_of(kinds: tuple[object, ...], value: object, find: Find, what: str) -> object:
    if type(value) in kinds and not isinstance(value, float):
        return value
    *others, last = (kind for kind in kinds if kind is not NoneType)
    for kind in others:
        with suppress(GeomatchError):
            return _built(kind, value, find, what)
    return _built(last, value, find, what)


def _mapping(value: object, what: str) -> Mapping[str, object]:
    if not isinstance(value, Mapping):
        raise GeomatchError(f"{what} must be a dictionary, not “{value!s:.40}”.")
    return value


_SCALARS = {bool: "true or false", int: "a whole number", float: "one number", str: "text"}


def _scalar(kind: type, value: object, what: str) -> object:
    """A number may come as text, as it does from the command line."""
    if kind is str and isinstance(value, str | Integral):
        return str(value)
    if kind is bool and isinstance(value, bool):
        return value
    if kind in (int, float) and isinstance(value, str | Real) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            number = kind(value)  # type: ignore[arg-type]
            if math.isfinite(number) and (isinstance(value, str) or number == value or kind is float):
                return number
    raise GeomatchError(f"{what} must be {_SCALARS[kind]}, not “{value!s:.40}”.")
