"""Saving all the figures that a document keeps, in a folder that the user has chosen."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from geomatch.core.errors import GeomatchError, and_more, listed
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import columns_in
from geomatch.document.charts import ChartSpec
from geomatch.document.document import Document
from geomatch.document.figures import FigureSpec
from geomatch.document.state import MapSpec
from geomatch.io import files
from geomatch.render.charts.drawing import Drawn
from geomatch.steps.figures import kept_figures

_MOST_LISTED = 6


@dataclass(frozen=True)
class SavedFigures:
    """The files that were `written`, and for each of the others why it `failed`."""

    written: list[Path]
    failed: dict[str, str]

    @property
    def complaint(self) -> str:
        """What must be told, or nothing."""
        return " ".join(f"{name} was not saved. {reason}" for name, reason in self.failed.items())


def in_words(content: MapSpec | ChartSpec, document: Document) -> str:
    """A panel's kind and its first columns."""
    if isinstance(content, Drawn):
        return content.chart.title
    kind = content.kind.replace("_", " ").capitalize()
    if isinstance(content, MapSpec):
        kind = "Map" if content.kind == "clusters" else f"{kind} map"
    columns = listed(map(document.name, columns_in(content)), 3)
    return f"{kind} of {columns}" if columns else kind


def panels_in_words(figure: FigureSpec, document: Document) -> str:
    """What a figure shows, in a line."""
    words = [in_words(panel.content, document) for panel in figure.panels]
    return and_more(words[:_MOST_LISTED], len(words), "; ")


def lacking(figure: FigureSpec, document: Document) -> list[str]:
    """The names of the deleted columns that a figure needs."""
    return [document.name(column) for column in columns_in(figure) if not document.has(column)]


def already_in(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of the names that saving would replace."""
    return [name for name in names if (folder / name).exists()]


def save_kept(document: Document, folder: Path, overwrite: bool, progress: Progress = SILENT) -> SavedFigures:
    """Nothing is written unless every file may be. A figure that cannot be drawn does not hold up the others."""
    from geomatch.render.panels import figure_bytes

    kept = kept_figures(document.state.history)
    for name in kept:
        if (folder / name).is_symlink():  # the user chose the folder, and not where a link in it leads
            raise GeomatchError(f"{name} is a link to another file, so it is not written. Choose another folder.")
        files.check_output(folder / name, document.input_paths, overwrite)
    saved = SavedFigures([], {})
    for i, (name, figure) in enumerate(kept.items()):
        part = progress.step(i, len(kept))
        part.update(0, f"Writing {name}")
        try:
            content = figure_bytes(document, figure, Path(name).suffix, part)
        except GeomatchError as error:
            saved.failed[name] = str(error)
            continue
        progress.check()
        saved.written.append(files.publish(content, folder / name, overwrite, document.input_paths))
    return saved
