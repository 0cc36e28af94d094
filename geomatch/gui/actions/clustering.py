"""The Cluster menu."""

from dataclasses import replace

from geomatch.document.history import Entry
from geomatch.gui.action import Section, action
from geomatch.gui.dialogs.cluster import ClusterDialog, SweepDialog
from geomatch.gui.dialogs.match import MatchDialog
from geomatch.gui.dialogs.setting_up import JudgeDialog, MembershipsDialog, WeighDialog
from geomatch.gui.dialogs.weights import WeightsDialog
from geomatch.gui.needs import LAYER, NUMBERS, PAIR
from geomatch.gui.window import Window
from geomatch.steps.apply import Prepared, prepare
from geomatch.steps.sweep import Sweep


@action(
    Section.COMPARE,
    "Cluster Match Map…",
    "See where a cluster of one indicator lies in another",
    PAIR,
    shortcut="Ctrl+M",
    icon="match",
    on_map=True,
    rank=-2,
)
def match(window: Window) -> None:
    MatchDialog(window, window.session).open()


@action(
    Section.MAKE,
    "Make Clusters…",
    "k-means, hierarchical, fuzzy c-means, mixtures, HDBSCAN or regions, also on principal components",
    NUMBERS,
    shortcut="Ctrl+K",
    icon="cluster",
)
def cluster(window: Window) -> None:
    ClusterDialog(window, window.session).open()


@action(
    Section.MAKE,
    "Sweep over k…",
    "Plot the validity indices against the number of clusters",
    NUMBERS,
    shortcut="Ctrl+Shift+K",
)
def sweep(window: Window) -> None:
    SweepDialog(window, window.session).open()


@action(
    Section.SET_UP,
    "Variables to Judge On…",
    "Choose the variables on which validity indices and silhouettes are calculated",
    NUMBERS,
)
def judge_on(window: Window) -> None:
    JudgeDialog(window, window.session).open()


@action(Section.WEIGH, "Weight Rows By…", "Weight agreement by a column such as population, or by area", LAYER)
def weight_by(window: Window) -> None:
    WeighDialog(window, window.session).open()


@action(Section.WEIGH, "Spatial Weights…", "Choose the neighbours, and see islands and components", LAYER)
def weights(window: Window) -> None:
    WeightsDialog(window, window.session).open()


@action(
    Section.SET_UP, "Declare Memberships…", "Say which columns hold the memberships of one fuzzy clustering", NUMBERS
)
def memberships(window: Window) -> None:
    MembershipsDialog(window, window.session).open()


def refine_sweep(window: Window, entry: Entry) -> None:
    """Put exact silhouettes in the place of a new sweep's estimates. A later sweep, or Cancel, leaves the estimates."""
    session = window.session
    document = window.session.document
    session.refining.drop()
    if isinstance(entry.step, Sweep) and entry.step.sample_rows:
        exact = replace(entry.step, sample_rows="all")

        def done(prepared: Prepared) -> None:
            session.workspace.amend(
                entry, replace(entry, step=exact, notes=prepared.made.notes, outcome=prepared.made.outcome)
            )

        session.refining.run(lambda progress: prepare(document, exact, progress), done)
