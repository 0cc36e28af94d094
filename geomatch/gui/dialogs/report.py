"""Choosing what goes into a report."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from geomatch.analysis.scoring import chosen_sample
from geomatch.core.errors import GeomatchError
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.dialogs.foreword import ForewordDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, TickList
from geomatch.render.report_sections import SECTIONS, chosen_sections, lacking


@dataclass(frozen=True)
class ReportChoices:
    indicators: list[ColumnId]
    geographies: tuple[ColumnId, ...]
    sections: list[str]
    title: str
    text: str
    is_exact: bool


class ReportDialog(ForewordDialog):
    """It stays open while `save` asks where, and writes, so that the author's text outlasts a refusal."""

    def __init__(self, parent: QWidget, session: Session, save: Callable[[ReportChoices], object]) -> None:
        about = "One page that stands alone. It includes the outcomes that are chosen, and robustness where it was run."
        super().__init__(parent, session, "report", "Write Report", about)
        self.setMinimumWidth(600)
        self._document = document = session.document
        self._remembered_here = remembered = session.remembered
        self._save = save
        indicators = document.state.indicators
        self.text.setFixedHeight(96)
        self.indicators = TickList({column: document.label(column) for column in indicators}, indicators)
        self.indicators.list.setMaximumHeight(104)
        self.geography = Choice(_geographies(document))
        self.sections = {key: QCheckBox(heading) for key, heading in SECTIONS.items()}
        boxes = QGridLayout()
        boxes.setVerticalSpacing(4)
        for position, (key, box) in enumerate(self.sections.items()):
            box.setChecked(bool(remembered.get(("report section", key), True)))
            boxes.addWidget(box, position % 4, position // 4)
        self.form.addRow("&Clusterings", self.indicators)
        self.form.addRow("Name &places by", self.geography)
        self.form.addRow("Sections", boxes)
        self.exact = QCheckBox("Exact, which is slow, and not estimated from a sample")
        if chosen_sample(None, len(document.narrowed())):
            self.form.addRow("&Silhouettes", self.exact)
        self.indicators.changed.connect(self._offer_sections)
        self.geography.currentIndexChanged.connect(self._offer_sections)
        self._offer_sections()
        self.title.setFocus()

    def _needs(self) -> dict[str, str]:
        return lacking(self._document, self.indicators.value, self.geography.value or ())

    def _offer_sections(self) -> None:
        needs = self._needs()
        for key, box in self.sections.items():
            box.setEnabled(key not in needs)
            box.setToolTip(f"It needs {needs[key]}." if key in needs else "")

    def _choices(self) -> ReportChoices:
        if not self.indicators.value:
            raise GeomatchError("Tick at least one clustering.")
        ticked = [key for key, box in self.sections.items() if box.isChecked() and box.isEnabled()]
        sections = chosen_sections(ticked, self._needs())
        foreword = self.foreword()
        geographies = self.geography.value or ()
        return ReportChoices(
            self.indicators.value, geographies, sections, foreword.heading, foreword.text, self.exact.isChecked()
        )

    def accept(self) -> None:
        self.keep_foreword()
        try:
            self._save(self._choices())
        except GeomatchError as error:
            self.complain(str(error))

    def done(self, result: int) -> None:
        for key, box in self.sections.items():
            self._remembered_here["report section", key] = box.isChecked()
        super().done(result)


def _geographies(document: Document) -> dict[tuple[ColumnId, ...], str]:
    """The reference geographies come first, and then any other column that could name places."""
    marked = document.state.geographies
    offered = {marked: ", ".join(map(document.label, marked))} if marked else {}
    offered[()] = "Nothing"
    naming = [document.by_name[document.naming]] if document.naming in document.by_name else []
    for column in [*marked, *naming, *document.categorical_columns()]:
        offered.setdefault((column,), document.label(column))
    return offered
