"""Figures, tables of results, the report and the page to explore: to a file or to the clipboard."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog
from shiboken6 import isValid

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.tables import Table
from geomatch.gui import prompts
from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.figure import FigureDialog, Panels, figure_bytes, image_of
from geomatch.gui.dialogs.page import PageDialog
from geomatch.gui.needs import MAP, ONE, mapped
from geomatch.gui.window import Window
from geomatch.io import files, table_files
from geomatch.render.charts.drawing import Chart
from geomatch.render.layout import Layout
from geomatch.render.page.contents import PageContents

if TYPE_CHECKING:
    from geomatch.render.figures import Panel

# It makes the bytes of a file with the given ending. matplotlib is imported there, off the window's thread.
_Maker = Callable[[str, Progress], bytes]
_FIGURES = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF document"}
_COPIED = Layout(dpi=192)


def _save(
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

    prompts.choose_destination(dialog or window, title, f"{window.session.document.layer.name}_{stem}", kinds, write)


def save_panels(window: Window, stem: str, panels: Panels) -> None:
    """Open the figure dialog on these panels. `stem` goes into the file's name."""

    def save(layout: Layout, selected: np.ndarray | None) -> None:
        _save(window, "Save Figure", stem, _FIGURES, partial(figure_bytes, panels, layout, selected), dialog)

    dialog = FigureDialog(window, window.session, panels, save, partial(_copy, window, panels))
    dialog.open()


def copy_panels(window: Window, panels: Panels) -> None:
    """Put these panels on the clipboard as a picture."""
    _copy(window, panels, _COPIED, window.session.selection.mask)


def _copy(window: Window, panels: Panels, layout: Layout, selected: np.ndarray | None) -> None:
    def done(picture: QImage) -> None:
        QApplication.clipboard().setImage(picture)
        window.status.showMessage("Copied the picture", 5000)

    window.jobs.run(window, lambda progress: image_of(figure_bytes(panels, layout, selected, "png", progress)), done)


def _maps(window: Window, every: bool) -> Panels:
    document = window.session.document
    chosen = window.grid.places.reading_order() if every and window.grid else [document.state.active]
    specs = [document.state.maps[i] for i in chosen]
    sizes = {i: window.grid.panels[i].canvas.size() for i in chosen} if window.grid else {}

    def panels(selected: np.ndarray | None, progress: Progress) -> "list[Panel]":
        from geomatch.render.map_figure import document_panels, seen_in_window

        viewports = [
            seen_in_window(document, document.state.viewports[i], size.width(), size.height())
            for i, size in sizes.items()
        ]
        return document_panels(document, specs, viewports, selected, progress)

    return panels


def _charts(charts: Sequence[Chart]) -> Panels:
    def panels(selected: np.ndarray | None, progress: Progress) -> "list[Panel]":
        from geomatch.render.figures import chart_panel

        return [chart_panel(chart, selected) for chart in charts]

    return panels


@action(Section.FIGURES, "Save Active Map as Figure…", "At a width in mm, as PNG, SVG or PDF", MAP, on_map=True)
def figure(window: Window) -> None:
    save_panels(window, "map", _maps(window, False))


@action(Section.FIGURES, "Save All Maps as Figure…", "The whole grid as PNG, SVG or PDF", MAP, shortcut="Ctrl+Shift+E")
def figure_all(window: Window) -> None:
    save_panels(window, "maps", _maps(window, True))


def save_charts(window: Window, charts: Sequence[Chart]) -> None:
    """Open the figure dialog on these charts."""
    save_panels(window, "chart", _charts(charts))


@action(Section.COPY, "Copy Active Map", "Copy it as a picture", MAP, shortcut="Ctrl+Shift+C", on_map=True)
def copy_map(window: Window) -> None:
    copy_panels(window, _maps(window, False))


@action(Section.COPY, "Copy All Maps", "Copy the grid as a picture", MAP)
def copy_maps(window: Window) -> None:
    copy_panels(window, _maps(window, True))


def copy_charts(window: Window, charts: Sequence[Chart]) -> None:
    """Put these charts on the clipboard as a picture."""
    copy_panels(window, _charts(charts))


def save_tables(window: Window, name: str, tables: Sequence[Table]) -> None:
    """Ask where, and write the first table as CSV, or all as a workbook. `name` goes into the file's name."""
    _save(window, "Save Numbers", name, table_files.SUFFIXES, lambda suffix, _: table_files.file_bytes(tables, suffix))


def copy_table(window: Window, table: Table) -> None:
    """Put a table on the clipboard, for a spreadsheet."""
    QApplication.clipboard().setText(table_files.as_text(table, "\t"))
    window.status.showMessage("Copied the table", 5000)


@action(Section.PUBLISH, "Share as Web Page…", "One file of linked maps, for people who have no GIS", mapped(ONE))
def share_page(window: Window) -> None:
    def save(contents: PageContents) -> None:
        def make(_: str, progress: Progress) -> bytes:
            from geomatch.render.page.writing import page_html

            return page_html(contents, progress).encode()

        _save(window, "Share as Web Page", "page", {"html": "Web page"}, make, dialog)

    dialog = PageDialog(window, window.session, save)
    dialog.open()
