"""The window's report on a layer that is past the size for exact silhouettes."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from geomatch.analysis import scoring


def test_the_report_estimates_silhouettes_unless_exact_ones_are_ticked(squares, monkeypatch):
    squares.make_clusters(["hierarchical"], ["u", "v"], k=3)
    squares.menu("report")
    assert not squares.dialog.exact.isVisible()
    squares.dialog.reject()
    monkeypatch.setattr(scoring, "MAX_EXACT_ROWS", 20)
    monkeypatch.setattr(scoring, "DEFAULT_SAMPLE", 12)
    for name in ("estimated", "exact"):
        squares.menu("report")
        if name == "exact":
            QTest.keyClick(squares.dialog.exact, Qt.Key.Key_Space)
        squares.click(squares.dialog.ok)
        assert squares.give_path(name) is None
        assert ("standard error" in Path(f"{name}.html").read_text(encoding="utf-8")) == (name == "estimated")
