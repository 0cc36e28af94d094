"""One map with its chooser, its title and its legend."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QMenu, QWidget

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, columns_in
from geomatch.document.columns import NO_CLUSTERINGS
from geomatch.gui.appearance import icon
from geomatch.gui.dialogs.styles import StylesDialog
from geomatch.gui.jobs import Work
from geomatch.gui.maps.gestures import MapView
from geomatch.gui.maps.layout import LegendRoom
from geomatch.gui.maps.legend import LegendList
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.prompts import message_of
from geomatch.gui.refreshing import Refresher, same
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, Elided, row, tool
from geomatch.maps.base import Map, PlainMap, as_map, theme
from geomatch.maps.clusters import ClusterMap
from geomatch.maps.disagreement import DisagreementMap
from geomatch.render.maps.frame import Colouring

HEADER = 34
TITLE = 17
_BUTTON = 24


class MapPanel(QWidget):
    presented = Signal()
    dropped = Signal(QPoint)
    """Its header was dragged to this place on the screen."""

    def __init__(self, parent: QWidget, session: Session, rasters: Rasters, index: int, menu: QMenu) -> None:
        super().__init__(parent)
        self.session = session
        self._menu = menu
        self._header = QWidget()
        self.chooser: Choice[ColumnId | None] = Choice(hint="The indicator on this map", characters=9)
        self.title = Elided("title")
        self.canvas = MapView(session, rasters, index)
        self.legend = LegendList(session)
        for widget in (self._header, self.title, self.canvas, self.legend):
            widget.setParent(self)
        ink = session.ink
        self.swap = tool(icon("swap", ink), "Swap the direction", self._swap)
        self.folder = tool(icon("legend", ink), "Fold the legends away, or bring them back (G)")
        self.enlarger = tool(icon("enlarge", ink), "Show this map alone, or bring the others back (F)")
        self.enlarger.setCheckable(True)
        more = tool(icon("more", ink), "More for this map", lambda: self._show_menu(more, QPoint(0, more.height())))
        self.closer = tool(icon("close", ink), "Close this map", lambda: session.close_map(self.index))
        buttons = [self.swap, self.folder, self.enlarger, more, self.closer]
        for button in buttons:
            button.setFixedSize(_BUTTON, _BUTTON)
        layout = row(self.chooser, None, *buttons, margins=(6, 3, 3, 2))
        layout.setSpacing(0)
        self._header.setLayout(layout)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(lambda at: self._show_menu(self.canvas, at))
        self.chooser.activated.connect(self._choose)
        self.legend.edit_asked.connect(self._edit_clusters)
        self.legend.used.connect(lambda: session.workspace.activate(self.index))
        self.legend.unfolded.connect(self.presented)
        self._refresher = Refresher(session.jobs, self)
        self._shown: Colouring | None = None
        self._by: list[ColumnId] = []
        self._spec: Map = PlainMap()
        self._minor = True

    @property
    def index(self) -> int:
        """Its place among the document's maps."""
        return self.canvas.index

    def _show_menu(self, widget: QWidget, at: QPoint) -> None:
        self.session.workspace.activate(self.index)
        self._menu.popup(widget.mapToGlobal(at))

    def _swap(self) -> None:
        self.session.workspace.activate(self.index)
        self.session.swap_direction()

    def _edit_clusters(self, entry: int) -> None:
        if self.legend.theme and self.legend.theme.styled:
            StylesDialog(self.window(), self.session, self.legend.theme.styled, entry).open()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.workspace.activate(self.index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.unsetCursor()
        self.dropped.emit(event.globalPosition().toPoint())

    def _choose(self) -> None:
        if column := self.chooser.value:
            faded = isinstance(self._spec, ClusterMap) and self._spec.faded
            self.session.show_map(ClusterMap(column, faded, borders=self._spec.borders), self.index)

    def follow(self) -> None:
        """Show the document's map of this index, and draw it again if it would now look different."""
        session = self.session
        document = self.session.document
        spec = as_map(document.state.maps[self.index])
        shown = spec.indicator if isinstance(spec, ClusterMap) else None
        derived = [column for column in document.variables if document.role(column) in NO_CLUSTERINGS]
        options: dict[ColumnId | None, str] = {}
        if shown is None:
            options[None] = "Choose…" if isinstance(spec, PlainMap) else spec.kind.replace("_", " ").capitalize()
        for column in filter(None, [*session.offered(), *derived, shown]):
            options[column] = document.label(column)
        self.chooser.offer(options)
        self.chooser.value = shown
        self.chooser.setMinimumContentsLength(min(max(len(options[shown]) - 1, 6), 18))
        self.chooser.setMaximumWidth(self.chooser.sizeHint().width())  # Qt keeps the least width of a longer name
        self.swap.setVisible(isinstance(spec, DisagreementMap))
        self.closer.setVisible(len(document.state.maps) > 1)
        self.update(0, 0, self.width(), 2)
        if not self._refresher.is_due(document):
            return
        is_another = spec != self._spec
        self._spec = spec
        if spec.slow and is_another:
            self._present_blank("Computing…")
        self._refresher.run(self._work(), self._present, self._fail)

    def _work(self) -> Work[Colouring]:
        document = self.session.document
        ink = self.session.ink
        spec = self._spec
        shown = self._shown

        def work(progress: Progress) -> Colouring:
            fresh = theme(document, spec, progress)
            return shown if shown and same(fresh, shown.theme) else Colouring(fresh, ink, ink.canvas)

        return work

    def _present(self, colouring: Colouring) -> None:
        shown = colouring.theme
        column = self._spec.column
        old_title = self.title.text(), self._minor
        summary, details = self.session.how_made(column) if column else ("", "")
        # Where the chooser says it already, the title can say how the variable was made.
        self._minor = shown.title == self.chooser.currentText()
        self.title.set_role("muted" if self._minor else "title")
        self.title.show_text(summary if self._minor else shown.title, f"{shown.title}\n{details}".strip())
        by = columns_in(replace(self._spec, borders=None))
        looks_different = colouring is not self._shown or by != self._by
        self._shown = colouring
        self._by = by
        if looks_different:
            self.canvas.colour(colouring)
            self.canvas.setAccessibleName(f"Map of {shown.title}")
            self.legend.present(colouring, by)
        if looks_different or old_title != (self.title.text(), self._minor):
            self.presented.emit()

    def _present_blank(self, text: str) -> None:
        ink = self.session.ink
        blank = replace(theme(self.session.document, PlainMap()), title=text)
        shown = self._shown
        self._present(shown if shown and same(blank, shown.theme) else Colouring(blank, ink, ink.canvas))

    def _fail(self, error: BaseException) -> None:
        self._present_blank(message_of(error) or "This map could not be made.")
        if message_of(error) is None:
            raise error

    def title_lines(self, width: int) -> int:
        """How many lines its title needs under the chooser: none if it fits beside it, and at most two."""
        needed = self.title.sizeHint().width()
        if self._minor or needed <= self._beside_chooser(width).width():
            return 0
        return 1 if needed <= width - 12 else 2

    def _beside_chooser(self, width: int) -> QRect:
        left = self.chooser.sizeHint().width() + 14
        return QRect(left, 2, width - left - 4 - _BUTTON * (4 if self.swap.isHidden() else 5), HEADER - 2)

    def arrange(self, rect: QRect, top: int, room: LegendRoom) -> None:
        """Take this place, with `top` pixels for the header. A legend that is unfolded covers part of its own map."""
        self.setGeometry(rect)
        width, height = rect.width() - room.width, max(rect.height() - top - room.height, 1)
        is_roomy = rect.width() >= self.chooser.sizeHint().width() + 4 * _BUTTON + 9
        self.folder.setVisible(is_roomy)
        self.enlarger.setVisible(is_roomy)
        self._header.setGeometry(0, 2, rect.width(), HEADER - 2)
        below = QRect(8, HEADER - 2, rect.width() - 12, top - HEADER)
        self.title.lines = max((top - HEADER) // TITLE, 1)
        self.title.setGeometry(below if top > HEADER else self._beside_chooser(rect.width()))
        self.title.setVisible(not self._minor or self.title.sizeHint().width() <= self.title.width())
        self.canvas.setGeometry(0, top, width, height)
        self.legend.setVisible(any(room))
        if self.legend.is_unfolded:
            tall = min(max(self.legend.whole_height(rect.width()), room.height), (rect.height() - top) * 2 // 3)
            self.legend.setGeometry(
                0,
                top if room.width else rect.height() - tall,
                rect.width(),
                rect.height() - top if room.width else tall,
            )
        elif room.width:
            self.legend.setGeometry(width, top, room.width, height)
        else:
            self.legend.setGeometry(0, top + height, width, room.height)

    def paintEvent(self, event: QPaintEvent) -> None:
        ink = self.session.ink
        state = self.session.document.state
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), self.canvas.y(), QColor(ink.paper))
            if state.active == self.index and len(state.maps) > 1:
                painter.fillRect(0, 0, self.width(), 2, QColor(ink.accent))
