"""Figures, tables of results and the page to explore: to a file or to the clipboard."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog
from shiboken6 import isValid

from geomatch.core.errors import GeomatchError, counted, for_window, listed
from geomatch.core.names import free_name
from geomatch.core.progress import Progress
from geomatch.core.records import columns_in
from geomatch.core.tables import Table
from geomatch.document.document import Document
from geomatch.document.extent import Extent
from geomatch.document.figures import FigureSpec, PanelSpec
from geomatch.document.packed import Rows
from geomatch.gui import prompts
from geomatch.gui.action import Need, Section, action
from geomatch.gui.dialogs.figure import FigureDialog, as_last_time, image_of
from geomatch.gui.dialogs.kept_figures import KeptFiguresDialog
from geomatch.gui.dialogs.page import PageDialog
from geomatch.gui.needs import LAYER, MAP, ONE, mapped
from geomatch.gui.window import Window
from geomatch.io import files, table_files
from geomatch.render.extents import seen_in_window
from geomatch.render.kept import SavedFigures, already_in, save_kept
from geomatch.render.page.contents import PageContents
from geomatch.steps.figures import kept_figures

# It makes the bytes of a file with the given ending. matplotlib is imported there, off the window's thread.
_Maker = Callable[[str, Progress], bytes]
_FIGURES = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF document"}
_COPIED_DPI = 192
_KEPT = Need(
    lambda window: kept_figures(window.session.document.state.history),
    "No figure is kept yet. Press Keep in the dialog of a figure.",
    LAYER,
)


def save_file(
    window: Window, title: str, stem: str, kinds: Mapping[str, str], make: _Maker, dialog: QDialog | None = None
) -> None:
    """As `_save_as`, with the layer's name before the `stem`."""
    _save_as(window, title, f"{window.session.document.layer.name}_{stem}", kinds, make, dialog)


def _save_as(
    window: Window, title: str, stem: str, kinds: Mapping[str, str], make: _Maker, dialog: QDialog | None = None
) -> None:
    """Ask where, and write the file. The `dialog` that it is done for stays open until that has succeeded."""
    inputs = window.session.document.input_paths

    def write(path: Path) -> None:
        def work(progress: Progress) -> None:
            files.check_output(path, inputs, overwrite=True)  # the chooser has asked
            if path.suffix.lower()[1:] not in kinds:
                raise GeomatchError(f"{path.name} must end in {' or '.join(f'.{suffix}' for suffix in kinds)}.")
            progress.update(0, f"Writing {path.name}")
            content = make(path.suffix, progress)
            progress.check()
            files.publish(content, path, True, inputs)

        def done(_: None) -> None:
            window.status.showMessage(f"Saved {path}", 8000)
            if dialog is not None and isValid(dialog):
                dialog.close()

        window.jobs.run(window, work, done)

    prompts.choose_destination(dialog or window, title, stem, kinds, write)


def _figure_bytes(document: Document, figure: FigureSpec, suffix: str, progress: Progress) -> bytes:
    from geomatch.render.panels import figure_bytes

    return figure_bytes(document, figure, suffix, progress)


class _LastSaved(NamedTuple):
    """The figure that the dialog started from, and what the user made of it."""

    start: FigureSpec
    figure: FigureSpec
    name: str


def _open_figure(window: Window, figure: FigureSpec, name: str, start: FigureSpec | None = None) -> None:
    def save(chosen: FigureSpec, suggested: str) -> None:
        if start:
            window.session.remembered[_LastSaved] = _LastSaved(start, chosen, suggested)
        stem, _, suffix = suggested.rpartition(".") if "." in suggested else (suggested, "", "")
        kinds = dict(sorted(_FIGURES.items(), key=lambda kind: kind[0] != suffix.lower()))
        _save_as(window, "Save Figure", stem, kinds, partial(_figure_bytes, window.session.document, chosen), dialog)

    view = _view(window, window.session.document.state.active) if window.grid else None
    dialog = FigureDialog(window, window.session, figure, name, view, save, partial(_copy, window))
    dialog.accepted.connect(lambda: window.status.showMessage("Kept the figure: see File > Figures.", 8000))
    dialog.open()


def _new_figure(window: Window, panels: Sequence[PanelSpec]) -> FigureSpec:
    """With the selection marked. An extent that all the panels have becomes the figure's."""
    selection = window.session.selection
    figure = FigureSpec(panels=tuple(panels), selected=Rows.of(selection.mask) if selection.count else None)
    if len({panel.extent for panel in panels}) > 1:
        return figure
    return replace(figure, panels=tuple(replace(panel, extent=None) for panel in panels), extent=panels[0].extent)


def save_panels(window: Window, panels: Sequence[PanelSpec]) -> None:
    """Open the figure dialog on these panels, or on what was last saved from them, so that it can be put right."""
    document = window.session.document
    start = _new_figure(window, panels)
    last = window.session.remembered.get(_LastSaved)
    if isinstance(last, _LastSaved) and last.start == start and all(map(document.has, columns_in(last.figure))):
        _open_figure(window, last.figure, last.name, start)
        return
    layer = "".join(sign if sign.isalnum() else "_" for sign in document.layer.name[:40])
    stem = f"{layer}_{'chart' if not panels[0].is_map else 'map' if len(panels) == 1 else 'maps'}"
    taken = [name.rpartition(".")[0] for name in kept_figures(document.state.history)]
    _open_figure(window, as_last_time(start), f"{free_name(stem, taken)}.png", start)


def copy_panels(window: Window, panels: Sequence[PanelSpec]) -> None:
    """Put these panels on the clipboard as a picture."""
    _copy(window, replace(_new_figure(window, panels), dpi=_COPIED_DPI))


def _copy(window: Window, figure: FigureSpec) -> None:
    document = window.session.document

    def done(picture: QImage) -> None:
        QApplication.clipboard().setImage(picture)
        window.status.showMessage("Copied the picture", 5000)

    window.jobs.run(window, lambda progress: image_of(_figure_bytes(document, figure, "png", progress)), done)


def _view(window: Window, index: int) -> Extent | None:
    """What one of the window's maps shows, unless that is the whole layer."""
    assert window.grid
    document = window.session.document
    size = window.grid.panels[index].canvas.size()
    bounds = seen_in_window(document, document.state.viewports[index], size.width(), size.height())
    return Extent(bounds) if bounds else None


def _maps(window: Window, every: bool) -> list[PanelSpec]:
    state = window.session.document.state
    chosen = window.grid.places.reading_order() if every and window.grid else [state.active]
    # Linked maps differ in size by a pixel or so, which must not give each an extent of its own.
    return [PanelSpec(state.maps[i], extent=_view(window, state.active if state.linked else i)) for i in chosen]


@action(Section.FIGURES, "Save Active Map as Figure…", "At a width in mm, as PNG, SVG or PDF", MAP, on_map=True)
def figure(window: Window) -> None:
    save_panels(window, _maps(window, False))


@action(Section.FIGURES, "Save All Maps as Figure…", "The whole grid as PNG, SVG or PDF", MAP, shortcut="Ctrl+Shift+E")
def figure_all(window: Window) -> None:
    save_panels(window, _maps(window, True))


@action(Section.FIGURES, "Kept Figures…", "Change or remove the figures that the document keeps", _KEPT)
def figures_kept(window: Window) -> None:
    def change(name: str) -> None:
        _open_figure(window, kept_figures(window.session.document.state.history)[name], name)

    def save_all() -> None:
        QTimer.singleShot(0, window, partial(save_kept_figures.run, window))  # once the dialog has closed

    KeptFiguresDialog(window, window.session, change, save_all).open()


@action(Section.FIGURES, "Save Kept Figures…", "Draw them all again, into a folder", _KEPT)
def save_kept_figures(window: Window) -> None:
    def write(document: Document, folder: Path, overwrite: bool) -> None:
        def done(saved: SavedFigures) -> None:
            window.status.showMessage(f"Saved {counted(len(saved.written), 'figure')} in {folder}", 8000)
            if saved.failed:
                prompts.tell(window, for_window(saved.complaint))

        window.jobs.run(window, partial(save_kept, document, folder, overwrite), done)

    def chosen(folder: Path) -> None:
        document = window.session.document
        if taken := already_in(folder, kept_figures(document.state.history)):
            answers = {
                "Choose Another Folder…": partial(save_kept_figures.run, window),
                "Replace": partial(write, document, folder, True),
            }
            prompts.ask(window, f"This folder already has {listed(taken, len(taken))}.", answers)
        else:
            write(document, folder, False)

    prompts.choose_folder(window, "Save Kept Figures", chosen)


@action(Section.COPY, "Copy Active Map", "Copy it as a picture", MAP, shortcut="Ctrl+Shift+C", on_map=True)
def copy_map(window: Window) -> None:
    copy_panels(window, _maps(window, False))


@action(Section.COPY, "Copy All Maps", "Copy the grid as a picture", MAP)
def copy_maps(window: Window) -> None:
    copy_panels(window, _maps(window, True))


def save_tables(window: Window, name: str, tables: Sequence[Table]) -> None:
    """Ask where, and write the first table as CSV, or all as a workbook. `name` goes into the file's name."""
    save_file(
        window, "Save Numbers", name, table_files.SUFFIXES, lambda suffix, _: table_files.file_bytes(tables, suffix)
    )


@action(Section.PUBLISH, "Share as Web Page…", "One file of linked maps, for people who have no GIS", mapped(ONE))
def share_page(window: Window) -> None:
    def save(contents: PageContents) -> None:
        def make(_: str, progress: Progress) -> bytes:
            from geomatch.render.page.writing import page_html

            return page_html(contents, progress).encode()

        save_file(window, "Share as Web Page", "page", {"html": "Web page"}, make, dialog)

    dialog = PageDialog(window, window.session, save)
    dialog.open()
