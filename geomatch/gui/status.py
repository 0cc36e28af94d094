"""The status bar: the layer, the selection, and the progress of long work."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QWidget

from geomatch.gui.jobs import Jobs
from geomatch.gui.widgets import button, label, row

_PATIENCE = 0.3


class Status(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        # However much it holds, it never widens the window.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.layer = label(role="muted")
        self.selected = label()
        self._doing = label()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel = button("Cancel", "Stop the work in progress", jobs.cancel)
        self.cancel.setFixedHeight(21)
        self._busy = QWidget()
        self._busy.setLayout(row(self._doing, self._bar, self.cancel, margins=(0, 0, 10, 0)))
        self._busy.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self._busy.hide()
        # A fixed width, or each step of a brush would lay the window out again.
        self.selected.setFixedSize(self.fontMetrics().horizontalAdvance("8,888,888 of 8,888,888 selected"), 21)
        self.layer.setContentsMargins(0, 0, 8, 0)
        for widget in (self._busy, self.selected, self.layer):
            self.addPermanentWidget(widget)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)
        jobs.changed.connect(self._follow)

    def _follow(self) -> None:
        running = self._jobs.running
        slow = [job for job in running if time.monotonic() - job.started > _PATIENCE and not job.unseen]
        job = next((job for job in slow if job.text), slow[0] if slow else None)
        self._busy.setVisible(job is not None)
        if job is not None:
            self._doing.setText((job.text or "Preparing")[:60] + "…")
            self._bar.setRange(0, 1000 if job.fraction else 0)
            self._bar.setValue(int(1000 * job.fraction))
            self.cancel.setVisible(bool(job.text))
        if not running:
            self._timer.stop()
        elif not self._timer.isActive():
            self._timer.start()
