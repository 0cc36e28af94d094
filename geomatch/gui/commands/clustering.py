"""The Cluster menu."""

from typing import Any

from PySide6.QtWidgets import QLineEdit

from geomatch.api import cluster as making
from geomatch.api.match import DEFAULT_NAME, find_match, with_match
from geomatch.api.parameters import parse_fuzzifier, parse_ks
from geomatch.api.sweep import Sweep, make_sweep, scored
from geomatch.api.validate import with_memberships
from geomatch.errors import GeomatchError
from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.dialogs.cluster import ClusterDialog
from geomatch.gui.dialogs.match import MatchDialog
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.ticks import TicksDialog
from geomatch.gui.dialogs.weights import WeightsDialog
from geomatch.gui.needs import LAYER, NUMBERS, TWO
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.names import free_name
from geomatch.progress import Progress
from geomatch.stats.fit import SCALINGS
from geomatch.workspace import edits
from geomatch.workspace.document import Document
from geomatch.workspace.scoring import sample_size
from geomatch.workspace.state import AREA, MapSpec


@action(
    Section.COMPARE,
    "Cluster Match Map…",
    "See where a cluster of one indicator lies in another",
    TWO,
    shortcut="Ctrl+M",
    icon="match",
    on_map=True,
)
def match(window: Window) -> None:
    MatchDialog(window, window.session).open()


def match_cluster(window: Window, origin: str, target: str, cluster: object) -> None:
    document = window.session.document
    name = free_name(DEFAULT_NAME, edits.taken_names(document))
    window.session.workspace.adopt(
        with_match(document, find_match(document, origin, target, [cluster]), name), f"Add {name}"
    )
    window.session.selection.clear()


def _check_fresh(document: Document, then: Document, runs: list[making.Run]) -> None:
    names = runs[0].made["variables"]
    if document.inputs(names) != then.inputs(names):
        raise GeomatchError("A variable was renamed or deleted meanwhile, so the result was dropped. Run it again.")


def _add_runs(
    window: Window, then: Document, runs: list[making.Run], name: str | None, summaries: list[dict[str, Any]]
) -> None:
    session = window.session
    _check_fresh(session.document, then, runs)
    names = making.run_names(session.document, runs, name)
    document = making.with_runs(session.document, runs, names)
    session.runs = [summary | {"name": name} for summary, name in zip(summaries, names, strict=True)]
    session.workspace.adopt(document, f"Add {names[0]}" if len(names) == 1 else f"Add {len(names)} Clusterings")
    session.choose_variables(runs[0].made["variables"], runs[0].made["standardize"])
    window.notice.say(" ".join(dict.fromkeys(note for run in runs for note in run.found.notes)))


def _summaries(document: Document, runs: list[making.Run]) -> list[dict[str, Any]]:
    name = making.run_names(document, runs[:1], None)[0]
    return [making.summary(run.added_to(document, name), run, name) for run in runs]


@action(
    Section.MAKE,
    "Make Clusters…",
    "k-means, hierarchical, fuzzy c-means, mixtures, or regions",
    NUMBERS,
    shortcut="Ctrl+K",
    icon="cluster",
)
def cluster(window: Window) -> None:
    def start(dialog: ClusterDialog) -> None:
        document, parameters, methods, variables = (
            window.session.document,
            dialog.parameters(),
            dialog.methods(),
            dialog.variables.value,
        )
        several = len(methods) > 1 or len(parse_ks(parameters.get("k"))) > 1
        name = dialog.name.text().strip() if several else dialog.name.checked()

        def work(progress: Progress) -> tuple[list[making.Run], list[dict[str, Any]]]:
            runs = making.make_runs(document, methods, variables, parameters, progress)
            return runs, _summaries(document, runs)

        def done(result: tuple[list[making.Run], list[dict[str, Any]]]) -> None:
            _add_runs(window, document, result[0], name, result[1])
            window.session.applied.emit("run")

        dialog.in_background(window.jobs, work, done)

    ClusterDialog(window, window.session, start, sweep=False).open()


@action(
    Section.MAKE,
    "Sweep over k…",
    "Plot the validity indices against the number of clusters",
    NUMBERS,
    shortcut="Ctrl+Shift+K",
)
def sweep(window: Window) -> None:
    session = window.session

    def start(dialog: ClusterDialog) -> None:
        document, parameters, method, variables = (
            session.document,
            dialog.parameters(),
            dialog.methods()[0],
            dialog.variables.value,
        )
        sample = sample_size(len(document), len(parse_ks(parameters.get("k"))))

        def show(found: Sweep) -> None:
            session.sweep = found, document
            session.changed.emit()

        def done(found: Sweep) -> None:
            show(found)
            session.applied.emit("sweep")
            session.exact_sweep.drop()
            if sample:
                session.exact_sweep.run(lambda progress: scored(document, found, None, progress), show)

        dialog.in_background(
            window.jobs, lambda progress: make_sweep(document, method, variables, parameters, sample, progress), done
        )

    ClusterDialog(window, session, start, sweep=True).open()


def add_sweep_run(window: Window, series: int, position: int) -> None:
    if window.session.sweep:
        found, then = window.session.sweep
        run = found.runs[series][position]
        name = making.run_names(window.session.document, [run], f"CL_{run.method.name}_k{run.k}", give_way=True)[0]
        _add_runs(window, then, [run], name, _summaries(then, [run]))


@action(Section.SET_UP, "Spatial Weights…", "Choose the neighbours, and see islands and components", LAYER)
def weights(window: Window) -> None:
    WeightsDialog(window, window.session).open()


@action(Section.SET_UP, "Choose Indicators…", "Tick the columns that are clusterings", LAYER, shortcut="Ctrl+Shift+I")
def indicators(window: Window) -> None:
    session = window.session

    def use(names: list[str]) -> None:
        document = edits.added(session.document.having(indicators=()), {}, names)
        document = document.having(reference=document.state.reference if document.state.reference in names else None)
        session.workspace.adopt(edits.filling_maps(document, names), "Choose Indicators")

    about = (
        "The ticked columns are compared as clusterings."
        if session.offered()
        else "No column holds a few whole numbers or texts."
    )
    TicksDialog(window, "Choose Indicators", about, session.offered(), session.document.state.indicators, use).open()


@action(Section.SET_UP, "Declare Memberships…", "Take columns as one fuzzy partition", NUMBERS)
def memberships(window: Window) -> None:
    session = window.session
    name, fuzzifier = NameField(session, "CL_fuzzy"), QLineEdit("2")

    def use(columns: list[str]) -> None:
        new = name.checked()
        document = with_memberships(session.document, columns, parse_fuzzifier(fuzzifier.text()), new)
        session.workspace.adopt(edits.with_map(document, MapSpec(new)), f"Add {new}")

    about = "Tick one column for each cluster. Each row must sum to 1."
    dialog = TicksDialog(window, "Declare Memberships", about, session.measured(), (), use, 2)
    dialog.form.addRow("&Fuzzifier", dialog.remember("fuzzifier", fuzzifier))
    dialog.form.addRow("Indicator's &name", name)
    dialog.open()


@action(Section.JUDGE, "Variables to Judge On…", "For profiles, validity indices and silhouettes", NUMBERS)
def judge_on(window: Window) -> None:
    session, scaling = window.session, Choice({key: title for key, (title, _) in SCALINGS.items()})
    chosen, scaling.value = session.variables()
    about = "Profiles, BSS/TSS, the validity indices and silhouettes use these."
    dialog = TicksDialog(
        window,
        "Variables",
        about,
        session.measured(),
        chosen,
        lambda names: session.choose_variables(names, str(scaling.value)),
        1,
    )
    dialog.form.addRow("&Standardise", scaling)
    dialog.open()


@action(Section.SET_UP, "Weight Rows By…", "Weight agreement by a column such as population, or by area", LAYER)
def weight_by(window: Window) -> None:
    session, document = window.session, window.session.document
    names = {name.upper() if name == AREA else name: name for name in session.measured()}
    choice = Choice(
        {"": "Nothing: each row counts once", **({AREA: "True area"} if document.has_geometry else {}), **names}
    )
    choice.value = document.state.weight_by

    def apply() -> None:
        name = choice.value or None
        dialog.in_background(
            window.jobs,
            lambda progress: document.row_weights(name, progress),
            lambda _: session.workspace.show(weight_by=name),
        )

    dialog = Dialog(window, "Weight Rows", about="For ARI, NID, the cross-table and match counts.", apply=apply)
    dialog.form.addRow("&Weight by", choice)
    choice.setFocus()
    dialog.open()
