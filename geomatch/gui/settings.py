"""What is remembered between runs: recent files, the theme, the views, and dialogs' last values."""

import json
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

Value = TypeVar("Value")
_FILES_WITH_A_VIEW = 50


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "geomatch", "geomatch")


def get(key: str, default: Value) -> Value:
    """The value that was put under this key, if it has the type of `default`."""
    try:
        value = json.loads(str(_store().value(key)))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def put(key: str, value: object) -> None:
    """Keep a value that can be written as JSON."""
    _store().setValue(key, json.dumps(value))


def recent_files() -> list[str]:
    """The paths that were last opened or saved, the latest first."""
    return [path for path in get("recent", list[object]()) if isinstance(path, str)]


def last_view(path: Path) -> object:
    """The name of the view that was in front when this file was last closed, or None."""
    return get("views", dict[str, object]()).get(str(path.absolute()))


def put_last_view(path: Path, name: str) -> None:
    """Keep the name of the view in front, for the files that were closed most recently."""
    views = get("views", dict[str, object]())
    views.pop(str(path.absolute()), None)
    views[str(path.absolute())] = name
    put("views", dict(list(views.items())[-_FILES_WITH_A_VIEW:]))


def add_recent(path: Path) -> None:
    """Put a path first among the recent files. The next chooser starts in its folder."""
    put("folder", str(path.absolute().parent))
    put("recent", [str(path), *(other for other in recent_files() if other != str(path))][:8])
