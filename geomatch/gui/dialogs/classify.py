"""The dialog that classifies rows with a clustering of this document or of another."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from geomatch.core.errors import GeomatchError, NeedsChoice
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document.classifier import Classifier
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, button, label, row, scrolling, tip
from geomatch.io.reading import Reading
from geomatch.steps.classify import Classify, foreign_classifier
from geomatch.steps.fits import clusterings_in, covers_the_rows, made_from, supplied
from geomatch.steps.second_layer import other_document

_ABOUT = "Each row gets the label of the cluster that fits it best. Nothing is fitted again."


class ClassifyDialog(StepDialog[Classify]):
    """`stand_ins` has a choice for each of the clustering's variables. A reopened step may bring a `_kept` fit."""

    edits = Classify

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Classify", "Classify", _ABOUT)
        self._other: Document | None = None
        self._path: Path | None = None
        self._kept: Classifier | None = None
        self._defaults: list[ColumnId | None] = []
        self._latest = Latest(session.jobs, self)
        self.indicator: Choice[ColumnId | None] = Choice(characters=24)
        self.layer: Choice[str] = Choice(hint="The other file's layer")
        self.within: Choice[ColumnId] = Choice(session.named(session.offered()), "The rows' parent clusters")
        self.rescale = QCheckBox("&Rescale among these rows")
        self.rescale.setToolTip(
            tip("Use this for another year of the whole area. A row's label then depends on the other rows.")
        )
        self.name = QLineEdit(placeholderText="After the clustering")
        self.stand_ins: list[Choice[ColumnId | None]] = []
        browse = button("From Another &File…", "Take the clustering of a saved document", self._choose_file)
        caption = label("&Clustering")
        caption.setBuddy(self.indicator)
        choosing = row(self.indicator, browse)
        choosing.setStretch(0, 1)
        self.form.addRow(caption, choosing)
        self.form.addRow("&Layer", self.layer)
        self.form.setRowVisible(self.layer, False)
        self.form.addRow("&Within", self.within)
        self.form.addRow("Variable &name", self.name)
        inner = QWidget()
        self._pairs = QFormLayout(inner, horizontalSpacing=10)
        self._pairs.setContentsMargins(0, 0, 4, 0)
        self.body.addSpacing(6)
        self.body.addWidget(label("The column of this layer that matches each of the clustering's variables", "title"))
        self.body.addWidget(scrolling(inner), 1)
        self.body.addWidget(self.rescale)
        self.indicator.activated.connect(self._follow)
        self.layer.activated.connect(self._read)
        self.resize(540, 420)
        self._offer(None)

    @property
    def _source(self) -> Document:
        return self.session.document if self._other is None else self._other

    def _choose_file(self) -> None:
        prompts.choose_file(self, "Classify with Another File", "Saved documents (*.gpkg)", self._take_file)

    def _take_file(self, path: Path) -> None:
        self._path = path
        self.layer.offer([])
        self.form.setRowVisible(self.layer, False)
        self._read()

    def _read(self) -> None:
        path = self._path
        reading = Reading(layer=self.layer.value)
        self.ok.setEnabled(False)
        self._latest.run(lambda progress: other_document(path, reading, "using", progress), self._offer, self._fail)

    def _fail(self, error: BaseException) -> None:
        if isinstance(error, NeedsChoice) and error.option == "using_layer":
            self.layer.offer(error.candidates)
            self.form.setRowVisible(self.layer, True)
            self._read()
        else:
            self.complain(prompts.message_of(error) or repr(error))

    def _offer(self, other: Document | None) -> None:
        self._other = other
        source = self._source
        ending = "" if other is None else f" of {other.layer.name}"
        options: dict[ColumnId | None, str] = {
            column: source.label(column) + ending for column in clusterings_in(source)
        }
        self.indicator.offer(options, self.session.current())
        self.indicator.setEnabled(bool(options))
        self._follow()

    def _follow(self) -> None:
        """Show the chosen clustering's variables, or why it cannot classify."""
        source = self._source
        indicator = self.indicator.value
        self._kept = None
        self._show_variables({})
        self.form.setRowVisible(self.within, False)
        self.ok.setEnabled(False)
        try:
            if indicator is None:
                raise GeomatchError(f"{source.layer.name} has no clustering made in geomatch. Choose another file.")
            variables, parent = made_from(source, indicator)
        except GeomatchError as error:
            self.complain(str(error))
            return
        self.complain("")
        self.ok.setEnabled(True)
        self._show_variables({source.name(variable): self._counterpart(variable) for variable in variables})
        for variable, choice in zip(variables, self.stand_ins, strict=True):
            if choice.value is None:
                with suppress(GeomatchError):
                    supplied(source, [variable], self._counterpart)
                    choice.setItemText(0, "Derive it again")
        self.form.setRowVisible(self.within, parent is not None)
        self.within.value = parent and self._counterpart(parent)

    def _counterpart(self, column: ColumnId) -> ColumnId | None:
        document = self.session.document
        with suppress(GeomatchError):
            here = column if self._other is None else document.find(self._other.name(column))
            return here if covers_the_rows(document, here) else None
        return None

    def _show_variables(self, defaults: dict[str, ColumnId | None]) -> None:
        while self._pairs.rowCount():
            self._pairs.removeRow(0)
        self._defaults = list(defaults.values())
        options: dict[ColumnId | None, str] = {None: "Choose a column"}
        options.update(self.session.named([*self.session.measured(), *filter(None, self._defaults)]).items())
        self.stand_ins = []
        for name, default in defaults.items():
            choice: Choice[ColumnId | None] = Choice(options, f"The column for {name}")
            choice.value = default
            self._pairs.addRow(label(name), choice)
            self.stand_ins.append(choice)

    def _variables(self) -> tuple[ColumnId, ...]:
        """Empty where the choices are as they began, which leaves the step to find and to derive them."""
        chosen = [choice.value for choice in self.stand_ins]
        if chosen == self._defaults and self._kept is None:
            return ()
        if None in chosen:
            raise GeomatchError("Choose a column for each variable.")
        return tuple(filter(None, chosen))

    def step(self) -> Classify:
        return self._step_with(self._kept)

    def _step_with(self, fit: Classifier | None) -> Classify:
        within = self.within.value if self.form.isRowVisible(self.within) else None
        indicator = None if fit else self.indicator.value
        name = self.name.text().strip() or None
        return Classify(indicator, self._variables(), fit, within, self.rescale.isChecked(), name)

    def apply(self) -> None:
        other = self._other
        indicator = self.indicator.value
        if other is None or indicator is None or self._kept:
            super().apply()
            return

        def fitted(progress: Progress) -> Classifier:
            return foreign_classifier(other, indicator, progress)

        def go_on(fit: Classifier) -> None:
            try:
                step = self._step_with(fit).taking_from(self.session.document, other, indicator)
            except GeomatchError as error:
                self.come_back(error)
                return
            self._keep(step)
            self.accept()

        self.waiting = True
        self._latest.run(fitted, go_on, self.come_back)

    def _keep(self, step: Classify) -> None:
        assert step.using
        self._show_variables(dict(zip(step.using.inputs, step.variables, strict=False)))
        self._kept = step.using

    def show_step(self, step: Classify) -> None:
        if step.using:
            self.indicator.offer({None: step.using.title})
            self.indicator.setEnabled(False)
            self.complain("")
            self.ok.setEnabled(True)
            self._keep(step)
            self.form.setRowVisible(self.within, step.using.parent is not None)
        else:
            self.indicator.value = step.indicator
            self._follow()
            for choice, variable in zip(self.stand_ins, step.variables, strict=False):
                choice.value = variable
        self.within.value = step.within
        self.rescale.setChecked(step.rescale)
