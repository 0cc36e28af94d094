"""Labels that mean the same in several columns."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score

import geomatch
from geomatch.core.errors import GeomatchError
from geomatch.document import edits
from geomatch.maps.base import theme
from geomatch.maps.colocation import ColocationMap
from geomatch.maps.colours import colours
from geomatch.maps.disagreement import DisagreementMap
from geomatch.steps.apply import apply
from geomatch.steps.delete import Delete
from tests.support import command, done, grid_frame, snapshot, sql

SPELLED = {"HH": "High-High", "LL": "Low-Low", "LH": "Low-High", "HL": "High-Low", "ns": "Not significant"}


@pytest.fixture
def years():
    """Type 1 dies out, type 4 is new, and most of type 2 becomes type 3."""
    frame = grid_frame()[["geometry"]].copy()
    frame["CL_60"] = [1] * 6 + [2] * 18 + [3] * 12
    frame["CL_90"] = [2] * 6 + [3] * 15 + [2] * 3 + [3] * 4 + [4] * 8
    frame["pop"] = np.arange(1, 37)
    return frame


@pytest.fixture
def spots():
    frame = grid_frame()[["geometry"]].copy()
    frame["short"] = ["ns"] * 20 + ["HH"] * 8 + ["LL"] * 5 + ["LH"] * 2 + ["HL"]
    frame["long"] = frame["short"].map(SPELLED).replace({"Low-Low": "High-High"})
    frame["income"] = ["High", "Low"] * 18
    return frame


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("weight_by", [None, "w"])
def test_same_and_kappa_are_scikit_learns(seed, weight_by):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.integers(0, 4, 200), "b": rng.integers(1, 6, 200), "w": rng.random(200)})
    frame["a"] = frame["a"].where(rng.random(200) > 0.1)
    found = geomatch.compare(frame, "a,b", same_legend="a,b", weight_by=weight_by)
    both = frame.dropna()
    weights = both["w"] if weight_by else None
    assert list(found.columns.levels[0][:2]) == ["same", "kappa"]
    assert found["same"].iloc[0, 1] == pytest.approx(accuracy_score(both["a"], both["b"], sample_weight=weights))
    assert found["kappa"].iloc[1, 0] == pytest.approx(cohen_kappa_score(both["a"], both["b"], sample_weight=weights))


def test_numbers_share_no_legend_unasked(years):
    notes = []
    assert np.isnan(geomatch.compare(years, indices="kappa", notify=notes.append)["kappa"].iloc[0, 1])
    assert "`same_legend=`" in notes[0]
    with pytest.raises(GeomatchError, match="do not share a legend"):
        geomatch.colocation(years)
    with pytest.raises(GeomatchError, match="two columns or more"):
        geomatch.compare(years, same_legend="CL_60")


def test_the_transition_table_is_square_with_totals_and_shares(years, in_tmp, capsys):
    table = geomatch.crosstab(years, "CL_60", "CL_90", same_legend=["CL_60", "CL_90"])
    expected = pd.crosstab(years["CL_60"], years["CL_90"]).reindex(
        index=[1, 2, 3, 4], columns=[1, 2, 3, 4], fill_value=0
    )
    assert list(table.index) == list(table.columns) == [1, 2, 3, 4]
    assert table.to_numpy().tolist() == expected.to_numpy().tolist()
    years.to_file("years.gpkg")
    arguments = ["crosstab", "years.gpkg", "--origin", "CL_60", "--target", "CL_90", "--same-legend", "CL_60,CL_90"]
    assert command(arguments) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "2 0 3 (17%) 15 (83%) 0 18 (100%)" in lines
    assert "Total 0 9 (25%) 19 (53%) 8 (22%) 36 (100%)" in lines
    assert command([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["row_totals"] == [6, 18, 12, 0]


def test_who_changed_and_who_stayed(years):
    changed = years["CL_60"] != years["CL_90"]
    assert geomatch.disagreement(years, "CL_60", "CL_90", same_legend="CL_60,CL_90").tolist() == changed.tolist()
    stayed = geomatch.colocation(years, same_legend="CL_60,CL_90")
    assert stayed.dropna().tolist() == years["CL_60"][~changed].tolist()
    document = snapshot(years, same_legend="CL_60,CL_90")
    before, after = document.find_all("CL_60,CL_90")
    tints = dict(zip([2, 3, 4], colours(document, after), strict=True))
    for spec, coloured in (DisagreementMap(before, after), changed), (ColocationMap((before, after)), ~changed):
        shown = theme(document, spec)
        assert [shown.colours[code] for code in shown.codes] == years["CL_90"].map(tints).where(
            coloured, "#ffffff"
        ).tolist()
        assert shown.values.tolist() == coloured.tolist()


def test_a_label_has_one_colour_and_name_through_renaming_a_subset_and_saving(years, in_tmp):
    document = geomatch.open(years).same_legend("CL_60,CL_90")
    document.style("CL_60", names={1: "gone", 2: "old"}, colours={3: "#123456"})
    document.style("CL_90", names={2: "farms"})
    document.save("years.gpkg")
    reopened = snapshot("years.gpkg", where="pop > 3")
    assert reopened.cluster_names(reopened.find("CL_60")) == ["1 gone", "2 farms", "3"]
    before = geomatch.colours("years.gpkg", "CL_60", reference="CL_90")
    after = geomatch.colours("years.gpkg", "CL_90", where="pop > 3")
    assert before[2] == after[2]
    assert before[3] == after[3] == "#123456"
    assert len({*before, *after}) == 4
    styles = [row[0] for row in sql("years.gpkg", "SELECT styleQML FROM layer_styles")]
    assert len(styles) == 2
    assert all("2 farms" in style for style in styles)
    geomatch.report("years.gpkg", output="report.html")
    page = (in_tmp / "report.html").read_text(encoding="utf-8")
    assert "15 (83%)" in page
    assert "Kappa" in page
    assert "same" not in geomatch.compare("years.gpkg", same_legend="none")
    assert "same_legend" in document.script()


def test_the_words_of_hot_spots_are_recognised_in_any_spelling(spots):
    expected = ["#ff0000", "#0000ff", "#9696ff", "#ff9696", "#dcdcdc"]
    assert list(geomatch.colours(spots, "short").items()) == list(zip(SPELLED, expected, strict=True))
    assert geomatch.compare(spots, "short,long")["same"].iloc[0, 1] == pytest.approx(31 / 36)
    assert geomatch.crosstab(spots, "long", "short").loc["High-High", "LL"] == 5
    assert "#ff0000" not in set(geomatch.colours(spots, "income"))
    joined = geomatch.colours(spots[["geometry"]], "short", join=pd.DataFrame(spots[["short"]]), by_row_order=True)
    assert joined.tolist() == expected
    document = done(snapshot(spots), "style", indicator="short", names={"HH": "hot"})
    assert document.cluster_names(document.find("long"))[0] == "High-High hot"


def test_a_stored_document_gains_no_legend_on_opening(spots, in_tmp):
    geomatch.open(spots).same_legend("none").save("spots.gpkg")
    assert "same" not in geomatch.compare("spots.gpkg", "short,long")


def test_words_in_common_get_a_note_until_it_is_answered():
    frame = pd.DataFrame({"a": ["town", "farm", "town"], "b": ["farm", "farm", "wood"]})
    for same_legend, count in (None, 1), ("a,b", 0), ("none", 0):
        notes = []
        geomatch.crosstab(frame, "a", "b", same_legend=same_legend, notify=notes.append)
        assert sum('`same_legend="a,b"`' in note for note in notes) == count


@pytest.mark.parametrize("ignore", ["CL_60=2", {"CL_60": 2}])
def test_ignore_can_name_its_column(years, ignore):
    table = geomatch.crosstab(years, "CL_60", "CL_90", ignore=ignore)
    assert sorted(table.index) == [1, 3]
    assert table[2].sum() == 6
    with pytest.raises(GeomatchError, match="CL_70"):
        geomatch.compare(years, ignore="CL_70=2")


def test_nested_labels_are_shades_of_their_parents_colour(years):
    years["fine"] = years["CL_60"].astype(str) + list("abc" * 12)
    document = done(snapshot(years), "style", indicator="CL_60", colours={1: "#c80000", 2: "#00c800", 3: "#0000c8"})
    fine = document.find("fine")
    shades = colours(edits.changed(document, fine, within=document.find("CL_60")), fine)
    assert len(set(shades)) == 9
    assert [np.argmax(list(bytes.fromhex(shade[1:]))) for shade in shades] == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_legend_outlasts_its_first_column_and_an_overlay(years):
    document = snapshot(years, derive="first=CL_60+0", same_legend="first,CL_60,CL_90")
    document = done(document, "style", indicator="first", names={2: "farms"})
    document = apply(document, Delete(document.find("first")))
    assert document.cluster_names(document.find("CL_90"))[0] == "2 farms"
    pieces = geomatch.open(years).same_legend("CL_60,CL_90").overlay(years[["geometry"]].dissolve())
    assert geomatch.disagreement(pieces, "CL_60", "CL_90").sum() == (years["CL_60"] != years["CL_90"]).sum()
    geomatch.plot.colocation(pieces, "CL_60,CL_90")
    geomatch.plot.crosstab(pieces, "CL_60", "CL_90", values="rows")
    geomatch.plot.flow(pieces, "CL_60,CL_90")
