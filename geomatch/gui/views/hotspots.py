"""The counts of hot spots under both rules of significance, and the switch between them."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QPushButton

from geomatch.core.tables import Table
from geomatch.document.history import Entry
from geomatch.gui.dialogs.revising import position_of, revise
from geomatch.gui.verbs import verb_actions
from geomatch.gui.views.base import Lacking, Listing, Question
from geomatch.gui.views.result import ResultView
from geomatch.gui.widgets import button, label, row
from geomatch.gui.window import Window
from geomatch.replay.plan import to_change
from geomatch.stats.spot_words import RULES, Significance
from geomatch.steps.hotspots import Hotspots


class HotspotsView(ResultView):
    listing = Listing(
        "Hot Spots", "How many hot spots each rule of significance marks", Question.TRUST, follows=(Hotspots,)
    )

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.rules: dict[Significance, QPushButton] = {}
        for rule, words in RULES.items():
            self.rules[rule] = button(words, "Label the rows by this rule", partial(self._switch, rule))
            self.rules[rule].setCheckable(True)
        self.content.insertLayout(0, row(label("Mark by"), *self.rules.values(), None))

    def _nothing_yet(self) -> Lacking:
        actions = [action for action in verb_actions() if action.name == Hotspots.kind]
        return Lacking("No hot spots have been looked for yet.", actions)

    def _can_show(self, entry: Entry) -> bool:
        return self.follows(entry.step) and any(map(self.session.document.has, entry.made))

    def _step(self) -> Hotspots:
        step = self.session.document.state.history[self.choice.chosen].step
        assert isinstance(step, Hotspots)
        return step

    def _show_rule(self) -> None:
        for rule, rule_button in self.rules.items():
            rule_button.setChecked(rule == self._step().significance)

    def _switch(self, rule: Significance) -> None:
        self._show_rule()  # until the labels have changed
        if rule != self._step().significance:
            entry = self.session.document.state.history[self.choice.chosen]
            step = replace(self._step(), significance=rule)
            revise(self.main, self.session, lambda document: to_change(document, position_of(document, entry), step))

    def _show_table(self, table: Table) -> None:
        labels, *counts = table.fields
        # The rule has a line of its own, so that it is still there when a long label is cut short.
        columns = [replace(field, heading="\n".join(field.heading.rsplit(", ", 1))) for field in counts]
        self.table.present([labels, *columns], frozen=True)
        self._show_rule()
