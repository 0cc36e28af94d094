"""Keeping figures. The history is their only store, so they are undone, saved and replayed as any step is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.progress import Progress
from geomatch.core.records import NameOf, Plain, columns_in, record_from_plain
from geomatch.document.document import Document
from geomatch.document.figures import FigureSpec, settings_of
from geomatch.document.history import Entry
from geomatch.steps.base import Made, Step
from geomatch.steps.catalogue import first_on_these_rows

MAX_PANELS = 100
_LONGEST_NAME = 200  # in bytes, of the 255 that file systems allow
_FILE_NAME = re.compile(r"\w[^/\\:*?\"<>|]*\.(png|svg|pdf)", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *\.", re.IGNORECASE)


def check_file_name(name: str) -> None:
    """A document may come from anyone, so a figure's name must not reach past the folder that the user chooses."""
    is_plain = name.isprintable() and len(name.encode()) <= _LONGEST_NAME and _FILE_NAME.fullmatch(name)
    if not is_plain or _DEVICE.match(name):
        raise GeomatchError(
            f"A figure cannot be kept as {name[:60]!r}. Give a file name without a folder, which starts with a letter "
            "or a digit and ends in .png, .svg or .pdf."
        )


@dataclass(frozen=True)
class KeepFigure(Step):
    """Keep a figure of these `panels` under the name of its `file`, in place of any of that name.

    The options are those of `geomatch.plot.figure`. `geomatch.figures` saves all that are kept.
    """

    kind = "keep_figure"
    is_quick = True
    sees_all_rows = True

    file: str
    figure: FigureSpec

    def __post_init__(self) -> None:
        check_file_name(self.file)
        if not self.figure.can_be_kept:
            raise GeomatchError("This chart is not made from the document's own steps, so it cannot be kept.")
        if len(self.figure.panels) > MAX_PANELS:
            raise GeomatchError(f"A kept figure has at most {MAX_PANELS} panels.")

    def title(self, name_of: NameOf) -> str:
        return f"Keep the figure {self.file}"

    def run(self, document: Document, progress: Progress) -> Made:
        for column in columns_in(self):
            document.column(column)
        if self.figure.selected:
            self.figure.selected.among(len(document))
        return Made(settled=replace(self, figure=_with_colours_of(document, self.figure)))

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        panels = [panel.keywords(name_of) for panel in self.figure.panels]
        return {"file": self.file, "panels": panels, **settings_of(self.figure, name_of, "panels")}

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        settings = dict(keywords)
        file = str(settings.pop("file"))
        return cls(file, record_from_plain(FigureSpec, settings, document.find))


@dataclass(frozen=True)
class RemoveFigure(Step):
    """Stop keeping the figure of this `file` name. No file is deleted."""

    kind = "remove_figure"
    is_quick = True
    sees_all_rows = True

    file: str

    def title(self, name_of: NameOf) -> str:
        return f"Remove the figure {self.file}"

    def run(self, document: Document, progress: Progress) -> Made:
        return Made()

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        return cls(find_name(keywords["file"], kept_figures(document.state.history), document.layer.name, "figure"))


def kept_figures(history: Sequence[Entry]) -> dict[str, FigureSpec]:
    """By their file names. Names that differ only in letter case are one, as they are on many drives."""
    kept: dict[str, KeepFigure] = {}
    for entry in history[first_on_these_rows(history) :]:
        if isinstance(entry.step, KeepFigure):
            kept[entry.step.file.casefold()] = entry.step
        elif isinstance(entry.step, RemoveFigure):
            kept.pop(entry.step.file.casefold(), None)
    return {step.file: step.figure for step in kept.values()}


def _with_colours_of(document: Document, figure: FigureSpec) -> FigureSpec:
    """These settings of the window are no steps, so a script would lack them."""
    state = document.state
    if figure.palette is None and state.palette != "standard":
        figure = replace(figure, palette=state.palette)
    if figure.matched is None and not state.matched:
        figure = replace(figure, matched=False)
    if figure.label_clusters is None and state.display.cluster_labels:
        figure = replace(figure, label_clusters=True)
    return figure
