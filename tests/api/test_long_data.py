"""A table or a layer with a row for each place and time is widened on the way in."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.core.errors import GeomatchError
from tests.api.test_join_keys_and_columns import DATA, replayed
from tests.support import command, grid_frame

LONG = DATA / "long.csv"


def long_layer():
    places = grid_frame(3)[["code", "name", "geometry"]]
    years = [
        places.assign(year=year, income=places.code + year / 8, CL=(places.code + year) % 3) for year in (2020, 2010)
    ]
    return pd.concat(years, ignore_index=True)


def pivoted(long, key, columns):
    wide = long.pivot(index=key, columns="year", values=columns)
    return wide.set_axis([f"{name}_{year}" for name, year in wide.columns], axis=1).astype(float)


def assert_widened(frame, long, key, columns):
    expected = pivoted(long, key, columns)
    pd.testing.assert_frame_equal(
        frame.set_index(key).sort_index()[expected.columns].astype(float), expected, check_index_type=False
    )


def test_a_table_is_known_by_its_code_and_not_by_a_value_that_happens_to_be_unique():
    document = geomatch.open(LONG, widen="YEAR")
    assert list(document.frame) == ["GEOID", "value_2010", "value_2020", "cluster_2010", "cluster_2020"]
    assert document.indicators == ["cluster_2010", "cluster_2020"]
    assert_widened(document.frame, pd.read_csv(LONG, dtype={"GEOID": str}), "GEOID", ["value", "cluster"])


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_rows_with_gaps_give_what_pandas_does(seed):
    rng = np.random.default_rng(seed)
    long = pd.DataFrame({"id": np.repeat(np.arange(30), 3), "year": [9, 10, 11] * 30, "value": rng.integers(0, 9, 90)})
    long = long.assign(state=long.id // 10, once=np.where(long.year == 9, 5, np.nan)).sample(70, random_state=seed)
    places = pd.DataFrame({"id": long.id.unique()})
    for frame in (geomatch.open(long, widen="year").frame, geomatch.open(places).join(long, "id", widen="year").frame):
        assert list(frame)[:5] == ["id", "value_9", "value_10", "value_11", "state"]
        assert_widened(frame, long, "id", ["value", "once"])


def test_a_long_table_is_joined_saved_and_replayed(in_tmp, monkeypatch):
    grid_frame(3)[["geometry"]].assign(fips=range(1001, 1019, 2)).to_file("map.gpkg")
    with pytest.raises(GeomatchError, match=r'key repeats.*`join_widen="year"`'):
        geomatch.open("map.gpkg", join=LONG, on="fips=GEOID")
    join = [
        "--join",
        str(LONG),
        "--on",
        "fips=number(GEOID)",
        "--join-widen",
        "year",
        "--join-columns",
        "cluster,value_2020",
    ]
    assert (
        command(
            [
                "renumber",
                "map.gpkg",
                "--indicator",
                "cluster_2020",
                "--reference",
                "cluster_2010",
                "--name",
                "new",
                *join,
                "-o",
                "out.gpkg",
            ]
        )
        == 0
    )
    document = geomatch.open("out.gpkg")
    assert list(document.frame.drop(columns=["geometry", "new"])) == [
        "fips",
        "cluster_2010",
        "cluster_2020",
        "value_2020",
    ]
    assert document.frame.value_2020.tolist() == list(range(13, 22))
    pd.testing.assert_frame_equal(replayed(document, monkeypatch, "map.gpkg", LONG), document.frame)


def test_a_key_may_be_spelled_differently_in_each_year():
    long = pd.DataFrame({"id": ["01", "02", "1", "2", None], "year": [1, 1, 2, 2, 2], "v": [5, 6, 7, 8, 9]})
    frame = geomatch.open(pd.DataFrame({"id": [2, 1]})).join(long, "id", widen="year").frame
    assert frame.to_numpy().tolist() == [[2, 6, 8], [1, 5, 7]]


def test_a_layer_says_that_its_shapes_repeat(grid):
    notes = []
    geomatch.open(long_layer(), notify=notes.append)
    geomatch.open(long_layer(), widen="year", notify=notes.append)
    geomatch.open(grid, notify=notes.append)
    assert len(notes) == 2 and "18 rows have 9 shapes" in notes[0] and '`widen="year"`' in notes[0]


def test_a_layer_is_known_by_its_shapes_even_where_a_command_needs_none(in_tmp):
    long = long_layer()
    long.drop(columns=["code", "name"]).to_file("long.gpkg")
    table = geomatch.crosstab("long.gpkg", widen="year", origin="CL_2010", target="CL_2020")
    assert np.array_equal(
        table.sort_index(axis=1).to_numpy(), pd.crosstab(long.CL[9:].to_numpy(), long.CL[:9].to_numpy())
    )


def test_a_place_whose_border_moves_stays_one_place_with_its_latest_shape():
    long = long_layer()
    long.loc[0, "geometry"] = long.geometry[0].buffer(-0.1)
    frame = geomatch.open(long[::-1], widen="year").frame.sort_values("code")
    assert_widened(frame, long, "code", ["income"])
    assert list(frame.geometry) == list(long.geometry[:9])


def test_saving_leaves_the_long_source_and_the_script_replays(in_tmp, monkeypatch):
    long_layer().to_file("long.gpkg")
    before = geomatch.read("long.gpkg")
    document = geomatch.open("long.gpkg", widen="year").derive("growth", "income_2020 - income_2010")
    document.save("wide.gpkg")
    reopened = geomatch.open("wide.gpkg")
    assert reopened.frame.growth.tolist() == [1.25] * 9
    for source in ("long.gpkg", "wide.gpkg"):
        pd.testing.assert_frame_equal(replayed(reopened, monkeypatch, source), reopened.frame)
    reopened.derive("more", "growth * 2").save("wide.gpkg")
    with pytest.raises(GeomatchError, match="never written over"):
        document.save("long.gpkg", output_layer="long", overwrite=True)
    for saved in (document, document, reopened):
        saved.save("long.gpkg", overwrite=True)
    geomatch.save(document.frame, "long.gpkg", overwrite=True)
    pd.testing.assert_frame_equal(geomatch.read("long.gpkg", layer="long"), before)
    Path("long.csv").write_bytes(LONG.read_bytes())
    with pytest.raises(GeomatchError, match="never written over"):
        geomatch.open("long.csv", widen="year").save("long.csv", overwrite=True)


def test_long_zones_are_joined_by_location():
    frame = geomatch.open(grid_frame(3)[["code", "geometry"]]).join(long_layer(), by_location=True, widen="year").frame
    assert_widened(frame, long_layer(), "code", ["income", "CL"])


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"id": [1, 2, 1, 2], "year": [1, 1, 2, None]}, "empty in 1 row"),
        ({"id": [1, 2, 3, 4], "year": [1, 1, 1, 1]}, "1 different value"),
        ({"id": [1, 2, 1, 1], "rank": [1, 2, 2, 1], "year": [1, 1, 2, 2]}, "neither a shape nor any one column"),
        ({"id": [1, 2, 1, 2], "code": [1, 2, 2, 1], "year": [1, 1, 2, 2]}, "id, code could each name the places"),
    ],
)
def test_what_cannot_be_widened_is_refused(columns, message):
    with pytest.raises(GeomatchError, match=message):
        geomatch.open(pd.DataFrame(columns), widen="year")


def test_two_rows_for_one_place_and_time_are_named():
    long = pd.DataFrame({"id": [7, 8, 7, 8, 8], "year": [1, 1, 2, 2, 2], "v": range(5)})
    with pytest.raises(GeomatchError, match="several rows for 8 in 2"):
        geomatch.open(pd.DataFrame({"id": [7, 8]})).join(long, "id", widen="year")


def test_a_name_that_is_taken_loses_no_column():
    long = pd.DataFrame({"id": [7, 7], "year": [1, 2], "v": [3, 4], "V_1": [9, 9], "lists": [[1], [2]]})
    assert geomatch.open(long, widen="year").frame.iloc[0, :4].to_dict() == {"id": 7, "v_1_2": 3, "v_2": 4, "V_1": 9}


def test_numbers_with_a_stray_text_do_not_name_the_places(in_tmp):
    Path("long.csv").write_text(LONG.read_text().replace("10.0", "about ten"))
    assert geomatch.open("long.csv", widen="year").frame.value_2010[0] == "about ten"
