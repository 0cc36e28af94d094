"""One map with its chooser, its title and its legend."""

from dataclasses import replace

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from geomatch.gui.appearance import icon
from geomatch.gui.jobs import Latest
from geomatch.gui.maps.gestures import MapView
from geomatch.gui.maps.legend import Legend
from geomatch.gui.maps.rasters import Rasters
from geomatch.gui.prompts import message_of
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, Elided, row, tool
from geomatch.render.maps.frame import Colouring
from geomatch.workspace import edits
from geomatch.workspace.columns import NO_CLUSTERINGS
from geomatch.workspace.state import MapSpec
from geomatch.workspace.themes import SILHOUETTES, theme

HEADER, TITLE = 34, 20
_KINDS = {"sil": "Silhouettes", "gsil": "Silhouettes", "clusters": "Choose…"}


class MapPanel(QWidget):
    presented = Signal()

    def __init__(self, parent: QWidget, session: Session, rasters: Rasters, index: int) -> None:
        super().__init__(parent)
        self.session, self.index = session, index
        self.canvas, self.legend, self._header = MapView(session, rasters, index), Legend(session), QWidget()
        self.chooser, self.title = Choice(hint="The indicator on this map", characters=9), Elided("title")
        for widget in (self.canvas, self.legend, self._header, self.title):
            widget.setParent(self)
        ink = session.ink
        self.swap = tool(icon("swap", ink), "Swap the direction", lambda: self._do("swap"))
        more = tool(
            icon("more", ink),
            "More for this map",
            lambda: self._do("map_menu", more.mapToGlobal(QPoint(0, more.height()))),
        )
        self.closer = tool(icon("close", ink), "Close this map", lambda: self._do("close_map"))
        layout = row(self.chooser, None, self.swap, more, self.closer, margins=(6, 3, 3, 2))
        layout.setSpacing(2)
        self._header.setLayout(layout)
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.canvas.customContextMenuRequested.connect(lambda at: self._do("map_menu", self.canvas.mapToGlobal(at)))
        self.chooser.activated.connect(self._choose)
        self.legend.edit_asked.connect(lambda entry: self._do("style", entry))
        self._latest = Latest(session.jobs, self)
        self._inputs: object = None
        self._spec, self._minor = MapSpec(), True

    def _do(self, action: str, *arguments: object) -> None:
        self.session.workspace.show(active=self.index)
        self.session.trigger(action, *arguments)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.session.workspace.show(active=self.index)

    def _choose(self) -> None:
        document, name = self.session.document, self.chooser.value
        if name:
            spec = replace(self._spec, column=name, kind="clusters", others=())
            self.session.workspace.adopt(edits.with_map(document, spec, self.index))

    def follow(self) -> None:
        session, document = self.session, self.session.document
        state, spec = document.state, document.state.maps[self.index]
        named = spec.column if spec.kind == "clusters" else None
        derived = [name for name in state.variables if document.role(name) in NO_CLUSTERINGS]
        options = {name: name for name in [*session.offered(), *derived, *([named] if named else [])]}
        self.chooser.offer(options if named else {"": _KINDS.get(spec.kind, spec.kind.capitalize())} | options)
        self.chooser.value = named or ""
        self.swap.setVisible(spec.kind == "disagreement")
        self.closer.setVisible(len(state.maps) > 1)
        self.update(0, 0, self.width(), 2)
        inputs = (
            spec,
            document.inputs(spec.columns) if spec.kind != "clusters" and not spec.borders else document.colour_inputs(),
        )
        if inputs != self._inputs:
            if spec != self._spec and spec.kind in (*SILHOUETTES, "stability"):
                self._spec = spec
                self._present_blank("Computing…")
            self._inputs, self._spec, ink = inputs, spec, session.ink
            self._latest.run(
                lambda progress: Colouring(theme(document, spec, progress), ink, ink.canvas), self._present, self._fail
            )

    def _present(self, colouring: Colouring) -> None:
        shown, made = colouring.theme, self.session.document.state.variables.get(str(self._spec.column))
        # Where the chooser says it already, the title can say how the variable was made.
        self._minor = shown.title == self.chooser.value
        text = (made.summary() if made else "") if self._minor else shown.title
        self.title.set_role("muted" if self._minor else "title")
        self.title.show_text(text, "\n".join(filter(None, [shown.title, made.describe() if made else ""])))
        self.canvas.colour(colouring)
        self.legend.present(shown)
        self.presented.emit()

    def _present_blank(self, text: str) -> None:
        ink = self.session.ink
        self._present(Colouring(replace(theme(self.session.document, MapSpec()), title=text), ink, ink.canvas))

    def _fail(self, error: BaseException) -> None:
        self._present_blank(message_of(error) or "This map could not be made.")
        if message_of(error) is None:
            raise error

    def title_fits(self, width: int) -> bool:
        """Beside the chooser. If one does not, all titles get a line of their own."""
        return self._minor or self.title.sizeHint().width() <= self._beside_chooser(width).width()

    def _beside_chooser(self, width: int) -> QRect:
        left = self.chooser.sizeHint().width() + 14
        return QRect(left, 2, width - left - 62 - 30 * (not self.swap.isHidden()), HEADER - 2)

    def arrange(self, rect: QRect, top: int, legend_width: int, legend_height: int) -> None:
        """The legend lies beside the map or under it, whichever is given."""
        self.setGeometry(rect)
        width, height = rect.width() - legend_width, max(rect.height() - top - legend_height, 1)
        self._header.setGeometry(0, 2, rect.width(), HEADER - 2)
        below = QRect(8, HEADER - 2, rect.width() - 12, TITLE)
        self.title.setGeometry(below if top > HEADER else self._beside_chooser(rect.width()))
        self.canvas.setGeometry(0, top, width, height)
        beside = QRect(width, top, legend_width, height)
        self.legend.setGeometry(beside if legend_width else QRect(0, top + height, width, legend_height))

    def paintEvent(self, event: QPaintEvent) -> None:
        ink, state = self.session.ink, self.session.document.state
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), self.canvas.y(), QColor(ink.paper))
            if state.active == self.index and len(state.maps) > 1:
                painter.fillRect(0, 0, self.width(), 2, QColor(ink.accent))
