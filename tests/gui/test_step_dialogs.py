"""A step's dialog, its own or the plain one, shows a step of the history and gives it back."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import pytest

import geomatch
from geomatch.core.records import About, ColumnId, import_all
from geomatch.core.tables import Result, Table
from geomatch.gui import dialogs
from geomatch.gui.dialogs.plain import editor_of
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.steps.base import Made, Step
from geomatch.steps.catalogue import step_kinds

STEPS = {
    "cluster": {"method": "kmeans", "seed": 7, "variables": ["u", "v"], "k": [3]},
    "sweep": {"method": "kmeans", "variables": ["u", "v"], "k": [2, 3, 4], "standardize": "mad"},
    "SweepCompactness": {"method": "azp", "variables": ["u"], "k": [3]},
    "match": {"origin": "CLb", "target": "CLc", "clusters": ["2", "3"]},
    "Missing": {"columns": ["pop"], "codes": [-9, -99], "complete": True},
    "MarkGeographies": {"columns": ["CLb"], "compare": True},
    "Project": {"projection": "EPSG:3035"},
    "ChooseIndicators": {"indicators": ["CLa", "CLc"]},
    "DeclareMemberships": {"columns": ["u", "v"], "fuzzifier": 1.5},
    "JudgeOn": {"variables": ["u", "v"], "standardize": "mad"},
    "Weigh": {"by": "pop"},
    "Derive": {"name": "lp", "expression": "log(pop)"},
    "Restrict": {"where": "u > 2"},
    "UseWeights": {"rule": "knn:4"},
    "ChooseOutcomes": {"variables": ["pop"]},
    "SetLabels": {"labels": {"pop": "People", "u": ""}},
    "DescribeBy": {"variables": ["pop"], "indicator": "T"},
    "UsePopulation": {"column": "pop"},
    "PerRow": {"columns": ["pop"]},
    "Rerun": {"indicator": "T", "runs": 33, "seed": 5},
    "classify": {"indicator": "T", "variables": ["v", "u"]},
    "same_legend": {"columns": ["CLa", "CLb"]},
    "renumber": {"indicator": "CLc", "reference": "CLb"},
}


def kind_of(name):
    return next(kind for verb, kind in step_kinds().items() if name in (verb, kind.__name__))


def test_every_dialog_that_shows_a_step_is_tried():
    import_all(dialogs)
    showing = {kind for kind, editor in StepDialog.editors.items() if editor.show_step is not StepDialog.show_step}
    assert showing <= set(map(kind_of, STEPS))


@pytest.mark.parametrize("name", STEPS)
def test_a_reopened_dialog_gives_its_step_back(ui, grid, name):
    geomatch.open(grid).cluster("kmeans", ["u", "v"], k=2, name="T").save("t.gpkg")
    ui.start_opening("t.gpkg")
    ui.settle()
    step = kind_of(name).from_keywords(ui.document, STEPS[name])
    editor_of(step).reopen(ui.window, ui.window.session, step)
    ui.settle()
    (again,) = ui.dialog.steps()
    if hasattr(step, "name"):  # the dialog proposes a free one
        again = replace(again, name=step.name)
    assert again.keywords(ui.document.name) == step.keywords(ui.document.name)


@dataclass(frozen=True)
class Sums(Result):
    columns: dict

    def tables(self):
        return [Table.of("sums", self.columns, "Sums"), Table.of("count", {"Variables": [len(self.columns["Sum"])]})]


@pytest.fixture
def add_up(monkeypatch):
    """Comes before the window, whose menus are made from the steps that are known."""
    monkeypatch.setattr(Step, "kinds", dict(step_kinds()))

    @dataclass(frozen=True)
    class AddUp(Step):
        """Add some variables up."""

        kind = "add_up"
        is_verb = True
        menu_title = "Add Variables Up"

        indicator: Annotated[ColumnId, About("Clustering", "")]
        variable: Annotated[ColumnId, About("Variable", "")]
        others: Annotated[tuple[ColumnId, ...], About("Others", "")] = ()
        sign: Annotated[Literal["plus", "minus"], About("Sign", "", ("Positive", "Negative"))] = "plus"
        times: Annotated[int, About("Times", "")] = 1
        offset: Annotated[float, About("Offset", "")] = 0.0
        rounded: Annotated[bool, About("Rounded", "")] = False
        remark: Annotated[str | None, About("Remark", "")] = None

        def title(self, name_of):
            return f"Add up {name_of(self.variable)}"

        def run(self, document, progress):
            return Made()

        def result(self, document, entry):
            columns = [self.variable, *self.others]
            sums = [self.times * document.numbers(column).sum() for column in columns]
            return Sums({"Variable": list(map(document.name, columns)), "Sum": sums})

    return AddUp


def test_a_verb_gets_a_menu_entry_a_dialog_and_a_view(add_up, squares, grid):
    ui = squares
    assert ui.window.menus.records["add_up"].title == "Add Variables Up…"
    dialog = ui.menu("add_up")
    fields = dialog.fields
    assert fields["indicator"].choice.findText("u") < 0 <= fields["variable"].choice.findText("u")
    ui.choose(fields["indicator"].choice, "CLb")
    ui.choose(fields["variable"].choice, "pop")
    ui.tick(fields["others"].ticks, "u")
    ui.choose(fields["sign"].choice, "Negative")
    ui.type(fields["offset"].text, "0.5")
    ui.type(fields["remark"].text, "v1.0")
    fields["rounded"].box.click()
    ui.type(fields["times"].text, "two")
    assert "whole number" in ui.press("Run").error.text()
    ui.type(fields["times"].text, "2")
    assert ui.press("Run") is None
    find = ui.document.find
    step = add_up(find("CLb"), find("pop"), (find("u"),), "minus", 2, 0.5, True, "v1.0")
    assert ui.document.state.history[-1].step == step

    assert ui.in_front("result")
    view = ui.view("result")
    assert [column[0] for column in view.table.texts.cells] == ["pop", f"{2 * grid['pop'].sum():,}"]
    ui.choose(view.table_choice, "Count")
    view.menu.actions()[0].trigger()
    ui.settle()
    assert ui.app.clipboard().text().split() == ['"Variables"', "2"]

    assert ui.press("Change…", ui.view("history")).step() == step
    ui.press("Cancel")
    ui.menu("undo")
    assert not ui.view("result").body.isVisible()
