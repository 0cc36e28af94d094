"""The Variables sheet: every column's name, label, histogram, codes and roles."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from PySide6.QtWidgets import QWidget

from geomatch.core.errors import GeomatchError
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.dialogs.variables_draft import Codes, Draft, Part
from geomatch.gui.dialogs.variables_grid import VariablesGrid
from geomatch.gui.dialogs.variables_model import PARTS, VariablesModel
from geomatch.gui.session import Session
from geomatch.gui.widgets import Elided, button, row, search_field
from geomatch.io.dictionary import Dictionary, read_dictionary
from geomatch.steps.apply import apply
from geomatch.steps.base import Step
from geomatch.steps.geographies import MarkGeographies
from geomatch.steps.indicators import ChooseIndicators
from geomatch.steps.label import SetLabels
from geomatch.steps.missing import Missing
from geomatch.steps.outcomes import ChooseOutcomes
from geomatch.steps.per_row import PerRow
from geomatch.steps.population import UsePopulation

_ABOUT = "Double-click a cell to type in it. Select several rows to tick them, or give them codes, all at once."
_DICTIONARIES = "Data dictionaries (*.xlsx *.xls *.ods *.csv *.tsv *.txt *.gpkg)"
_PARTS_OF: dict[type[Step], set[Part]] = {
    SetLabels: {Part.LABEL},
    Missing: {Part.CODES},
    ChooseIndicators: {Part.INDICATOR},
    MarkGeographies: {Part.INDICATOR, Part.GEOGRAPHY},
    ChooseOutcomes: {Part.OUTCOME},
    UsePopulation: {Part.POPULATION},
    PerRow: {Part.PER_ROW},
}


class VariablesSheet(StepDialog[Step]):
    """Nothing changes until OK, and one Undo takes all of it back. Opened on a step, it has only that step's parts."""

    def __init__(self, parent: QWidget, session: Session, column: ColumnId | None = None) -> None:
        super().__init__(parent, session, "Variables", about=_ABOUT)
        document = session.document
        self._reopened: Step | None = None
        self._before = Draft.of(document)
        self.draft = Draft.of(document)
        self.cells = VariablesModel(self, session, self.draft)
        self.grid = VariablesGrid(self.cells)
        self.filter = search_field("Filter by name or label")
        self.remark = Elided("muted")
        self.dictionary = button(
            "&Labels from File…", "A table that lists columns' names and labels", self._choose_file
        )
        self.delete = button("&Delete", "Delete the selected variables that were added, or keep them", self._delete)
        self.body.addLayout(row(self.filter, None, self.dictionary, self.delete))
        self.body.addWidget(self.grid, 1)
        self.body.addWidget(self.remark)
        self.filter.setMinimumWidth(260)
        self.filter.textChanged.connect(self.cells.narrow)
        self.cells.refused.connect(self.complain)
        self.cells.modelReset.connect(self._follow)
        self.grid.selectionModel().selectionChanged.connect(self._follow)
        if not any(record.repetition or record.per_row for record in document.columns.values()):
            self.grid.hideColumn(PARTS.index(Part.PER_ROW))
        self.resize(min(1120, parent.window().width() - 40), min(620, parent.window().height() - 60))
        if column is not None:
            self.grid.setCurrentIndex(self.cells.index(self.cells.shown.index(column), PARTS.index(Part.LABEL)))
        self._follow()
        self.grid.setFocus()

    def _added(self) -> list[ColumnId]:
        return [column for column in self.cells.selected if self.session.document.role(column)]

    def _follow(self) -> None:
        selected = self.cells.selected
        added = self._added()
        self.delete.setEnabled(bool(added))
        self.delete.setText("&Keep" if added and all(key in self.draft.deleted for key in added) else "&Delete")
        if len(selected) == 1:
            self.remark.show_text(self.session.how_made(selected[0])[1] or "It came with the layer.")
        else:
            self.remark.show_text(f"{len(selected):,} selected." if selected else "")

    def _delete(self) -> None:
        added = self._added()
        if all(column in self.draft.deleted for column in added):
            for column in added:
                del self.draft.deleted[column]
        else:
            self.draft.deleted |= dict.fromkeys(added)
        self.cells.repaint()
        self._follow()

    def _choose_file(self) -> None:
        prompts.choose_file(self, "Labels from File", _DICTIONARIES, self._read)

    def _read(self, path: Path) -> None:
        by_name = {name: column for column, name in self._before.names.items()}

        def done(dictionary: Dictionary) -> None:
            self.draft.labels |= {by_name[name]: text for name, text in dictionary.labels.items()}
            self.cells.repaint()
            self.complain("")
            self.remark.show_text(dictionary.note)

        self.session.jobs.run(self, lambda _: read_dictionary(path, by_name), done, self.come_back)

    @classmethod
    def for_step(cls, parent: QWidget, session: Session, step: Step) -> Self:
        sheet = cls(parent, session)
        parts = _PARTS_OF[type(step)]
        sheet.cells.editable = parts
        sheet.delete.hide()
        sheet.dictionary.setVisible(Part.LABEL in parts)
        for place, part in enumerate(PARTS):
            sheet.grid.setColumnHidden(place, part not in {Part.NAME, Part.LABEL, Part.VALUES, *parts})
        return sheet

    def show_step(self, step: Step) -> None:
        self._reopened = step
        draft = self.draft
        present = self.session.document.has

        def tick_only(part: Part, columns: Sequence[ColumnId]) -> None:
            draft.roles[part] = dict.fromkeys(filter(present, columns))

        match step:
            case SetLabels():
                draft.labels |= {column: text for column, text in step.labels.items() if present(column)}
            case Missing():
                self._before.codes = dict.fromkeys(draft.codes, Codes())
                codes = Codes(step.codes, step.complete or not step.codes)
                draft.codes = self._before.codes | dict.fromkeys(filter(present, step.columns), codes)
            case ChooseIndicators():
                tick_only(Part.INDICATOR, step.indicators)
            case MarkGeographies():
                tick_only(Part.GEOGRAPHY, step.columns)
                for column in draft.having(Part.GEOGRAPHY):
                    draft.tick(Part.INDICATOR, column, step.compare)
            case ChooseOutcomes():
                tick_only(Part.OUTCOME, step.variables)
            case UsePopulation():
                tick_only(Part.POPULATION, [step.column] if step.column else [])
            case PerRow():
                tick_only(Part.PER_ROW, step.columns)
        self.cells.repaint()

    @classmethod
    def can_edit(cls, step: Step) -> bool:
        """A tick cannot show that a declaration was taken back."""
        return not isinstance(step, PerRow) or step.holds

    def step(self) -> Step:
        draft = self.draft
        match self._reopened:
            case SetLabels(labels):
                own = {column: draft.labels[column] for column in labels if column in draft.labels}
                return SetLabels(own | draft.new_labels(self._before))
            case Missing():
                steps = draft.code_steps(self._before)
                if len(steps) != 1:
                    raise GeomatchError("This step has one set of codes. Give the same ones to each of its columns.")
                return steps[0]
            case ChooseIndicators():
                return ChooseIndicators(draft.having(Part.INDICATOR))
            case MarkGeographies():
                return draft.geography_step()
            case ChooseOutcomes():
                return ChooseOutcomes(draft.having(Part.OUTCOME))
            case UsePopulation():
                return draft.population_step()
        return PerRow(draft.having(Part.PER_ROW))

    def steps(self) -> Sequence[Step]:
        return [self.step()] if self._reopened else self.draft.steps(self._before)

    def apply(self) -> None:
        if self._reopened:
            super().apply()
        elif steps := self.steps():
            self._do_in_turn(steps)

    def _do_in_turn(self, steps: Sequence[Step]) -> None:
        """Each step rests on those before it, as an outcome does on its codes, so they cannot run side by side."""
        session = self.session
        before = session.document

        def work(progress: Progress) -> Document:
            document = before
            for i, step in enumerate(steps):
                document = apply(document, step, progress.step(i, len(steps)))
            return document

        def done(after: Document) -> None:
            if session.document is not before:
                self._do_in_turn(steps)
                return
            session.workspace.adopt(after, steps[0].title(before.name) if len(steps) == 1 else "Edit Variables")
            session.applied.emit(after.state.history[-len(steps) :])
            self.deleteLater()

        self.waiting = True
        session.jobs.run(session, work, done, self.come_back)


StepDialog.editors.update(dict.fromkeys(_PARTS_OF, VariablesSheet))
