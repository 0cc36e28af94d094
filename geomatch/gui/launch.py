"""Starting Qt, or saying why it cannot start. Qt itself would abort the process."""

from __future__ import annotations

import builtins
import ctypes
import gc
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import expanded

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_NO_WINDOW = "Commands such as geomatch compare need no window, and geomatch --help lists them."
_INSTALL = (
    "On Debian or Ubuntu, run: sudo apt install libegl1 libgl1 libdbus-1-3 libfontconfig1 libglib2.0-0 libxcb-cursor0 "
    "libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)


def _cannot(cause: str) -> GeomatchError:
    return GeomatchError(f"The window cannot open: {cause}\n{_NO_WINDOW}")


def _check_x11() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if sys.platform in ("win32", "darwin") or platform != "xcb":
        return
    remedy = "Start it from a desktop, or connect with ssh -X."
    if not os.environ.get("DISPLAY"):
        raise _cannot(f"there is no display. {remedy}")
    from PySide6.QtCore import QLibraryInfo

    try:
        plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)) / "platforms" / "libqxcb.so"
        if plugin.exists():
            ctypes.CDLL(str(plugin))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise _cannot(f"Qt's xcb libraries are missing ({error}). {_INSTALL}") from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if xcb.xcb_connection_has_error(connection):
        raise _cannot(f"the display {os.environ['DISPLAY']} does not answer. {remedy}")
    # The connection stays open: an X server may reset when its last client leaves.


def application() -> QApplication:
    """The running Qt application, or a new one. Where there can be none, the error says why."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication

        if isinstance(running := QApplication.instance(), QApplication):
            return running
        _check_x11()
    except ImportError as error:
        raise _cannot(f"a library that Qt needs is missing ({error}). {_INSTALL}") from error
    said: list[str] = []

    def listen(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            print(
                f"Error: {_cannot(f'Qt found no display to use. {_INSTALL}')}",
                *said[:1],
                sep="\n",
                file=sys.stderr,
                flush=True,
            )
            os._exit(1)
        said.append(message)

    if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
        QApplication.setDesktopSettingsAware(False)  # Qt would abort on asking Wine for the accent colour
    before = qInstallMessageHandler(listen)
    app = QApplication(["geomatch"])
    qInstallMessageHandler(before)
    return app


def launch(file: str | None, options: dict[str, Any]) -> None:
    """Open the window, on a file or a sample if one is given, and return when it closes."""
    if file is not None and not expanded(file).exists():
        raise GeomatchError(f"There is no file {Path(file).absolute()}.")
    gc.disable()
    plain_import = builtins.__import__
    app = application()
    # PySide would read the source of every later import, for a `from __feature__` that nothing here uses.
    builtins.__import__ = plain_import
    from geomatch.gui.preparing import prepare_loops

    prepare_loops()
    from geomatch.gui.main_window import MainWindow
    from geomatch.gui.recovery import Recovery

    window = MainWindow()
    sys.excepthook = lambda _kind, error, _trace: window.complain(error)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.closed.connect(app.quit)
    window.show()
    Recovery(window).offer()
    if file is not None or options:
        from geomatch.gui.actions.opening import open_data

        for needed in ("geomatch.io.gdal", "scipy.sparse.csgraph"):  # while no garbage is collected
            import_module(needed)
        open_data(window, file, **options)
    gc.freeze()  # the libraries stay for good, so no collection need stall the window to look at them
    gc.set_threshold(2000)
    gc.enable()
    app.exec()
