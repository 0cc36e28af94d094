"""The files that ship with the package."""

from pathlib import Path

SAMPLES = {"ceara": "Ceará: eight clusterings of 184 municipalities", "georgia": "Georgia: census data of 159 counties"}


def bundled(folder: str) -> Path:
    """`resources`, `data` or `docs`: inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
