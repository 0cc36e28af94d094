"""The Cluster Match Map dialog."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QGridLayout, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from geomatch.analysis.comparison import weighted_in
from geomatch.core.errors import GeomatchError
from geomatch.core.formatting import number
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.gui.dialogs.naming import NameField
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.jobs import Latest
from geomatch.gui.session import Session
from geomatch.gui.text_table import RIGHT
from geomatch.gui.widgets import Choice, TickList, label
from geomatch.maps.colours import NO_LABEL, UNMATCHED, cluster_colours
from geomatch.stats.differences import MatchCounts
from geomatch.steps.match import DEFAULT_NAME, Match

_MOST_SHOWN = 300


def swatch(colour: str) -> QIcon:
    """A small square of this colour."""
    picture = QPixmap(12, 12)
    picture.fill(QColor(colour))
    result = QIcon(picture)
    result.addPixmap(picture, QIcon.Mode.Selected)  # or Qt would tint it on the current row
    return result


class MatchDialog(StepDialog[Match]):
    edits = Match

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(
            parent,
            session,
            "Cluster Match Map",
            "Make Map",
            "Maps where the ticked clusters of the origin lie in the target.",
        )
        self._latest = Latest(session.jobs, self)
        self.origin = Choice(session.named(session.offered()))
        self.target = Choice(session.named(session.offered()))
        self.origin.value, self.target.value = pair = tuple([*session.pair(), None, None][:2])
        # The last values hold while the maps show the same pair. After that, the maps say what the user is after.
        self.remember(session, "origin", self.origin, pair)
        self.remember(session, "target", self.target, pair)
        self.clusters: TickList[str] = TickList()
        self.name = NameField(session, DEFAULT_NAME)
        self.preview = QTreeWidget(columnCount=2)
        self.caption = label()
        self.preview.setAccessibleName("Counts in the target")
        self.preview.setHeaderHidden(True)
        self.preview.setRootIsDecorated(False)
        self.preview.header().setStretchLastSection(False)
        self.preview.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.preview.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.form.addRow("&Origin Cluster Indicator", self.origin)
        self.form.addRow("&Target Cluster Indicator", self.target)
        self.form.addRow("Variable &name", self.name)
        lists = QGridLayout()
        heading = label("Origin c&lusters (size)")
        heading.setBuddy(self.clusters)
        for column, widgets in enumerate([(heading, self.clusters), (self.caption, self.preview)]):
            lists.addWidget(widgets[0], 0, column)
            lists.addWidget(widgets[1], 1, column)
            lists.setColumnStretch(column, 1)
        self.body.addLayout(lists, 1)
        self.resize(520, 470)
        self.origin.currentIndexChanged.connect(self._list_clusters)
        self.target.currentIndexChanged.connect(self._show_counts)
        self.clusters.changed.connect(self._show_counts)
        self._list_clusters()

    def _list_clusters(self) -> None:
        document = self.session.document
        origin = self.origin.chosen
        labels = document.labels(origin)
        mask = self.session.selection.mask
        texts = [
            f"{text} ({number(size)})"
            for text, size in zip(document.cluster_names(origin), document.cluster_sizes(origin), strict=False)
        ]
        selected = np.bincount(labels.codes[mask], minlength=labels.k + 1)
        whole = [labels.texts[code] for code in np.flatnonzero(selected[:-1] == labels.counts[:-1])]
        # Clusters that the user has just selected whole are the ones to follow.
        ticked = whole if whole and ((selected == 0) | (selected == labels.counts)).all() else []
        self.clusters.offer(dict(zip(labels.texts, texts, strict=True)))
        self.remember(self.session, "clusters", self.clusters, origin)
        self.clusters.value = ticked or self.clusters.value
        for item, colour in zip(self.clusters.items()[:_MOST_SHOWN], cluster_colours(document, origin), strict=False):
            with QSignalBlocker(self.clusters.list):
                item.setIcon(swatch(colour))

    def _show_counts(self) -> None:
        document = self.session.document
        step = Match(self.origin.chosen, self.target.chosen, tuple(self.clusters.value))
        self.caption.setText(f"In {document.label(step.target):.24}{weighted_in(document, document.state.weight_by)}")
        self.complain("")
        if step.clusters:
            self._latest.run(
                lambda _: step.counts(document, document.state.weight_by),
                partial(self._present, document, step.target),
                lambda error: self.complain(str(error)),
            )
        else:
            self._latest.drop()
            self.preview.clear()
            QTreeWidgetItem(self.preview, ["Tick a cluster to see its counts."]).setFirstColumnSpanned(True)

    def _present(self, document: Document, target: ColumnId, counts: MatchCounts) -> None:
        names = document.cluster_names(target)
        tints = cluster_colours(document, target)
        rows = list(zip(names, counts.by_target, tints, strict=True))
        rows = rows if len(rows) < 30 else sorted(rows, key=lambda entry: -entry[1])[:_MOST_SHOWN]
        if counts.no_target:
            rows.append((f"no label in {document.label(target)}", counts.no_target, NO_LABEL))
        self.preview.clear()
        for text, size, colour in [*rows, ("unmatched", counts.unmatched, UNMATCHED)]:
            item = QTreeWidgetItem(self.preview, [text, number(size)])
            item.setIcon(0, swatch(colour))
            item.setTextAlignment(1, RIGHT)
            item.setDisabled(not size)

    def step(self) -> Match:
        if self.origin.value == self.target.value:
            raise GeomatchError("Choose a target that differs from the origin.")
        return Match(self.origin.chosen, self.target.chosen, tuple(self.clusters.value), self.name.checked())

    def show_step(self, step: Match) -> None:
        self.origin.value, self.target.value = step.origin, step.target
        labels = self.session.document.labels(self.origin.chosen)
        self.clusters.value = [labels.texts[code] for code in map(labels.find, step.clusters) if code is not None]

    def applied(self) -> None:
        self.session.selection.clear()
