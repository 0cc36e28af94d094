"""Light and dark, and icons in the colour of the text."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from geomatch.core.folders import bundled
from geomatch.render.ink import DARK, LIGHT, Ink, mixed

THEMES = {"system": "Follow the System", "light": "Light", "dark": "Dark"}


def ink_of(theme: str) -> Ink:
    """The colours of one of `THEMES`."""
    system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return DARK if theme == "dark" or (theme == "system" and system_is_dark) else LIGHT


def apply(ink: Ink) -> None:
    """Give the whole application these colours."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if app.property("ink") == ink.paper:
        return
    app.setProperty("ink", ink.paper)
    app.setStyle("Fusion")
    role = QPalette.ColorRole
    raised = mixed(ink.paper, ink.text, 0.04)
    palette = QPalette(QColor(raised), QColor(ink.paper))
    field = ink.canvas if ink is DARK else ink.paper
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), ink.text),
        ((role.Base, role.ToolTipBase), field),
        ((role.AlternateBase,), raised),
        ((role.Highlight, role.Link, role.Accent), ink.accent),
        ((role.HighlightedText,), ink.paper),
        ((role.PlaceholderText,), ink.muted),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(mixed(ink.paper, ink.text, 0.38)))
    app.setPalette(palette)
    app.setStyleSheet(
        (bundled("resources") / "window.qss")
        .read_text()
        .format(
            **vars(ink),
            raised=raised,
            tick=(bundled("resources") / "icons" / "tick.svg").as_posix(),
            ticked=LIGHT.accent,
            caution=mixed(ink.paper, "#f5b014", 0.22),
            edge=mixed(ink.paper, ink.text, 0.25),
            tint=mixed(ink.paper, ink.accent, 0.14),
            error="#ff8a80" if ink is DARK else "#b3261e",
            warning="#f0b95e" if ink is DARK else "#8a5300",
        )
    )


@cache
def icon(name: str, ink: Ink) -> QIcon:
    """The picture of that name in resources/icons, in the colour of the text."""
    source = (bundled("resources") / "icons" / f"{name}.svg").read_text()
    result = QIcon()
    for mode, colour in ((QIcon.Mode.Normal, ink.text), (QIcon.Mode.Disabled, mixed(ink.paper, ink.text, 0.3))):
        renderer = QSvgRenderer(source.replace("currentColor", colour).encode())
        for size in (20, 40, 128) if name == "geomatch" else (20, 40):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            result.addPixmap(pixmap, mode)
    return result


def colour(text: str) -> QColor:
    """Of #rrggbb or #rrggbbaa. Qt would take the first two of eight digits for the opacity."""
    return QColor(f"#{text[7:]}{text[1:7]}")
