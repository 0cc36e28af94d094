"""What a step takes from outside the document."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Self

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import expanded
from geomatch.core.records import Custom, Find, NameOf, Plain


@dataclass(frozen=True)
class Attachment(Custom):
    """A file, a frame or an estimator. Only its `name` is stored, so a reopened document has no `source`."""

    name: str
    source: object = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, source: object) -> Self:
        """Attach a path, a layer that has been read, or a table in memory."""
        path = _path_of(source)
        return cls("table" if path is None else path.name, source)

    @property
    def path(self) -> Path | None:
        """The file that it came from, while that is known."""
        path = _path_of(self.source)
        return None if path is None else expanded(path)

    def given(self) -> object:
        """The source, for a step that is about to run."""
        if self.source is None:
            raise GeomatchError(f"A document does not keep {self.name}. Choose it again to run this step.")
        return self.source

    def to_plain(self, name_of: NameOf) -> Plain:
        return {"name": self.name}

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        if isinstance(value, dict) and list(value) == ["name"]:
            return cls(PureWindowsPath(str(value["name"])).name)
        return cls.of(value)


def _path_of(source: object) -> Path | None:
    path = source if isinstance(source, str | PathLike) else getattr(source, "path", None)
    return Path(path) if isinstance(path, str | PathLike) else None
