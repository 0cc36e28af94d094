"""The strip in a view that offers a shared legend, where columns have words in common."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from geomatch.core.errors import listed
from geomatch.core.records import ColumnId
from geomatch.gui.session import Session
from geomatch.gui.widgets import button, label, row
from geomatch.steps.same_legend import SameLegend


class LegendOffer(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._columns: tuple[ColumnId, ...] = ()
        self.text = label(wrap=True)
        share = button("Share a Legend", "A label means the same in each, so show who changed", self._share)
        layout = row(self.text, share)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def offer(self, columns: Sequence[ColumnId]) -> None:
        """Offer one legend for these columns, or go away if there are none."""
        self._columns = tuple(columns)
        names = listed(map(self._session.document.label, columns), 4)
        self.text.setText(f"{names} have labels in common. Do they mean the same?" if columns else "")
        self.setVisible(bool(columns))

    def _share(self) -> None:
        self._session.run(SameLegend(self._columns))
