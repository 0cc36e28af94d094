"""What the readers of a figure, a report, a page and a workbook are told."""

import html
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.text import Text

import geomatch
from geomatch.analysis.profiles import LONGEST_NAME

KEY = "High-High is a high value among high neighbours"


@pytest.fixture
def georgia():
    document = geomatch.open(sample="georgia").cluster("kmeans", "PctRural,PctBach,PctBlack", k=3, name="Type")
    return document.hotspots("PctPov", significance=0.05, draws=199).label({"PctPov": "poverty"})


def _report(document, folder, **options):
    page = geomatch.report(document, folder / "report.html", overwrite=True, **options)
    return html.unescape(page.read_text(encoding="utf-8"))


def _sheets(document, folder):
    document.save(folder / "rows.xlsx", columns=document.indicators[-1], overwrite=True)
    return [list(sheet.values) for sheet in openpyxl.load_workbook(folder / "rows.xlsx")]


def test_hot_spots_follow_the_label_of_their_variable_until_they_get_a_name(georgia, tmp_path):
    assert _sheets(georgia, tmp_path)[0][0] == ("Hot spots of poverty",)
    with zipfile.ZipFile(tmp_path / "rows.xlsx") as workbook:
        assert KEY in workbook.read("xl/drawings/drawing1.xml").decode()
    assert _sheets(georgia.label({"PctPov": "the poor"}), tmp_path)[0][0] == ("Hot spots of the poor",)
    assert _sheets(georgia.rename("LISA_PctPov", "Poor"), tmp_path)[0][0] == ("Poor",)


def test_the_page_explains_hot_spots_and_lists_its_contents_by_label(georgia):
    page = geomatch.explore(georgia, indicators="LISA_PctPov", fields="PctPov")
    assert {"Hot spots of poverty", "poverty"} <= set(page.tables["contents"].to_numpy().ravel())


def test_a_report_says_which_type_holds_the_hot_spots(georgia, tmp_path):
    text = _report(georgia, tmp_path)
    frame = georgia.frame
    for word, noun in {"High-High": "hot", "Low-Low": "cold"}.items():
        shares = frame.Type[frame.LISA_PctPov == word].value_counts(normalize=True)
        of_all = (frame.Type == shares.idxmax()).mean()
        assert f"“{shares.idxmax()}” holds {shares.max():.0%} of the {noun} spots, and {of_all:.0%} of all" in text
    assert KEY in text
    assert "Where the clusterings differ" not in text
    assert "Best partner" not in text


def test_a_report_looks_for_differences_only_between_like_things(georgia, tmp_path):
    with pytest.raises(geomatch.GeomatchError, match="the hot spots of two variables"):
        _report(georgia, tmp_path, sections="differences")
    georgia.hotspots("PctBlack", draws=199, significance=0.05)
    text = _report(georgia, tmp_path, sections="differences")
    assert "Hot spots of poverty and LISA_PctBlack" in text
    assert "Type" not in text.partition("<body>")[2].split("base64")[0]


def test_a_figure_says_what_the_labels_of_hot_spots_mean(georgia):
    figure = geomatch.plot.maps(georgia, "LISA_PctPov")
    printed = " ".join(text.get_text() for text in figure.findobj(Text))
    assert KEY in printed
    assert "Significance: GeoDa's 0.05" in printed


def test_advice_goes_to_the_author_and_not_into_the_figure(georgia, caplog):
    figure = geomatch.plot.outcomes(georgia, "Type", "PctPov")
    printed = " ".join(text.get_text() for text in figure.findobj(Text))
    assert "not for population" in printed
    assert "looks like" not in printed
    assert "TotPop90 looks like a population" in caplog.text


def _named(means, labels):
    frame = pd.DataFrame(np.repeat(means, 5, axis=0), columns=list(labels))
    frame["CL"] = np.repeat(np.arange(len(means)) + 1, 5)
    document = geomatch.open(frame, label=labels).name_clusters("CL", list(labels)).save_names("CL")
    return document.frame.iloc[::5, -1].tolist()


def test_a_long_description_is_cut_to_a_name():
    labels = {"a": "percent single parent households (2014)", "b": "percent living in poverty (2014)"}
    names = _named([[9, 5], [0, 0], [4, 9]], labels)
    assert names[0] == "high percent single parent households (2014)"
    assert max(map(len, names)) <= LONGEST_NAME


def test_names_stay_long_enough_to_tell_clusters_apart():
    labels = {"a": "percent single parent households (2014)", "b": "percent living in poverty (2014)"}
    first, second, *_ = _named([[9, 2], [9, -2], [0, 3], [0, -3], [0, 0], [0, 0]], labels)
    assert first == f"high {labels['a']}, high {labels['b']}"
    assert second == f"high {labels['a']}, low {labels['b']}"


def test_a_join_by_location_marks_the_names_of_the_zones_as_a_geography(georgia, tmp_path):
    zones = geomatch.dissolve(geomatch.open(sample="georgia").cluster("schc", "PctEld", k=3), "CL")
    zones["name"] = ["Upland", "Coast", "Plain"]
    georgia.join(zones, by_location=True, columns=["name"], indicators=[])
    assert "Type, by name" in _report(georgia, tmp_path, indicators="Type", sections="places")
    georgia.change(2, k=4)
    assert "Upland" in _report(georgia, tmp_path, indicators="Type", sections="places")


def test_a_cross_table_with_hot_spots_says_who_holds_them_and_has_no_best_partners(georgia):
    printed = " ".join(text.get_text() for text in geomatch.plot.crosstab(georgia, "Type", "LISA_PctPov").findobj(Text))
    assert "of the hot spots" in printed
    assert "Best" not in printed


def test_a_place_that_the_subset_cuts_is_called_a_part(tmp_path):
    towns = pd.DataFrame({"id": range(8), "town": list("AAAABBBB"), "CL": [1, 1, 1, 2, 2, 2, 2, 1]})
    document = geomatch.open(towns).geographies("town").subset("id > 2")
    text = _report(document, tmp_path, sections="places")
    assert "A (part) (100%)" in text
    assert "B (75%)" in text


@pytest.mark.parametrize(
    "codes", [[0.5, 0.5, 1.0, 1.0, 2.0, 2.0], ["x", "x", "01", "01", "02", "02"], pd.Categorical(list("aabbcc"))]
)
def test_places_are_ranked_where_the_subset_changes_the_type_of_their_labels(codes):
    towns = pd.DataFrame({"id": range(6), "zip": codes, "CLa": [1, 1, 1, 2, 2, 2], "CLb": [1, 2, 1, 2, 1, 2]})
    ranked = geomatch.crosstab(geomatch.open(towns).subset("id > 2"), "CLa", "CLb", places="zip")
    assert sorted(ranked["Rows"]) == [1, 2]
