"""Districts named after their small areas, and a figure of a part of the map."""

import pandas as pd
from matplotlib.text import Text

import geomatch


def test_dropright_leaves_the_district_of_a_small_areas_name():
    areas = pd.DataFrame({"name": ["City of London 001A", "Ynys Môn 011B ", "001A", None], "v": [1, 2, 3, 4]})
    districts = geomatch.open(areas).derive("district", "dropright(name, 5)").frame["district"]
    assert districts[:2].tolist() == ["City of London", "Ynys Môn"]
    assert districts[2] == ""
    assert pd.isna(districts[3])


def test_a_figure_says_once_that_its_legends_count_what_is_in_view():
    def mentions(**options):
        figure = geomatch.plot.maps(sample="ceara", indicators="CLkm,CLskat", width=250, **options)
        return sum("shapes in view" in text.get_text() for text in figure.findobj(Text))

    assert mentions(extent="CLskat == 3") == 1
    assert mentions(extent="CLskat == 3", legend=False) == 0
    assert mentions() == 0


def test_a_legend_without_entries_does_not_explain_their_percentages():
    def words(k):
        document = geomatch.open(sample="georgia").cluster("azp", "PctPov", k, balance="40%")
        return " ".join(text.get_text() for text in geomatch.plot.maps(document, "CL", width=250).findobj(Text))

    assert "% from the mean" in words(5)
    assert "% from the mean" not in words(40)
