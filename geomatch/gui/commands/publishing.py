"""Figures, tables of results and the report: to a file or to the clipboard."""

from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path

import pyarrow as pa
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from geomatch.errors import GeomatchError
from geomatch.gui import prompts
from geomatch.gui.action import Section, action
from geomatch.gui.needs import MAP, ONE
from geomatch.gui.window import Window
from geomatch.io import delimited, files
from geomatch.progress import Progress
from geomatch.render.charts.drawing import Chart
from geomatch.steps.catalogue import how_made
from geomatch.workspace.maps.base import theme

# Each makes the bytes of a file with the given ending. matplotlib is imported there, off the window's thread.
_Maker = Callable[[str, Progress], bytes]
_FIGURES = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF document"}


def _save(window: Window, title: str, stem: str, kinds: Mapping[str, str], make: _Maker) -> None:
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

        window.jobs.run(window, work, lambda _: window.status.showMessage(f"Saved {path}", 8000))

    prompts.choose_destination(window, title, f"{window.session.document.layer.name}_{stem}", kinds, write)


def _copy_picture(window: Window, make: _Maker) -> None:
    def work(progress: Progress) -> QImage:
        from PIL import Image  # Qt would hold the GIL while it decodes

        picture = Image.open(BytesIO(make("png", progress))).convert("RGBA")
        return QImage(picture.tobytes(), *picture.size, QImage.Format.Format_RGBA8888).copy()

    def done(picture: QImage) -> None:
        QApplication.clipboard().setImage(picture)
        window.status.showMessage("Copied the picture", 5000)

    window.jobs.run(window, work, done)


def _maps(window: Window, every: bool) -> _Maker:
    document, selected = window.session.document, window.session.selection.mask
    state = document.state
    chosen = window.grid.places.reading_order() if every and window.grid else [state.active]

    def make(suffix: str, progress: Progress) -> bytes:
        from geomatch.render.figures import to_bytes
        from geomatch.render.map_figure import map_figure

        themes = [theme(document, state.maps[i], progress) for i in chosen]
        return to_bytes(map_figure(document.shapes(), themes, [state.viewports[i] for i in chosen], selected), suffix)

    return make


def _charts(window: Window, charts: Sequence[Chart]) -> _Maker:
    selected = window.session.selection.mask

    def make(suffix: str, _: Progress) -> bytes:
        from geomatch.render.figures import chart_figure, to_bytes

        return to_bytes(chart_figure(charts, selected), suffix)

    return make


@action(Section.PUBLISH, "Save Active Map as Figure…", "PNG, SVG or PDF, with legend and scale bar", MAP, on_map=True)
def figure(window: Window) -> None:
    _save(window, "Save Figure", "map", _FIGURES, _maps(window, False))


@action(Section.PUBLISH, "Save All Maps as Figure…", "The whole grid as PNG, SVG or PDF", MAP, shortcut="Ctrl+Shift+E")
def figure_all(window: Window) -> None:
    _save(window, "Save Figure", "maps", _FIGURES, _maps(window, True))


def save_charts(window: Window, charts: Sequence[Chart]) -> None:
    _save(window, "Save Figure", "chart", _FIGURES, _charts(window, charts))


@action(Section.COPY, "Copy Active Map", "Copy it as a picture", MAP, shortcut="Ctrl+Shift+C", on_map=True)
def copy_map(window: Window) -> None:
    _copy_picture(window, _maps(window, False))


@action(Section.COPY, "Copy All Maps", "Copy the grid as a picture", MAP)
def copy_maps(window: Window) -> None:
    _copy_picture(window, _maps(window, True))


def copy_charts(window: Window, charts: Sequence[Chart]) -> None:
    _copy_picture(window, _charts(window, charts))


def _table(columns: Mapping[str, Sequence[object]]) -> pa.Table:
    return pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def save_table(window: Window, name: str, columns: Mapping[str, Sequence[object]]) -> None:
    _save(window, "Save as CSV", name, {"csv": "CSV table"}, lambda *_: delimited.to_file_bytes(_table(columns)))


def copy_table(window: Window, name: str, columns: Mapping[str, Sequence[object]]) -> None:
    QApplication.clipboard().setText(delimited.to_bytes(_table(columns), "\t").decode())
    window.status.showMessage(f"Copied the {name} table", 5000)


@action(Section.PUBLISH, "Write Report…", "One web page with maps, agreement and validity", ONE)
def report(window: Window) -> None:
    document = window.session.document

    def make(_: str, progress: Progress) -> bytes:
        from geomatch.render.report import report_html

        made = {variable: how_made(document, variable) for variable in document.variables}
        return report_html(document, None, document.state.weight_by, None, made, progress).encode()

    _save(window, "Write Report", "report", {"html": "Web page"}, make)
