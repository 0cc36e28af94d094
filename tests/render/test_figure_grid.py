"""The widths that a figure's grid gives its panels."""

from geomatch.document.layout import Layout
from geomatch.render.figures import Body, Panel, figure_of


def test_two_maps_above_charts_of_unequal_widths_have_one_scale():
    widths = []

    def lay_out(room):
        widths.append(room.width)
        return Body(50, [])

    figure_of([Panel("", "", wish, 190, 1, lay_out) for wish in (380, 380, 600, 360)], Layout(width=170, ncols=2))
    assert widths[0] == widths[1]
    assert widths[2] > widths[3]
