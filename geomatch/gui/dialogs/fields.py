"""Fields for the settings of a run. Those of a method are built from its parameters' types."""

import re
from collections.abc import Iterable
from typing import get_args

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QLineEdit, QSlider, QSpinBox, QVBoxLayout, QWidget

from geomatch.clustering.bounds import Balance, Bound
from geomatch.clustering.method import Parameter
from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId, from_plain
from geomatch.document.recipe import Scaling
from geomatch.gui.appearance import icon
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, label, row, tip, tool
from geomatch.stats.fit import SCALINGS
from geomatch.steps.cluster import MAX_RUNS


class ParameterField(QWidget):
    """One setting. `value` is what a record takes, or text that the record will check, or None for its default."""

    @property
    def value(self) -> object:
        raise NotImplementedError

    def show_value(self, value: object) -> None:
        """Take on the value that a record has."""
        raise NotImplementedError

    def hold(self, *parts: QWidget) -> None:
        """Lay the parts out side by side. The first gets the keyboard."""
        self.setLayout(row(*parts))
        self.setFocusProxy(parts[0])


class TextField(ParameterField):
    def __init__(self) -> None:
        super().__init__()
        self.text = QLineEdit(placeholderText="Automatic")
        self.hold(self.text)

    @property
    def value(self) -> object:
        return self.text.text().strip() or None

    def show_value(self, value: object) -> None:
        if isinstance(value, tuple):
            value = ",".join(map(str, value))
        text = "" if value is None else str(value)
        self.text.setText(text.removesuffix(".0") if isinstance(value, float) else text)


class ChoiceField(ParameterField):
    def __init__(self, options: Iterable[object]) -> None:
        super().__init__()
        self.choice = Choice(options)
        self.hold(self.choice)

    @property
    def value(self) -> object:
        return self.choice.value

    def show_value(self, value: object) -> None:
        self.choice.value = value


class _BoundLine(QWidget):
    """An amount, or a percentage, of the rows or of a column's sum. `extra` ends the line."""

    def __init__(self, session: Session, kind: type[Bound], extra: QWidget) -> None:
        super().__init__()
        self.kind = kind
        self.amount = QLineEdit(placeholderText="Amount")
        self.amount.setMaximumWidth(70)
        self.amount.setAccessibleName("The amount")
        self.percent = Choice({False: "of", True: "% of"}, "An amount, or a percentage of the total", 3)
        self.column: Choice[ColumnId | None] = Choice(hint="What is counted", characters=6)
        self.column.offer({None: "the rows"} | session.named(session.measured()))
        line = row(self.amount, self.percent, self.column, extra)
        line.setStretch(2, 1)
        if kind is Balance:
            self.percent.value = True
            self.percent.hide()
            line.insertWidget(1, label("% in"))
        self.setLayout(line)

    @property
    def bound(self) -> Bound | None:
        text = self.amount.text().strip()
        if not text:
            return None
        if text.endswith("%"):
            self.percent.value = True
        amount = from_plain(float, text.removesuffix("%"), lambda _: ColumnId(), "The amount")
        if amount < 0:
            raise GeomatchError(f"The amount cannot be negative, as {text} is.")
        return self.kind(amount, self.column.chosen, self.percent.chosen)

    def show_bound(self, bound: Bound) -> None:
        self.amount.setText(repr(float(bound.amount)).removesuffix(".0"))
        self.percent.value, self.column.value = bound.percent, bound.column


class BoundsField(ParameterField):
    """Any number of bounds of one kind, a line each."""

    def __init__(self, session: Session, kind: type[Bound]) -> None:
        super().__init__()
        self._session, self._kind, self._stack = session, kind, QVBoxLayout(self)
        self._stack.setContentsMargins(0, 0, 0, 0)
        self._stack.setSpacing(3)
        self.lines: list[_BoundLine] = []
        self.more = tool(icon("plus", session.ink), "Add another", lambda: self._add().amount.setFocus())
        self.setFocusProxy(self._add().amount)

    def _add(self) -> _BoundLine:
        extra = self.more
        if self.lines:
            extra = tool(icon("close", self._session.ink), "Take this one away", lambda: self._remove(line))
        line = _BoundLine(self._session, self._kind, extra)
        self._stack.addWidget(line)
        self.lines.append(line)
        return line

    def _remove(self, line: _BoundLine) -> None:
        self.lines.remove(line)
        line.hide()
        line.deleteLater()

    @property
    def value(self) -> tuple[Bound, ...] | None:
        return tuple(bound for line in self.lines if (bound := line.bound)) or None

    def show_value(self, value: object) -> None:
        for line in self.lines[1:]:
            self._remove(line)
        self.lines[0].amount.clear()
        for i, bound in enumerate(value if isinstance(value, tuple) else ()):
            (self._add() if i else self.lines[0]).show_bound(bound)


class CompactnessField(ParameterField):
    """A slider from fit to shape, and its number."""

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(20)
        self.slider.setPageStep(2)
        self.number = QDoubleSpinBox(maximum=1, singleStep=0.05, decimals=2)
        self.number.setAccessibleName("Compactness as a number")
        self.slider.valueChanged.connect(lambda steps: self.number.setValue(steps / 20))
        self.number.valueChanged.connect(self._follow)
        self.setLayout(row(label("Fit", "muted"), self.slider, label("Shape", "muted"), self.number))
        self.setFocusProxy(self.slider)

    def _follow(self) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(20 * self.number.value()))

    @property
    def value(self) -> float:
        return self.number.value()

    def show_value(self, value: object) -> None:
        self.number.setValue(value if isinstance(value, float) else 0)


def field_for(parameter: Parameter, session: Session) -> ParameterField:
    """The field that suits a method's parameter, showing its default."""
    kinds = get_args(parameter.type) or (parameter.type,)
    field: ParameterField
    if parameter.choices:
        field = ChoiceField(parameter.choices)
    elif ColumnId in kinds:
        field = ChoiceField({None: "Nothing"} | session.named(session.document.state.indicators))
    elif Bound in kinds or Balance in kinds:
        field = BoundsField(session, Balance if Balance in kinds else Bound)
    elif parameter.name == "compactness":
        field = CompactnessField()
    else:
        field = TextField()
    field.setToolTip(tip(parameter.help))
    field.show_value(parameter.default)
    return field


class KField(QWidget):
    """One number of clusters, or each from one to another."""

    def __init__(self, several: bool) -> None:
        super().__init__()
        self.first = QSpinBox(minimum=1, maximum=10**7)
        self.last = QSpinBox(minimum=1, maximum=10**7)
        self.last.setAccessibleName("The largest number of clusters")
        self.several = QCheckBox("up to")
        self.several.setToolTip(tip("Run it for each number of clusters in a range"))
        self.several.toggled.connect(self.last.setEnabled)
        self.setLayout(row(self.first, self.several, self.last))
        self.setFocusProxy(self.first)
        self._given: tuple[int, ...] = ()
        self.last.setValue(9)
        self.show_value(tuple(range(2, 10)) if several else (5,))

    @property
    def value(self) -> tuple[int, ...]:
        """A list with gaps, which a script can ask for, is kept while its ends are."""
        first = self.first.value()
        last = self.last.value() if self.several.isChecked() else first
        if not 0 <= last - first < MAX_RUNS:
            raise GeomatchError(f"The range of clusters must rise, and hold at most {MAX_RUNS} values.")
        return self._given if (first, last) == (self._given[0], self._given[-1]) else tuple(range(first, last + 1))

    def show_value(self, ks: tuple[int, ...]) -> None:
        """Take on these rising values, if there are any."""
        if ks:
            self._given = ks
            self.first.setValue(ks[0])
            self.several.setChecked(len(ks) > 1)
            self.last.setEnabled(len(ks) > 1)
            self.last.setValue(ks[-1] if len(ks) > 1 else max(self.last.value(), ks[0] + 1))


class ComponentsField(QWidget):
    """Whether to cluster on the variables, or on their first principal components."""

    def __init__(self) -> None:
        super().__init__()
        ways = {None: "The variables", "": "Principal components", "%": "Components that explain"}
        self.way = Choice(
            ways,
            "Cluster on the variables, on a number of principal components, or on enough components to explain a "
            "share of the variance",
        )
        self.count = QSpinBox(minimum=1, maximum=1000, value=2)
        self.share = QDoubleSpinBox(minimum=1, maximum=100, value=90, decimals=1, suffix="%")
        self.count.setAccessibleName("The number of components")
        self.share.setAccessibleName("The share of the variance")
        self.whiten = QCheckBox("Standardise them again")
        self.whiten.setToolTip(tip("Give each component the same weight, as the GeoDa textbook does"))
        lines = QVBoxLayout(self)
        first = row(self.way, self.count, self.share)
        lines.setContentsMargins(0, 0, 0, 0)
        first.setStretch(0, 1)
        lines.addLayout(first)
        lines.addWidget(self.whiten)
        self.setFocusProxy(self.way)
        self.way.currentIndexChanged.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.count.setVisible(self.way.value == "")
        self.share.setVisible(self.way.value == "%")
        self.whiten.setVisible(self.way.value is not None)

    @property
    def value(self) -> tuple[str | None, bool]:
        """A step's `components` and `whiten`."""
        if self.way.value is None:
            return None, False
        return f"{self.share.value():g}%" if self.way.value else str(self.count.value()), self.whiten.isChecked()

    def show_value(self, components: str | None, whiten: bool) -> None:
        """Take on a step's `components` and `whiten`."""
        self.whiten.setChecked(whiten)
        self.way.value = None
        if found := re.fullmatch(r"\s*([0-9]{1,4}(?:\.[0-9]+)?)\s*(%?)\s*", components or ""):
            self.way.value = found[2]
            if found[2]:
                self.share.setValue(float(found[1]))
            else:
                self.count.setValue(int(float(found[1])))


def scaling_choice() -> Choice[Scaling]:
    """The ways to put variables on one scale."""
    return Choice({way: SCALINGS[way][0] for way in get_args(Scaling)}, "How the variables are put on one scale")
