"""Run by the Windows Python that is to be installed: it draws the icon and gathers the licence texts.

Arguments: the folder to install, and the folder of the conda packages that its Python came from.
"""

import re
import shutil
import sys
from importlib.metadata import distributions
from pathlib import Path

from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from geomatch.core.folders import bundled

LICENCE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
# These wheels carry no text of their own. Qt's is the LGPL, which build-installer.sh adds.
WITHOUT_TEXT = {"geomatch", "pyside6_essentials", "shiboken6"}


def draw_icon(path: Path) -> None:
    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(bundled("resources") / "icons" / "geomatch.svg")).render(painter)
    if not image.save(str(path)):
        sys.exit("The icon could not be written.")


def gather_licences(folder: Path, conda_packages: Path) -> None:
    for package in distributions():
        texts = [
            file for file in package.files or () if LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc")
        ]
        if not texts and package.name.lower().replace("-", "_") not in WITHOUT_TEXT:
            sys.exit(f"{package.name} carries no licence text.")
        for text in texts:
            target = folder / f"{package.name}-{package.version}" / "_".join(text.parts[1:])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(text.locate(), target)
    for texts in conda_packages.rglob("info/licenses"):
        shutil.copytree(texts, folder / texts.parent.parent.name, copy_function=shutil.copyfile)


if __name__ == "__main__":
    draw_icon(Path(sys.argv[1]) / "geomatch.ico")
    gather_licences(Path(sys.argv[1]) / "licences", Path(sys.argv[2]))
