"""The dialogs that make clusterings and sweeps. Each method brings its own settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar, cast

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFormLayout, QGridLayout, QLineEdit, QStackedWidget, QVBoxLayout, QWidget

from geomatch.analysis.scoring import sample_size
from geomatch.clustering.method import Method, RegionMethod
from geomatch.clustering.registry import METHODS
from geomatch.core.errors import GeomatchError
from geomatch.document.document import Document
from geomatch.document.families import parse_times
from geomatch.document.state import weights_in_words
from geomatch.gui.dialogs.expressions import DeriveDialog
from geomatch.gui.dialogs.fields import ComponentsField, KField, field_for, scaling_choice
from geomatch.gui.dialogs.picker import VariablePicker
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.dialogs.times import Family, FamilyPicker, families_among, family_at
from geomatch.gui.dialogs.weights import WeightsDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import Choice, Folded, TickList, button, label, literal, row, scrolling, tip
from geomatch.steps.cluster import DEFAULT_NAME, Cluster, MethodStep
from geomatch.steps.requests import freely_named
from geomatch.steps.sweep import SWEEP_RUNS, Sweep
from geomatch.steps.tradeoff import SweepCompactness

_RARE = ("seed", "islands", "min_samples")
Run = TypeVar("Run", bound=MethodStep)


def default_name(document: Document, step: Cluster) -> str:
    """A free name that says the method, k and any compactness. A range of k adds its own endings."""
    name = f"{DEFAULT_NAME}_{step.method.kind}"
    if len(step.k) > 1:
        return name
    if step.k:
        name += f"_k{step.k[0]}"
    if step.within:
        name += "_nested"
    if isinstance(step.method, RegionMethod) and step.method.weight_of_shape:
        name += f"_c{round(100 * step.method.weight_of_shape)}"
    return freely_named(document, step, name).name or name


class MethodForm(QWidget):
    """One method's settings, under its name."""

    def __init__(self, session: Session, kind: type[Method], without: Sequence[str]) -> None:
        super().__init__()
        parameters = [parameter for parameter in kind.parameters().values() if parameter.name not in without]
        self.fields = {parameter.name: field_for(parameter, session) for parameter in parameters}
        self.rare = Folded()
        form = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        for parameter in parameters:
            caption = label(parameter.title)
            caption.setBuddy(self.fields[parameter.name])
            (self.rare.form if parameter.name in _RARE else form).addRow(caption, self.fields[parameter.name])
        lines = QVBoxLayout(self)
        lines.setContentsMargins(0, 8, 0, 0)
        lines.setSpacing(3)
        lines.addWidget(label(kind.title, "title"))
        lines.addWidget(label(kind.help, "muted", wrap=True))
        lines.addLayout(form)
        lines.addWidget(self.rare)
        self.rare.setVisible(self.rare.form.rowCount() > 0)

    def keywords(self) -> dict[str, object]:
        """The settings that were given."""
        return {name: value for name, field in self.fields.items() if (value := field.value) is not None}

    def show_method(self, method: Method) -> None:
        """Take on a method's settings, and unfold the rare ones if one of them was changed."""
        for name, field in self.fields.items():
            field.show_value(getattr(method, name))
            if name in _RARE and getattr(method, name) != method.parameters()[name].default:
                self.rare.opener.setChecked(True)


class _RunDialog(StepDialog[Run]):
    """It starts from the document's last run, so nothing carries over to another file."""

    def __init__(
        self, parent: QWidget, session: Session, title: str, is_sweep: bool, without: Sequence[str] = ()
    ) -> None:
        super().__init__(parent, session, title, "Run")
        self.variables = VariablePicker(session)
        self.families = FamilyPicker(session)
        self.over_time = QCheckBox("Over &time")
        self.over_time.setToolTip(tip("One typology for several times, from columns such as HR60, HR70 and HR80"))
        self.within: Choice[Family | None] = Choice(hint="Divide each cluster of this indicator into k subclusters")
        self._known = set(session.document.columns)
        self.k = KField(is_sweep)
        self.scaling = scaling_choice()
        self.components = ComponentsField()
        self.weights = button("", "Choose the neighbours", lambda: WeightsDialog(self, session).open())
        self.forms = {kind: MethodForm(session, kind, without) for kind in METHODS.values()}
        self.settings = QFormLayout(horizontalSpacing=10, verticalSpacing=6)
        self.settings.addRow("&Clusters (k)", self.k)
        self.settings.addRow("&Within", self.within)
        self.settings.addRow("&Standardise", self.scaling)
        self.settings.addRow("Cluster &on", self.components)
        self.settings.addRow("Neigh&bours", self.weights)
        inner = QWidget()
        lines = QVBoxLayout(inner)
        lines.setContentsMargins(0, 0, 4, 0)
        lines.addLayout(self.settings)
        for form in self.forms.values():
            lines.addWidget(form)
        lines.addStretch(1)
        scroller = scrolling(inner)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        widest = max(form.minimumSizeHint().width() for form in self.forms.values())
        scroller.setMinimumWidth(max(widest, 380) + scroller.verticalScrollBar().sizeHint().width() + 8)
        self.columns = QGridLayout()
        self.columns.setHorizontalSpacing(16)
        self.add_column(1, "&Variables", self._variables_column())
        self.add_column(2, "Settings", scroller)
        self.columns.setColumnStretch(1, 1)
        self.body.addLayout(self.columns, 1)
        self.over_time.toggled.connect(self._switch)
        session.changed.connect(self.follow)

    def _variables_column(self) -> QWidget:
        self._pickers = QStackedWidget()
        self._pickers.addWidget(self.variables)
        self._pickers.addWidget(self.families)
        self._pickers.setFocusProxy(self.variables)
        derive = button(
            "&Derive…", "Add a variable, such as a logarithm", lambda: DeriveDialog(self, self.session).open()
        )
        column = QWidget()
        column.setFocusProxy(self._pickers)
        lines = QVBoxLayout(column)
        lines.setContentsMargins(0, 0, 0, 0)
        lines.addLayout(row(self.over_time, None, derive))
        lines.addWidget(self._pickers, 1)
        return column

    def _switch(self, is_over_time: bool) -> None:
        """The ticked variables stand for their families at first."""
        if is_over_time and not self.families.value:
            ticked = set(self.variables.value)
            self.families.value = [family for family in self.families.options if ticked & set(family.columns)]
        picker = self.families if is_over_time else self.variables
        self._pickers.setCurrentWidget(picker)
        self._pickers.setFocusProxy(picker)
        self.follow()

    def _offer_new_variables(self) -> None:
        """One that was derived meanwhile is ticked."""
        document = self.session.document
        derived = [
            column for column in document.columns if column not in self._known and document.role(column) == "derived"
        ]
        self._known = set(document.columns)
        if derived:
            self.variables.start_from([*self.variables.value, *derived])
            self.families.start_from(self.families.value)

    def _offer_parents(self, *more: Family) -> None:
        document = self.session.document
        indicators = self.session.offered()
        parents = [Family((), (indicator,)) for indicator in indicators]
        if self.over_time.isChecked():
            chosen = [self.within.value] if self.within.value and self.within.value.times else []
            parents = [*families_among(document, indicators), *chosen, *parents]
        texts: dict[Family | None, str] = {
            parent: parent.text(document) for parent in [*parents, *more] if all(map(document.has, parent.columns))
        }
        self.within.offer({None: "No other clusters", **texts})

    def add_column(self, place: int, heading: str, widget: QWidget) -> None:
        """Put a widget under a heading."""
        caption = label(heading, "title")
        caption.setBuddy(widget)
        self.columns.addWidget(caption, 0, place)
        self.columns.addWidget(widget, 1, place)

    def methods(self) -> list[type[Method]]:
        """Those that are chosen."""
        raise NotImplementedError

    def follow(self) -> None:
        """Show the settings of the chosen methods, and no others."""
        methods = self.methods()
        document = self.session.document
        self._offer_new_variables()
        self._offer_parents()
        for kind, form in self.forms.items():
            form.setVisible(kind in methods)
        self.settings.setRowVisible(self.k, any(kind.takes_k for kind in methods))
        self.settings.setRowVisible(self.weights, any(kind.makes_regions for kind in methods))
        has_weights = document.has_geometry or document.state.weights
        words = weights_in_words(document.weights().name) if has_weights else "choose"
        self.weights.setText(literal(f"{words[0].upper()}{words[1:40]}…"))

    def keywords(self, kind: type[Method]) -> dict[str, object]:
        """The keywords of the step that runs this method."""
        components, whiten = self.components.value
        own = self.forms[kind].keywords()
        data: dict[str, object] = (
            self.families.keywords() if self.over_time.isChecked() else {"variables": self.variables.value}
        )
        if parent := self.within.value:
            times = parse_times(data.get("times", ()))
            data["within"] = parent.at(times, self.session.document) if times else parent.columns[0]
        return (
            own
            | data
            | {
                "method": kind.kind,
                "k": self.k.value if kind.takes_k and "start" not in own else None,
                "standardize": self.scaling.chosen,
                "components": components,
                "whiten": whiten,
            }
        )

    def show_recipe(self, step: MethodStep) -> None:
        """Take on a run's variables, and what was done to them."""
        self.variables.start_from(family[0] for family in step.recipe.families)
        if step.times:
            self.families.show_step(step)
        self.over_time.setChecked(bool(step.times))
        self.scaling.value = step.standardize
        self.components.show_value(step.components, step.whiten)

    def show_settings(self, step: MethodStep) -> None:
        """Take on a run's k and its method's settings."""
        self.k.show_value(step.k)
        known = families_among(self.session.document, self.session.offered())
        parent = family_at(step.times or (), step.within, known) if step.within else None
        self._offer_parents(*filter(None, [parent]))
        self.within.value = parent
        if form := self.forms.get(type(step.method)):
            form.show_method(step.method)

    def start_from_history(self) -> None:
        """Take on the variables of the last run or sweep, and the settings of the last of this kind."""
        steps = [entry.step for entry in self.session.document.state.history if isinstance(entry.step, MethodStep)]
        if own := [step for step in steps if type(step) is self.edits]:
            self.show_step(own[-1])  # type: ignore[arg-type]
        if steps:
            self.show_recipe(steps[-1])
        self.within.value = None
        self.follow()


class ClusterDialog(_RunDialog[Cluster]):
    edits = Cluster

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Make Clusters", is_sweep=False)
        self.method = TickList({name: kind.title for name, kind in METHODS.items()}, ["kmeans"], False)
        for item, kind in zip(self.method.items(), METHODS.values(), strict=True):
            item.setToolTip(tip(kind.help))
        self.method.setFixedWidth(self.method.list.sizeHintForColumn(0) + 16)
        self.add_column(0, "&Methods", self.method)
        self.name = QLineEdit(placeholderText="Named after the method and k")
        self.settings.addRow("Variable &name", self.name)
        self.method.changed.connect(self.follow)
        self.setTabOrder(self.method, self.variables)
        self.resize(1020, 600)
        self.start_from_history()
        self._tick_last_methods()
        self.method.setFocus()

    def _tick_last_methods(self) -> None:
        """Methods that were run together come back together, each with its settings."""
        runs = [entry.step for entry in self.session.document.state.history if isinstance(entry.step, Cluster)]
        names = cast(list[str], self.session.remembered.get(ClusterDialog, []))
        together = runs[-len(names) :]
        if names and [run.method.kind for run in together] == names:
            self.method.value = names
            for run in together:
                self.forms[type(run.method)].show_method(run.method)
                if run.k:
                    self.k.show_value(run.k)
            self.follow()

    def applied(self) -> None:
        self.session.remembered[ClusterDialog] = self.method.value

    def methods(self) -> list[type[Method]]:
        return [METHODS[name] for name in self.method.value]

    def steps(self) -> list[Cluster]:
        methods = self.methods()
        document = self.session.document
        given = self.name.text().strip()
        if not methods:
            raise GeomatchError("Tick at least one method.")
        steps = []
        for kind in methods:
            step = Cluster.from_keywords(document, self.keywords(kind))
            name = f"{given}_{kind.kind}" if len(methods) > 1 else given
            steps.append(replace(step, name=name if given else default_name(document, step)))
        return steps

    def show_step(self, step: Cluster) -> None:
        self.method.value = [step.method.kind]
        self.show_recipe(step)
        self.show_settings(step)


class SweepDialog(_RunDialog[Sweep]):
    edits = Sweep

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Sweep over k", is_sweep=True, without=["start"])
        self.method = Choice({name: kind.title for name, kind in METHODS.items() if kind.takes_k})
        self.settings.insertRow(0, "&Method", self.method)
        self.fuzzifiers = self.forms[METHODS["fcm"]].fields["fuzzifier"]
        self.fuzzifiers.setToolTip(
            tip("The fuzzifier must be above 1. Separate several with commas to get a curve for each.")
        )
        self.robustness = QCheckBox("Also plot ro&bustness")
        self.robustness.setToolTip(tip(f"Rerun each k {SWEEP_RUNS} times on disturbed data, and on noise. It is slow."))
        self.settings.addRow("", self.robustness)
        self.method.currentIndexChanged.connect(self.follow)
        self.resize(860, 560)
        self.start_from_history()
        self.variables.setFocus()

    def methods(self) -> list[type[Method]]:
        return [METHODS[self.method.chosen]]

    def step(self) -> Sweep:
        document = self.session.document
        step = Sweep.from_keywords(document, self.keywords(self.methods()[0]))
        step = replace(step, robustness=SWEEP_RUNS if self.robustness.isChecked() else None)
        return replace(step, sample_rows=sample_size(len(document.narrowed()), len(step.k)))

    def show_step(self, step: Sweep) -> None:
        self.method.value = step.method.kind
        self.show_recipe(step)
        self.show_settings(step)
        self.robustness.setChecked(step.robustness is not None)
        if step.fuzzifiers:
            self.fuzzifiers.show_value(", ".join(f"{fuzzifier:g}" for fuzzifier in step.fuzzifiers))


class CompactnessDialog(_RunDialog[SweepCompactness]):
    edits = SweepCompactness

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Sweep over Compactness", is_sweep=False, without=["compactness"])
        self.method = Choice({name: kind.title for name, kind in METHODS.items() if "compactness" in kind.parameters()})
        self.settings.insertRow(0, "&Method", self.method)
        self.method.currentIndexChanged.connect(self.follow)
        self.resize(860, 500)
        self.start_from_history()
        last = next((entry.step for entry in reversed(session.document.state.history) if entry.outcome), None)
        if isinstance(last, Cluster) and last.method.kind in ("azp", "maxp") and len(last.k) < 2:
            self.method.value = last.method.kind
            self.show_settings(last)
        self.over_time.setChecked(False)
        self.over_time.hide()
        self.settings.setRowVisible(self.within, False)
        self.k.several.hide()
        self.k.last.hide()
        self.variables.setFocus()

    def methods(self) -> list[type[Method]]:
        return [METHODS[self.method.chosen]]

    def step(self) -> SweepCompactness:
        return SweepCompactness.from_keywords(self.session.document, self.keywords(self.methods()[0]))

    def show_step(self, step: SweepCompactness) -> None:
        self.method.value = step.method.kind
        self.show_recipe(step)
        self.show_settings(step)
