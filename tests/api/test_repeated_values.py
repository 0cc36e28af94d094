"""A value that a join or an overlay repeated on several rows is never added up."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch import GeomatchError
from geomatch.steps.per_row import per_row_steps
from tests.api.test_boundaries import strips
from tests.support import snapshot

pytestmark = pytest.mark.usefixtures("in_tmp")


def tracts():
    return strips(
        [0, 1, 2, 3, 4, 5, 6], id=list("uvwxyz"), zone=list("aaabbb"), CL=[1, 1, 2, 2, 3, 3], homes=[1, 2, 3, 4, 5, 6]
    )


def zones():
    return strips([0, 3, 6], zone=["a", "b"], POP=[600, 900])


def by_location():
    return geomatch.open(tracts()).join(zones(), by_location=True)


def by_key():
    return geomatch.open(tracts()).join(zones().drop(columns="geometry"), on="zone")


def by_named_index():
    return geomatch.open(tracts()).join(zones().set_index("zone").POP)


def by_index():
    return geomatch.open(tracts().set_axis(list("aaabbb"))).join(pd.Series({"a": 600, "b": 900}, name="POP"))


def by_overlay():
    return geomatch.overlay(tracts(), zones())


JOINS = [by_location, by_key, by_named_index, by_index, by_overlay]


def sums(document, column, by="CL"):
    return geomatch.dissolve(document, by, sum=column)[f"{column}_sum"].tolist()


def assert_refused(document, column="POP", by="CL"):
    with pytest.raises(GeomatchError, match=f'count it several times.*`per_row="{column}"`'):
        sums(document, column, by)


@pytest.mark.parametrize("joined", JOINS)
def test_it_is_no_sum_weight_or_bound_but_has_a_mean(joined):
    document = joined()
    for adding in (
        lambda: sums(document, "POP"),
        lambda: document.weigh("POP"),
        lambda: document.show_sums("CL", of="POP"),
        lambda: document.cluster("azp", ["homes"], 2, balance="POP=50%"),
        lambda: document.cluster("maxp", ["homes"], floor="POP=100"),
        lambda: document.overlay(zones(), spread="POP"),
        lambda: document.derive("part", "homes / SUM(POP + 1)"),
        lambda: document.subset(where="homes < sum(POP)"),
    ):
        with pytest.raises(GeomatchError, match=r'count it several times.*`per_row="POP"`'):
            adding()
    assert geomatch.dissolve(document, "CL", mean="POP").POP_mean.tolist() == pytest.approx([600, 750, 900])
    assert sums(document, "homes") == [3, 7, 11]


@pytest.mark.parametrize("joined", JOINS)
def test_it_stays_repeated_through_other_steps_and_so_does_a_declaration(joined):
    document = joined().derive("copy", "POP * 1").rename("copy", "people").delete("people").derive("people", "+POP")
    document.keep_rows([True] * 5 + [False]).subset(where="homes > 1").save("saved.gpkg")
    document = geomatch.open("saved.gpkg")
    assert_refused(document)
    assert_refused(document, "people")
    document.per_row("POP").derive("persons", "POP * homes").save("declared.gpkg")
    assert sums("declared.gpkg", "POP") == [600, 1500, 900]
    assert sums("declared.gpkg", "persons") == [1200, 5400, 4500]
    assert_refused(geomatch.open("declared.gpkg").per_row("POP", holds=False))


def test_a_renamed_column_is_refused_under_its_new_name():
    assert_refused(by_key().rename("POP", "people"), "people")


@pytest.mark.parametrize("seed", range(12))
def test_a_join_by_key_is_refused_just_where_a_value_was_taken_twice(seed):
    random = np.random.default_rng(seed)
    layer = tracts().assign(key=random.integers(0, 8, 6))
    table = pd.DataFrame({"key": range(8), "POP": np.where(random.random(8) < 0.5, np.nan, 7.5)})
    merged = layer.merge(table, on="key", how="left")
    document = geomatch.open(layer).join(table, on="key", indicators=[])
    if merged.dropna().key.duplicated().any():
        assert_refused(document)
    else:
        assert np.nansum(np.array(sums(document, "POP"), float)) == merged.POP.sum()


def test_a_join_that_repeated_nothing_is_not_affected():
    counts = tracts()[["id", "geometry"]].assign(POP=50)
    for how in ({"by_location": True}, {"on": "id"}, {"by_row_order": True}):
        assert sums(geomatch.open(tracts()).join(counts, **how), "POP") == [100, 100, 100]


def test_a_polygon_that_an_overlay_clipped_is_not_added_up():
    assert_refused(geomatch.overlay(tracts(), strips([0, 5.5], name=["all"])), "homes")


@pytest.mark.parametrize(
    "formula",
    [
        *["POP * other_share", "POP + homes", "POP / homes", "1 / POP", "fill(POP, 0)", "max(POP, homes)"],
        *["ifelse(homes > 1, POP, 0)", "POP * (homes > 1)", "-POP ** 1", "POP * homes / 100"],
    ],
)
def test_what_is_derived_from_it_repeats_it(formula):
    assert_refused(by_location().derive("x", formula), "x")


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("POP > 700", [0, 1, 2]),
        ("homes * (POP > 700)", [0, 4, 11]),
        ("ifelse(zone == 'a' and POP > 0, homes, 0)", [3, 3, 0]),
        ("300 * homes / POP", [1.5, 1.5 + 4 / 3, 11 / 3]),
        ("POP * homes / ifelse(zone == 'a', 6, 15)", [300, 540, 660]),
        ("POP / 3", [400, 500, 600]),
    ],
)
def test_what_only_consults_it_or_shares_it_out_exactly_adds_up(formula, expected):
    assert sums(by_location().derive("x", formula), "x") == pytest.approx(expected)


def test_on_an_overlay_only_a_polygons_own_share_divides_its_count():
    first = strips([0, 4, 10], CL=[1, 2], POP=[400, 60], rate=[0.5, 0.1])
    pieces = geomatch.overlay(first, strips([1, 5, 13], name=["West", "East"], jobs=[8, 80]), spread="jobs")
    assert sums(pieces.derive("a", "2 * POP * layer_share"), "a") == pytest.approx([600, 120])
    assert sums(pieces.derive("b", "rate * jobs"), "b") == pytest.approx([3, 5.2])
    assert sums(pieces.derive("c", "rate / 10 * piece_area"), "c") == pytest.approx([1.5, 0.6])
    assert_refused(pieces.derive("d", "POP * other_share"), "d")
    assert_refused(pieces.derive("e", "POP + piece_area"), "e")
    assert_refused(pieces.derive("flag", "piece_area > 0").derive("f", "POP * flag"), "f")


@pytest.mark.parametrize("joined", [by_key, by_overlay])
@pytest.mark.parametrize("edges", [[0, 6], [0, 2.5, 6]])
def test_an_overlay_does_not_mend_what_was_repeated_before(joined, edges):
    pieces = geomatch.overlay(joined(), strips(edges))
    assert_refused(pieces)
    share = [name for name in pieces.frame if "_share" in name][-2]
    assert_refused(pieces.derive("x", f"POP * {share}"), "x")
    assert_refused(geomatch.overlay(strips(edges), joined()))


def test_a_declaration_is_about_rows_and_not_about_their_pieces():
    declared, halves = by_key().per_row("POP"), strips([0, 2.5, 6])
    assert_refused(geomatch.overlay(declared, halves))
    assert sums(geomatch.overlay(declared, halves, spread="POP"), "POP") == pytest.approx([1200, 1500, 1800])
    with pytest.raises(GeomatchError, match=r"several times.*in the other layer's own document") as refusal:
        geomatch.overlay(halves, by_key(), spread="POP")
    assert "per_row=" not in str(refusal.value)


@pytest.mark.parametrize("how", [{"on": "id"}, {"by_row_order": True}, {"by_location": True}])
def test_a_second_join_hands_it_on(how):
    by_key().save("first.gpkg")
    for first in ("first.gpkg", by_key()):
        assert_refused(geomatch.open(tracts()).join(first, **how))
    assert sums(geomatch.open(tracts()).join(by_key().per_row("POP"), **how), "POP") == [1200, 1500, 1800]


def test_a_table_joined_to_pieces_is_divided_only_if_it_describes_their_polygons():
    pieces = geomatch.overlay(tracts(), strips([0, 2.5, 5.5]))
    pieces.join(tracts()[["id"]].assign(jobs=10), on="id").join(zones().drop(columns="geometry"), on="zone")
    assert_refused(pieces, "jobs")
    assert sums(pieces.derive("x", "jobs * layer_share"), "x") == pytest.approx([20, 20, 15])
    assert_refused(pieces.derive("y", "POP * layer_share"), "y")
    pieces.join(pieces.frame[["id", "other_row"]].assign(trees=1), on=["id", "other_row"], indicators=[])
    assert sums(pieces, "trees") == [2, 3, 2]


def test_a_dissolved_mean_repeats_it_unless_each_region_is_one_zone():
    assert_refused(by_key().dissolve("CL", mean="POP"), "POP_mean")
    assert_refused(by_key().dissolve("id", mean="POP"), "POP_mean", "id")
    assert sums(by_key().dissolve("zone", mean="POP"), "POP_mean", "zone") == [600, 900]


def test_a_declaration_that_is_in_use_cannot_be_taken_back():
    for document in (by_key().per_row("POP").weigh("POP"), by_key().per_row("POP").show_sums("CL", of="POP")):
        with pytest.raises(GeomatchError, match="POP is in use"):
            document.per_row("POP", holds=False)


def test_a_declaration_is_in_the_history_and_the_script(monkeypatch):
    tracts().set_crs(3035).to_file("tracts.geojson")
    zones().set_crs(3035).to_file("zones.geojson")
    document = geomatch.open("tracts.geojson").join("zones.geojson", by_location=True).per_row("POP").weigh("POP")
    assert document.history.title.tolist()[-2] == "Take POP to hold for each row"
    document.script("again.py")
    monkeypatch.setattr(sys, "argv", ["again.py", "tracts.geojson", "again.gpkg"])
    runpy.run_path("again.py")
    assert sums("again.gpkg", "POP") == [1200, 1500, 1800]


def test_the_option_declares_those_columns_that_need_it():
    document = snapshot(by_key())
    (step,) = per_row_steps(document, ["pop,homes", "later"], coming=["Later"])
    assert step.columns == (document.find("POP"),)
    assert per_row_steps(document, "homes") == per_row_steps(document, None) == []
    with pytest.raises(GeomatchError, match="no column “later”"):
        per_row_steps(document, "later")


def test_an_overlay_that_was_stored_before_refuses_and_divides_as_it_did():
    pieces = geomatch.open(Path(__file__).parents[1] / "data" / "format_2.gpkg", layer="pieces")
    by = pieces.indicators[0]
    share = next(name for name in pieces.frame if name.endswith("_share"))
    assert_refused(pieces, "u", by)
    expected = (pieces.frame.u * pieces.frame[share]).sum()
    assert sum(sums(pieces.derive("x", f"u * {share}"), "x", by)) == pytest.approx(expected)
