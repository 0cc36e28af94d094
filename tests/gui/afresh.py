"""What a view or a map shows, held against one that is made anew and remembers nothing."""

from contextlib import contextmanager, nullcontext
from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QLabel, QListWidget, QWidget

from geomatch.document.document import Memos
from geomatch.gui.chart_view import ChartView
from geomatch.gui.jobs import discard
from geomatch.gui.maps.legend import LegendList
from geomatch.gui.maps.panel import MapPanel
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.text_table import TextTable
from geomatch.gui.views.history import HistoryView
from geomatch.gui.widgets import Choice
from geomatch.render.charts.drawing import Room, Shape


def _chart(chart, ink):
    marks = chart.draw(Room(500, 400, ink)).marks
    marks = [mark._replace(points=mark.points.tolist()) if isinstance(mark, Shape) else mark for mark in marks]
    return chart.title, chart.note, repr(marks), _tables(chart.tables())


def _tables(tables):
    return [(table.title, [(field.heading, field.plain_values) for field in table.fields]) for table in tables]


def _legend(legend):
    theme = legend.theme
    by_row = [
        np.asarray(values).tobytes() for values in (theme.codes, theme.strength, theme.borders) if values is not None
    ]
    return theme.title, theme.caption, theme.colours, [legend.text(i) for i in range(len(theme.texts))], by_row


def shown(view):
    """All that can be read in it."""
    parts = []
    for widget in view.findChildren(QWidget):
        if not widget.isVisibleTo(view):
            continue
        if isinstance(widget, QLabel):
            parts.append(widget.text())
        elif isinstance(widget, Choice):
            parts.append((widget.currentText(), [widget.itemText(i) for i in range(widget.count())]))
        elif isinstance(widget, ChartView) and widget.chart:
            parts.append(_chart(widget.chart, view.session.ink))
        elif isinstance(widget, TextTable):
            parts.append((list(widget.texts.rows), widget.texts.headings, list(map(list, widget.texts.cells))))
        elif isinstance(widget, LegendList):
            parts.append(_legend(widget))
        elif isinstance(widget, QListWidget):
            parts.append([widget.item(i).text() for i in range(widget.count())])
        elif hasattr(widget, "rows") and isinstance(widget.rows, list):
            parts.append([(caption, pixels.tobytes()) for row in widget.rows for caption, pixels in row])
        elif isinstance(widget, QAbstractButton) and widget.text().endswith("…"):
            parts.append(widget.text())
    if hasattr(view, "tables") and view.body.isVisibleTo(view):
        parts.append(_tables(view.tables()))
    if hasattr(view, "model"):
        parts.append((view.model.names, view.model.order.tolist()))
    return parts


@contextmanager
def _forgetting(ui):
    workspace = ui.window.session.workspace
    document = workspace.document
    workspace.document = replace(document, memos=Memos(len(document)))
    workspace.document.memos.fixed.get("shapes", document.shapes)
    try:
        yield
    finally:
        workspace.document = document


def _copy_controls(view, fresh):
    for old, new in zip(view.findChildren(Choice), fresh.findChildren(Choice), strict=True):
        new.value = old.value
    for old, new in zip(view.findChildren(QCheckBox), fresh.findChildren(QCheckBox), strict=True):
        new.setChecked(old.isChecked())
    for name in ("chosen", "chosen_axes", "sort"):
        if hasattr(view, name):
            setattr(fresh, name, getattr(view, name))
    if hasattr(view, "selected_first"):
        fresh.selected_first.rows = view.selected_first.rows


def check_view(ui, view, forget=True):
    if any("ancelled" in label.text() for label in view.findChildren(QLabel)):
        return
    with _forgetting(ui) if forget else nullcontext():
        fresh = type(view)(ui.window)
        fresh.set_in_front(True, True)
        _copy_controls(view, fresh)
        fresh.refresh()
        ui.settle()
        if isinstance(view, HistoryView):  # its buttons follow the step that the user chose
            fresh.list.setCurrentRow(view.list.currentRow())
        pair = shown(view), shown(fresh)
        discard(fresh, ui.window.jobs)
    for old, new in zip(*pair, strict=True):
        assert old == new, f"{view.listing.title}: {old!r:.3000} is now {new!r:.3000}"


def check_maps(ui):
    def reading(panel):
        return panel.title.text(), panel.title.toolTip(), panel.chooser.currentText(), _legend(panel.legend)

    with _forgetting(ui):
        holder = QWidget(ui.window)
        rasters = Rasters(holder, ui.window.jobs, ui.window.grid.shapes)
        panels = [MapPanel(holder, ui.window.session, rasters, old.index, ui.window.map_menu) for old in ui.maps]
        for panel in panels:
            panel.follow()
        ui.settle()
        pairs = [(reading(old), reading(new)) for old, new in zip(ui.maps, panels, strict=True)]
        discard(holder, ui.window.jobs)
    for old, new in pairs:
        assert old == new or old[0] == "Cancelled."


def check_all(ui, forget=True):
    """Every map, and every view that is in sight. Without `forget`, fresh views use the memos."""
    panes = ui.window.panes
    for kind, view in list(panes.views.items()):
        if panes.in_front(kind):
            check_view(ui, view, forget)
    if ui.maps:
        check_maps(ui)
