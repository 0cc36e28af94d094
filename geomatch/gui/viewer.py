"""`geomatch.view`: the window, from a script or a notebook."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from geomatch.api.declaring import spelled_out
from geomatch.api.loading import load
from geomatch.api.options import Names, Options
from geomatch.api.source import Data, as_mask
from geomatch.gui.launch import application
from geomatch.gui.workspace import Workspace
from geomatch.io import frames
from geomatch.maps import arranging
from geomatch.steps.apply import apply
from geomatch.steps.indicators import ChooseIndicators

if TYPE_CHECKING:
    from geomatch.gui.main_window import MainWindow

_TURN_SECONDS = 0.004
_open: list["MainWindow"] = []


class Viewer:
    """A handle on the layer that was opened. It keeps working after the window has closed."""

    def __init__(self, window: "MainWindow", workspace: Workspace, index: pd.Index) -> None:
        self._window = window
        self._workspace = workspace
        self._index = index

    @property
    def selection(self) -> pd.Series:
        """A boolean for each row. Assign to it to select."""
        return pd.Series(self._workspace.selection.mask.copy(), self._index, name="selected")

    @selection.setter
    def selection(self, selected: object) -> None:
        self._workspace.selection.apply(as_mask(selected, self._index))

    @property
    def variables(self) -> pd.DataFrame:
        """The variables that were made in the window."""
        document = self._workspace.document
        return frames.to_frame(
            replace(
                document.layer,
                table=document.table().select(list(map(document.name, document.variables))),
                geometry=None,
            ),
            self._index,
        )

    def close(self) -> None:
        """Without asking: the variables are still here."""
        self._window.close_now()


def _take_turns(kernel_loop: Any, window: "MainWindow") -> None:
    """Handle Qt's events from the loop of a Jupyter kernel, for as long as the window is open.

    `%gui qt` would put Qt in charge, and ipykernel can then take a cell and not run it until the next one arrives.
    """
    from PySide6.QtCore import QCoreApplication, QEvent

    def turn() -> None:
        QCoreApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if window in _open:
            kernel_loop.call_later(_TURN_SECONDS, turn)

    kernel_loop.add_callback(turn)


@spelled_out
def view(
    data: Data | None = None, indicators: Names | None = None, *, block: bool | None = None, **options: Unpack[Options]
) -> Viewer:
    """Open the window. A script waits until it closes; IPython and Jupyter go on at once. `block` overrides that."""
    source = load(data, named=[indicators], **options)
    document = source.document
    if indicators is not None:
        columns = tuple(document.find_all(indicators))
        document = apply(document.having(reference=None, maps=()), ChooseIndicators(columns))
    embedded = application().thread().loopLevel() > 0
    from PySide6.QtCore import QEventLoop

    from geomatch.gui.main_window import MainWindow
    from geomatch.gui.preparing import prepare_loops
    from geomatch.gui.recovery import Recovery

    workspace = Workspace(arranging.repaired(document))
    window = MainWindow()
    window.adopt(workspace)
    window.show()
    prepare_loops()
    Recovery(window)
    _open.append(window)
    window.closed.connect(lambda: _open.remove(window))
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if block or (block is None and shell is None and not embedded and not hasattr(sys, "ps1")):
        loop = QEventLoop()
        window.closed.connect(loop.quit)
        loop.exec()
    elif (kernel_loop := getattr(getattr(shell, "kernel", None), "io_loop", None)) is not None:
        _take_turns(kernel_loop, window)
    elif shell is not None and not str(getattr(shell, "active_eventloop", "")).startswith("qt"):
        shell.enable_gui("qt")
    return Viewer(window, workspace, source.index)
