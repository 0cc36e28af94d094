"""Choosing the variables and the times of a typology over time."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QFormLayout, QLineEdit

from geomatch.core.errors import GeomatchError, listed
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.families import find_families, parse_times, stems_of
from geomatch.gui.dialogs.picker import Picker
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, tip
from geomatch.steps.cluster import MethodStep


class Family(NamedTuple):
    """The `columns` of some `times`. Without times, one column that holds for all."""

    times: tuple[str, ...]
    columns: tuple[ColumnId, ...]

    def at(self, times: Sequence[str], document: Document) -> list[ColumnId]:
        """Its column at each of these times."""
        if not self.times:
            return [self.columns[0]] * len(times)
        if lacking := [time for time in times if time not in self.times]:
            raise GeomatchError(f"{self.text(document)} has no column for the time {lacking[0]}.")
        return [self.columns[self.times.index(time)] for time in times]

    def text(self, document: Document) -> str:
        """As a list shows it."""
        return listed(map(document.name, self.columns), 4) if self.times else document.label(self.columns[0])

    def stem(self, document: Document) -> str:
        """As a sentence names it: HR for HR60 and HR70."""
        return stems_of([list(map(document.name, self.columns))], self.times)[0] if self.times else self.text(document)


def families_among(document: Document, columns: Sequence[ColumnId]) -> list[Family]:
    """Those that the columns' names suggest."""
    found = find_families({column: document.name(column) for column in columns})
    return [Family(tuple(members), tuple(members.values())) for members in found.values()]


def family_at(times: Sequence[str], columns: Sequence[ColumnId], known: Sequence[Family]) -> Family:
    """The known family that has these columns at these times, or else a new one."""
    if len(set(columns)) == 1:
        return Family((), (columns[0],))
    pairs = set(zip(times, columns, strict=True))
    fitting = (family for family in known if pairs <= set(zip(family.times, family.columns, strict=False)))
    return next(fitting, Family(tuple(times), tuple(columns)))


class FamilyPicker(Picker[Family]):
    """The `times` are those that the ticked families share, until the user types others."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.list.setAccessibleName("Variables over time")
        self.times = QLineEdit(placeholderText="Such as 60, 70, 80")
        self.times.setToolTip(tip("Each time gets a column. All share one set of types."))
        self.scale_over = Choice({"each": "Within each time", "all": "Over all times together"})
        self.scale_over.setToolTip(
            tip(
                "Scaling within each time removes a general trend, such as inflation, so that it does not change a "
                "place's type."
            )
        )
        form = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        form.addRow("Tim&es", self.times)
        form.addRow("Sca&le", self.scale_over)
        self.lines.addLayout(form)
        self.start_from([])

    def start_from(self, ticked: Sequence[Family]) -> None:
        """List the families again, with these first and ticked, and then the columns that are in none."""
        document = self._session.document
        measured = self._session.measured()
        families = families_among(document, measured)
        in_a_family = {column for family in families for column in family.columns}
        singles = [Family((), (column,)) for column in measured if column not in in_a_family]
        ticked = [family for family in ticked if all(map(document.has, family.columns))]
        ticked = [family_at(*family, families) if family.times else family for family in ticked]
        self._list({family: family.text(document) for family in [*ticked, *families, *singles]}, ticked)

    def columns_of(self, option: Family) -> Sequence[ColumnId]:
        return option.columns

    def short_names(self) -> list[str]:
        return [family.stem(self._session.document) for family in self.options]

    def _follow(self) -> None:
        super()._follow()
        timed = [family for family in self.value if family.times]
        if not self.times.isModified():
            shared = [time for time in timed[0].times if all(time in family.times for family in timed)] if timed else []
            self.times.setText(", ".join(shared))
        if not any(family.times for family in self.options):
            self.summary.setText("No column names differ only by a time, as HR60 and HR70 do.")

    def keywords(self) -> dict[str, object]:
        """Those of a step over time."""
        times = parse_times(self.times.text())
        if not any(family.times for family in self.value):
            raise GeomatchError("Tick at least one variable that has several times.")
        if not times:
            raise GeomatchError("The ticked variables have no time in common.")
        variables = [family.at(times, self._session.document) for family in self.value]
        return {
            "times": times,
            "variables": variables,
            "scale_over": self.scale_over.value if self.scale_over.currentIndex() else None,
        }

    def show_step(self, step: MethodStep) -> None:
        """Take on the variables and the times of a step over time."""
        times = step.times or ()
        self.start_from([family_at(times, columns, []) for columns in step.recipe.families])
        if parse_times(self.times.text()) != times:
            self.times.setText(", ".join(times))
            self.times.setModified(True)
        self.scale_over.value = step.scale_over or "each"
