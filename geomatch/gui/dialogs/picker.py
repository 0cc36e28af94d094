"""Choosing variables, with a look at each: its histogram, its missing values, and what may mislead a clustering."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QShowEvent
from PySide6.QtWidgets import QScrollArea, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QVBoxLayout, QWidget

from geomatch.core.errors import GeomatchError, for_window, listed
from geomatch.core.formatting import number
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.text_table import RIGHT, Index
from geomatch.gui.widgets import TickList, label, scrolling, tip
from geomatch.stats.distribution import HEAVY_SKEW, NEAR_DUPLICATE, Glance, correlations, glance

_HISTOGRAM_WIDTH = 60
_CORRELATED_ROWS = 5000
_LINES_UNDER_LIST = 4
Option = TypeVar("Option")


class Looks(NamedTuple):
    """For each variable in the list: a glance, or the reason why it cannot be used. `r` holds their correlations."""

    glances: list[Glance | str]
    r: np.ndarray


def _look_at(document: Document, variables: Sequence[Sequence[ColumnId]], progress: Progress) -> Looks:
    """A variable with a column for each time is seen at all times together, and correlated by its mean over them."""
    document = document.narrowed()
    rows = np.random.default_rng(0).choice(len(document), min(len(document), _CORRELATED_ROWS), replace=False)
    glances: list[Glance | str] = []
    sample = np.full((len(rows), len(variables)), np.nan)
    for j, columns in enumerate(variables):
        progress.check()
        try:
            by_time = np.array([document.numbers(column) for column in columns])
        except GeomatchError as error:
            glances.append(str(error))
        else:
            glances.append(glance(by_time.ravel()))
            with np.errstate(invalid="ignore"):  # infinite values count as missing
                sample[:, j] = (by_time[:, rows] / len(columns)).sum(axis=0)
    return Looks(glances, correlations(sample))


def paint_histogram(painter: QPainter, box: QRect, counts: np.ndarray, colour: QColor) -> None:
    """Bars that fill the box. One that holds any row is at least a pixel high."""
    step = box.width() / len(counts)
    for i in np.flatnonzero(counts):
        height = max(box.height() * counts[i] / counts.max(), 1)
        painter.fillRect(QRectF(box.x() + i * step, box.bottom() + 1 - height, step - (step > 5), height), colour)


class _Rows(QStyledItemDelegate):
    """Paints a remark and a histogram to the right of each name."""

    def __init__(self, picker: QWidget) -> None:
        super().__init__(picker)
        self.remarks: list[str] = []
        self.glances: list[Glance | str] = []

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        option.state &= ~QStyle.StateFlag.State_Selected
        if index.row() >= len(self.glances):
            super().paint(painter, option, index)
            return
        whole = QRect(option.rect)
        found = self.glances[index.row()]
        box = QRect(whole.right() - _HISTOGRAM_WIDTH - 4, whole.y() + 3, _HISTOGRAM_WIDTH, whole.height() - 6)
        metrics = option.fontMetrics
        free = box.left() - whole.left() - metrics.horizontalAdvance(str(index.data())) - 44
        remark = metrics.elidedText(self.remarks[index.row()], Qt.TextElideMode.ElideRight, max(free, 0))
        option.rect = whole.adjusted(0, 0, -_HISTOGRAM_WIDTH - 8, 0)
        super().paint(painter, option, index)
        painter.setPen(option.palette.placeholderText().color())
        painter.drawText(option.rect.adjusted(0, 0, -4, 0), RIGHT, remark)
        if isinstance(found, Glance):
            paint_histogram(painter, box, found.counts, option.palette.link().color())


def _of_fixed_height(*texts: QWidget) -> QScrollArea:
    """Text that grows with each tick would move the list's end and its buttons from under the pointer."""
    inner = QWidget()
    lines = QVBoxLayout(inner)
    lines.setContentsMargins(0, 0, 0, 0)
    lines.setSpacing(0)
    for text in texts:
        lines.addWidget(text)
    lines.addStretch(1)
    scroller = scrolling(inner)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setFixedHeight(_LINES_UNDER_LIST * scroller.fontMetrics().lineSpacing() + 4)
    return scroller


class Picker(TickList[Option], Generic[Option]):
    """A list of variables, each of one column or several. A line under it always names the ticked ones."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._looks: Looks | None = None
        self._rows = _Rows(self)
        self.list.setItemDelegate(self._rows)
        self.summary = label(wrap=True)
        self.advice = label(role="warning", wrap=True)
        self.lines.addWidget(_of_fixed_height(self.advice, self.summary))
        self.changed.connect(self._follow)
        self._latest = Latest(session.jobs, self)

    def columns_of(self, option: Option) -> Sequence[ColumnId]:
        """Those that hold a variable's values."""
        raise NotImplementedError

    def short_names(self) -> list[str]:
        """What remarks call each variable."""
        return [item.text() for item in self.items()]

    def words_of(self, option: Option) -> str:
        return ", ".join(map(self._session.document.name, self.columns_of(option)))

    def _list(self, texts: Mapping[Option, str], ticked: Iterable[Option]) -> None:
        self._looks = None
        self._rows.glances = []
        self._latest.drop()
        self.offer(texts, ticked)
        if self.isVisible():
            self._look()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._looks is None:
            self._look()

    def _look(self) -> None:
        """Only once it is shown, since a dialog may hold a list that is never asked for."""
        document = self._session.document
        variables = list(map(self.columns_of, self.options))
        self._latest.run(lambda progress: _look_at(document, variables, progress), self._present)

    def _present(self, looks: Looks) -> None:
        self._looks = looks
        with QSignalBlocker(self.list):
            for option, item, found in zip(self.options, self.items(), looks.glances, strict=True):
                lines = dict.fromkeys([item.text(), self.words_of(option), _in_words(found)])
                item.setToolTip(tip("\n".join(lines)))
        self._follow()

    def _follow(self) -> None:
        names = self.short_names()
        ticked = [i for i, item in enumerate(self.items()) if item.checkState() == Qt.CheckState.Checked]
        self.summary.setText(
            f"{len(ticked)} ticked: {listed((names[i] for i in ticked), 30):.400}" if ticked else "None is ticked."
        )
        advice = []
        if self._looks is not None:
            glances, r = self._looks
            near = np.abs(r[:, ticked]) >= NEAR_DUPLICATE
            twins = [[ticked[j] for j in np.flatnonzero(line) if ticked[j] != i] for i, line in enumerate(near)]
            self._rows.glances = glances
            self._rows.remarks = [
                _remark(found, [names[j] for j in like]) for found, like in zip(glances, twins, strict=True)
            ]
            if skewed := [names[i] for i in ticked if _is_skewed(glances[i])]:
                advice.append(
                    f"Heavily skewed: {listed(skewed, 5)}. A few rows may decide the clusters: try a log or a rank."
                )
            if pairs := [f"{names[i]} and {names[j]} (r = {r[i, j]:.2f})" for i in ticked for j in twins[i] if i < j]:
                advice.append(f"Highly correlated, so the same information counts twice: {listed(pairs, 2)}.")
        self.advice.setText("\n".join(advice))
        self.advice.setVisible(bool(advice))
        self.list.viewport().update()


class VariablePicker(Picker[ColumnId]):
    """Those that are ticked at the start come first."""

    def __init__(self, session: Session, ticked: Iterable[ColumnId] = ()) -> None:
        super().__init__(session)
        self.list.setAccessibleName("Variables")
        self.start_from(ticked)

    def start_from(self, ticked: Iterable[ColumnId]) -> None:
        """List the layer's variables again, with these first and ticked."""
        first = list(filter(self._session.document.has, ticked))
        self._list(self._session.named([*first, *self._session.measured()]), first)

    def columns_of(self, option: ColumnId) -> Sequence[ColumnId]:
        return [option]


def _is_skewed(found: Glance | str) -> bool:
    return isinstance(found, Glance) and abs(found.skew) >= HEAVY_SKEW


def _remark(found: Glance | str, twins: Sequence[str]) -> str:
    if isinstance(found, str):
        return "check its values"
    parts = [f"{found.missing:,} missing"] if found.missing else []
    if found.low == found.high:
        parts.append("constant")
    if _is_skewed(found):
        parts.append("skewed")
    if twins:
        parts.append(f"like {twins[0]}")
    return ", ".join(parts)


def _in_words(found: Glance | str) -> str:
    if isinstance(found, str):
        return for_window(found)
    return f"From {number(found.low)} to {number(found.high)}; skewness {found.skew:.1f}; {found.missing:,} missing"
