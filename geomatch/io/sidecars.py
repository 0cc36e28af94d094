"""Finding a file, and those that belong with it."""

import shutil
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path


def sidecars(path: Path, suffixes: Collection[str]) -> dict[str, Path]:
    """The files of this name that have these suffixes, by suffix in lower case. The exact name wins over a variant."""
    stem = _comparable(path.stem)
    candidates = [p for p in path.parent.iterdir() if p.suffix.lower() in suffixes and _comparable(p.stem) == stem]
    candidates.sort(key=lambda p: (p.stem == path.stem, p == path))
    return {p.suffix.lower(): p for p in candidates if p.is_file()}


def _comparable(name: str) -> str:
    """macOS keeps an accent apart from its letter on disk, and gives them joined in a file dialog."""
    return unicodedata.normalize("NFC", name).casefold()


def link(source: Path, target: Path) -> Path:
    """Make `target` stand for `source`, and return it."""
    with suppress(OSError):
        target.symlink_to(source, source.is_dir())
    if not target.exists():  # Windows lets few users make links
        if source.is_dir():
            shutil.copytree(source, target, copy_function=shutil.copyfile)  # Wine 8 lacks what the default calls
        else:
            shutil.copyfile(source, target)
    return target
