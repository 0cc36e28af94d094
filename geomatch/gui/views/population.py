"""The one click that has chance levels allow for a column that looks like the population."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from geomatch.core.records import ColumnId
from geomatch.gui.session import Session
from geomatch.gui.widgets import tip
from geomatch.steps.population import UsePopulation

_WIDEST_NAME = 120


class PopulationOffer(QPushButton):
    """Out of sight while there is nothing to offer."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._column: ColumnId | None = None
        self.setAutoDefault(False)
        self.clicked.connect(self._accept)
        self.hide()

    def offer(self, column: ColumnId | None) -> None:
        """Offer this column, or none."""
        self._column = column
        self.setVisible(column is not None)
        if column is None:
            return
        name = self._session.document.label(column)
        short = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
        self.setText(f"Use {short.replace('&', '&&')} as Population")
        self.setToolTip(
            tip(
                f"{name} looks like a population. Click to let chance levels allow for it. "
                "That matters for rates in small places and for districts of equal population. "
                "It does not weight the rows."
            )
        )

    def _accept(self) -> None:
        if self._session.document.has(self._column):
            self._session.run(UsePopulation(self._column))
