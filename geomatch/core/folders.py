"""The files that ship with the package, and users' paths."""

from os import PathLike
from pathlib import Path

SAMPLES = {"ceara": "Ceará: eight clusterings of 184 municipalities", "georgia": "Georgia: census data of 159 counties"}


def bundled(folder: str) -> Path:
    """`resources`, `data` or `docs`: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder


def expanded(path: str | PathLike[str]) -> Path:
    """The absolute path. `~` is the home folder, but `~old.gpkg` is a file."""
    path = Path(path)
    return (path.expanduser() if path.parts[:1] == ("~",) else path).absolute()
