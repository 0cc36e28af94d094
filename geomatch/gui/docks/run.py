"""The last run's dock: sizes, centres and sums of squares."""

from typing import Any

from geomatch.formatting import number, sums_of_squares
from geomatch.gui.commands import clustering
from geomatch.gui.docks.base import Lacking, Listing, Question, View, table_entries
from geomatch.gui.jobs import Work
from geomatch.gui.text_table import TextTable
from geomatch.gui.widgets import Choice, label
from geomatch.gui.window import Window


class RunView(View):
    listing = Listing(
        "Run Summary",
        "Sizes, centres and sums of squares of a clustering made here",
        Question.DESCRIBE,
        2,
        "Ctrl+8",
        follows=("run",),
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        session = window.session
        self.choice, self.summary, self.table = (
            Choice(hint="The clustering", characters=12),
            label(wrap=True),
            TextTable(session),
        )
        self._columns: dict[str, list[Any]] = {}
        self.choice.activated.connect(self.refresh)
        self.controls.addWidget(self.choice, 1)
        self.controls.addWidget(self.more(table_entries(self, "clusters", lambda: self._columns)))
        self.content.addWidget(self.summary)
        self.content.addWidget(self.table)
        self.table.setMinimumHeight(150)

    def plan(self) -> tuple[object, Work]:
        document = self.session.document
        runs = {str(run["name"]): run for run in self.session.runs if document.role(str(run["name"])) == "clustering"}
        self.choice.offer(list(runs))
        if not runs:
            raise Lacking(
                "The sizes, centres and sums of squares of a new clustering appear here.", [clustering.cluster]
            )
        name = str(self.choice.value)
        return (runs[name], document.column(name)), lambda _: (runs[name], document.all_labels(name).codes)

    def present(self, result: tuple[dict[str, Any], Any]) -> None:
        run, codes = result
        self.summary.setText(sums_of_squares(run))
        clusters = run["clusters"]
        columns = {"Size": [c["size"] for c in clusters], "WSS": [c["wss"] for c in clusters]}
        columns |= {f"Mean {name}": [c["centre"][name] for c in clusters] for name in run["variables"]}
        self._columns = {"Cluster": [c["label"] for c in clusters], **columns}
        texts = [(heading, list(map(number, values))) for heading, values in columns.items()]
        self.table.present([str(c["label"]) for c in clusters], texts, codes=codes)
