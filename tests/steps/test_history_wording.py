"""The history says each thing once, and briefly."""

import numpy as np
import pytest

import geomatch
from geomatch.replay.listing import HistoryResult
from geomatch.replay.narrative import methods
from geomatch.steps import catalogue
from tests.support import grid_frame


@pytest.fixture
def towns():
    return geomatch.open(grid_frame()).cluster("kmeans", "u,v", k=3, seed=3, name="A")


def last(document):
    return document._source.document.state.history[-1]


def read(document):
    """The last step, as the window words it."""
    entry = last(document)
    notes = catalogue.further_notes(entry)
    return [text for text in (catalogue.title(entry), catalogue.further_sentences(entry, notes), *notes) if text]


def printed(document):
    return HistoryResult(document._source.document).text()


def test_a_subset_is_said_once(towns):
    assert read(towns.subset(rows=np.arange(36) < 9)) == ["Work on the selected rows", "Working on 9 of 36 rows."]
    assert read(towns.subset("u > -99")) == ["Work on the rows where u > -99", "Working on 36 of 36 rows."]


def test_a_run_repeats_neither_its_method_nor_its_range_of_k(towns):
    assert printed(towns)[-1].strip() == "variables: u, v; standardize: z; seed: 3"
    assert read(towns.sweep("kmeans", "u", k="2..4", seed=3))[1] == "On u, as z-scores. Seed: 3."
    assert "k: 2, 3, 6." in read(towns.sweep("kmeans", "u", k=[2, 3, 6]))[1]


def test_a_variable_called_after_its_method_is_still_named(towns):
    assert "  3. SKATER, k = 2 → SKATER" in printed(towns.cluster("skater", "u", k=2, name="SKATER"))
    assert printed(towns.derive("w", "u * 2"))[-1] == "  4. Derive w = u * 2"


def test_many_labels_are_counted_and_the_table_keeps_them_all():
    frame = grid_frame().assign(**{f"x{i}": i for i in range(40)})
    document = geomatch.open(frame).label({f"x{i}": f"The share of people in group {i}" for i in range(40)})
    title, details = read(document)
    assert title == "Label 40 columns"
    assert details.endswith("group 3, and 36 more.")
    assert "group 39" in catalogue.settings_text(last(document))
    assert read(document.label({"u": "Uptake"})) == ["Label u as “Uptake”"]


def test_a_kept_figure_names_its_panels(towns):
    towns.keep_figure("a.png", ["map A", "profile A show=boxes"], width=170)
    assert read(towns)[1] == "Panels: map of A, profiles of A (show = boxes). Width: 170."


def test_settings_of_other_steps_read_as_those_of_a_run(towns):
    assert read(towns.robustness("A", runs=10, seed=10))[1] == "Seed: 10."
    assert read(towns.choose_outcomes("u")) == ["Take u as the outcome"]


def test_the_methods_name_a_joined_file_once_and_count_places_once(in_tmp):
    frame = grid_frame().rename(columns={"u": "x60", "v": "x70"})
    frame.loc[0, "x60"] = np.nan
    frame[["geometry"]].assign(zone=np.arange(36) % 2).to_file("zones.gpkg")
    towns = geomatch.open(frame).join("zones.gpkg", by_location=True)
    document = towns.cluster("kmeans", "x{t}", k=2, times=[60, 70])._source.document
    text = " ".join(methods(document, list(document.columns)))
    assert text.count("zones.gpkg") == 1
    assert "on 35 to 36 rows" in text
