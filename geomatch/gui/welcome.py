"""The centre of the window while no file is open."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLabel, QVBoxLayout, QWidget

from geomatch.gui import settings
from geomatch.gui.actions import opening
from geomatch.gui.appearance import icon
from geomatch.gui.widgets import button, label, literal, row
from geomatch.gui.window import Window


class Welcome(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        logo = QLabel()
        column = QVBoxLayout()
        logo.setPixmap(icon("geomatch", window.ink).pixmap(48, 48))
        column.setSpacing(6)
        column.addStretch(2)
        column.addLayout(row(logo, label("geomatch", "hero"), None))
        column.addWidget(
            label("See how far clusterings of one map agree, where they differ, and which to trust.", "muted")
        )
        recent = [
            (Path(path).name, path, partial(opening.open_path, window, path)) for path in settings.recent_files()[:5]
        ]
        for title, cards in {
            "Your data": [
                (
                    "Open a file, or drop one here",
                    "A shapefile, zip, GeoPackage or table",
                    partial(opening.open_file.run, window),
                )
            ],
            "Recent files": recent,
            "Samples": [(sample.title, sample.tip, partial(sample.run, window)) for sample in opening.SAMPLE_CHOICES],
        }.items():
            if cards:
                column.addSpacing(14)
                column.addWidget(label(title, "title"))
            for text, hint, action in cards:
                card = button(literal(text), hint, action)
                card.setProperty("role", "card")
                column.addWidget(card)
        column.addStretch(3)
        self.setLayout(row(None, column, None))
