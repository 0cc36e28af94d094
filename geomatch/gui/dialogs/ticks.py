"""Ticking some of a list."""

from collections.abc import Callable, Iterable
from typing import Generic

from PySide6.QtWidgets import QWidget

from geomatch.core.errors import GeomatchError
from geomatch.gui.dialogs.base import Dialog
from geomatch.gui.widgets import TickList, Value


class TicksDialog(Dialog, Generic[Value]):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        about: str,
        options: Iterable[Value],
        ticked: Iterable[Value],
        use: Callable[[list[Value]], object],
        least: int = 0,
    ) -> None:
        super().__init__(parent, title, about=about)
        self.ticks = TickList(options, ticked)
        self._use = use
        self._least = least
        self.ticks.list.setAccessibleName(title)
        self.body.insertWidget(1, self.ticks, 1)
        self.ticks.setFocus()

    def apply(self) -> None:
        if len(self.ticks.value) < self._least:
            raise GeomatchError(f"Tick at least {self._least}.")
        self._use(self.ticks.value)
