"""Unrelated clusterings are their own oracle: their mean is the true level, and each small p is a false alarm."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest

import geomatch
from geomatch.analysis.chance import chances
from geomatch.analysis.robustness import ari_with_reruns, latest_robustness
from geomatch.api.loading import load
from geomatch.cli.main import main
from tests.support import DATA, city, grid_frame, squares

SIDE = 14
XY = np.column_stack(np.divmod(np.arange(SIDE * SIDE), SIDE)[::-1]) / SIDE


def layer(clusterings, **columns):
    named = {f"CL{i + 1}": codes for i, codes in enumerate(clusterings)}
    return gpd.GeoDataFrame(named | columns, geometry=squares(SIDE, SIDE), crs=32632)


def quintiles(values):
    return np.searchsorted(np.quantile(values, [0.2, 0.4, 0.6, 0.8]), values)


def error_and_alarms(data, index="ari", **options):
    result = geomatch.compare(data, draws=59, notify=lambda note: None, **options)
    pairs = np.triu_indices(len(result), 1)
    observed, level, p = (result[key].to_numpy()[pairs] for key in (index, f"{index}_chance", f"{index}_p"))
    return abs(np.mean(level - observed)), np.mean(p <= 0.05)


def rates(count):
    rng = np.random.default_rng(0)
    people = np.ceil(1000 * rng.lognormal(0, 1.5, len(XY)))
    values = [rng.poisson(people * 0.003) / people for _ in range(count + 1)]
    return layer(map(quintiles, values[1:]), TotPop90=people, rate=values[0])


@pytest.mark.parametrize("index", ["ari", "nid"])
@pytest.mark.parametrize("degrees", [False, True])
def test_bands_that_run_one_way_are_not_related_by_that(index, degrees):
    rng = np.random.default_rng(1)
    across = XY @ [0.5, 0.87]
    frame = layer(
        np.searchsorted(np.sort(rng.uniform(0.1, 1.2, 5)), across + rng.normal(0, 0.03, len(XY))) for _ in range(12)
    )
    error, alarms = error_and_alarms(frame.to_crs(4326) if degrees else frame, index)
    assert error < 0.07
    assert alarms <= 0.08


@pytest.mark.parametrize("options", [{"population": "TotPop90"}, {"weight_by": "TotPop90"}])
@pytest.mark.parametrize("is_table", [False, True])
def test_rates_in_small_places_are_not_related_by_that(options, is_table):
    data = pd.DataFrame(rates(12).drop(columns="geometry")) if is_table else rates(12)
    assert error_and_alarms(data)[1] > 0.5
    for index in ("ari", "nid"):
        error, alarms = error_and_alarms(data, index, **options)
        assert error < 0.03
        assert alarms <= 0.08


def test_plans_of_equal_population_are_not_related_by_that():
    plans = gpd.read_file(DATA / "towns.geojson").merge(pd.read_csv(DATA / "plans.csv"))
    error, alarms = error_and_alarms(plans, population="pop")
    assert error < 0.05
    assert alarms <= 0.08


def test_plans_on_a_long_map_are_not_related_by_having_little_choice():
    rng = np.random.default_rng(2)
    shapes = gpd.GeoSeries(squares(40, 4), crs=32632)
    x, y = shapes.centroid.get_coordinates().to_numpy().T
    people = rng.lognormal(0, 0.3, len(x)) * np.where(x < 8, 10, 1)
    plans = {}
    for number in range(10):
        order = np.argsort(x + y * rng.normal(0, 1.5) + rng.normal(0, 0.2, len(x)))
        plans[f"CL{number}"] = np.floor(4 * (np.cumsum(people[order]) - 0.01) / people.sum())[np.argsort(order)]
    error, alarms = error_and_alarms(gpd.GeoDataFrame(plans | {"pop": people}, geometry=shapes), population="pop")
    assert error < 0.08
    assert alarms <= 0.08


def test_gradients_around_a_dense_city_are_not_related_by_its_far_places():
    rng = np.random.default_rng(3)
    shapes = gpd.GeoSeries(city(200), crs=32632)
    xy = shapes.centroid.get_coordinates().to_numpy()
    slopes = [xy @ rng.normal(size=2) for _ in range(16)]
    classes = {f"CL{i}": quintiles(slope / slope.std() + rng.normal(0, 0.3, len(xy))) for i, slope in enumerate(slopes)}
    error, alarms = error_and_alarms(gpd.GeoDataFrame(classes, geometry=shapes))
    assert error < 0.03
    assert alarms <= 0.08


def test_the_ceiling_goes_while_other_rows_are_compared(in_tmp):
    document = geomatch.open(grid_frame(), notify=len).cluster("hierarchical", "u,v", 3, name="made")
    geomatch.robustness(document, "made", runs=2, output="a.gpkg")
    made = load("a.gpkg").document
    assert ari_with_reruns(made, made.find("made")) == latest_robustness(made, made.find("made")).ari.value
    part = load("a.gpkg", where="made != 1").document
    assert ari_with_reruns(part, part.find("made")) is None


def test_an_outcome_that_is_a_rate_allows_for_population():
    frame = rates(1)
    people = frame["TotPop90"].to_numpy()
    frame["CL1"] = np.where(people < np.quantile(people, 0.1), np.arange(len(frame)) % 5, 5)
    rng = np.random.default_rng(2)
    outcomes = {f"y{i}": rng.normal(0, people**-0.5) for i in range(30)}

    def alarms(**options):
        profile = geomatch.profile(
            frame.assign(**outcomes), "CL1", "rate", outcomes=list(outcomes), notify=lambda note: None, **options
        )
        return (profile.outcomes["p"] <= 0.05).sum()

    assert alarms() > 15
    assert alarms(population="TotPop90") <= 3


def test_the_population_is_the_named_column_or_the_weighting_or_the_bound():
    frame = grid_frame(8)
    document = geomatch.open(frame, derive="homes=600 - pop").cluster("azp", ["u"], 3, balance="homes=20%", name="CLd")

    def levels(data, indicators="CLa,CLd", **options):
        result = geomatch.compare(data, indicators, draws=19, notify=lambda note: None, **options)
        return result["ari_chance"].loc["CLa", "CLd"], result.attrs["chance_notes"][0]

    bounded, basis = levels(document)
    assert basis.endswith("It allows for nearness, direction and population (homes).")
    assert bounded == levels(document.frame, population="homes")[0] != levels(document.frame)[0]
    among_others, basis = levels(document, "CLa,CLb,CLd")
    assert among_others == bounded
    assert "where a clustering has a floor, ceiling or balance on it" in basis
    assert "population (pop)" in levels(document, weight_by="pop")[1]
    assert "population (code)" in levels(document, weight_by="pop", population="code")[1]
    assert "population (dwellings)" in levels(document.rename("homes", "dwellings"))[1]
    assert "but not for population" in levels(document.delete("dwellings"))[1]


def test_the_order_of_the_rows_does_not_matter_with_a_population():
    frame = rates(2)
    frame.geometry = frame.centroid[np.arange(len(frame)) // 2 * 2].to_numpy()
    frame.loc[::9, "CL1"] = None
    first, second = (
        geomatch.compare(rows, draws=19, population="TotPop90", notify=lambda note: None)
        for rows in (frame, frame.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize(
    ("names", "likely"),
    [
        (["pop_black", "Total population"], "Total population"),
        (["PO90", "PopDens", "pct_pop", "popcorn", "pop_per_km2"], "PO90"),
        (["POP2010"], "POP2010"),
        (["income"], None),
    ],
)
def test_a_column_that_looks_like_a_population_is_named(names, likely):
    frame = grid_frame()
    people = frame.pop("pop")
    frame = frame.assign(**{name: people * (i + 1) for i, name in enumerate(names)})
    notes = []
    geomatch.compare(frame, draws=19, notify=notes.append)
    assert [note.partition(" looks like")[0] for note in notes if "population=" in note] == ([likely] if likely else [])


def test_the_command_names_the_flag_until_it_is_given(in_tmp, capsys):
    rates(2).to_file("a.gpkg")

    def printed(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main(["compare", "a.gpkg", "--draws", "19", *arguments])
        return " ".join("".join(capsys.readouterr()).split())

    assert "Allow for it with --population TotPop90" in printed()
    text = printed("--population", "TotPop90")
    assert "population (TotPop90)" in text
    assert "looks like" not in text


def test_whole_districts_have_the_level_of_a_file_of_their_rows():
    frame = grid_frame(9).drop(columns="pop")
    inside = geomatch.compare(frame, where="CLb != 1", draws=19)
    alone = geomatch.compare(frame[frame["CLb"] != 1], draws=19)
    assert inside["ari_p"].notna().sum().sum() == 6
    pd.testing.assert_frame_equal(inside, alone)
    for where in "CLb != 1 and u > 2", "CLb != 1 and CLc > 0", "CLb != 1 or CLa == CLc":
        result = geomatch.compare(frame, "CLb,CLc", where=where, draws=19, notify=lambda note: None)
        assert result["ari_p"].isna().all(axis=None)


def test_only_the_given_pairs_are_drawn():
    document = load(grid_frame()).document
    a, b, c = columns = document.find_all("CLa,CLb,CLc")
    some = chances(document, columns, draws=19, pairs=[(a, b), (c, a)])
    assert set(some.pairs) == {frozenset((a, b)), frozenset((a, c))}
    assert some.level(a, c, "ari").mean == chances(document, columns, draws=19).level(a, c, "ari").mean


def test_shuffled_census_data_has_no_stable_cluster():
    georgia = geomatch.open(sample="georgia").frame
    variables = ["TotPop90", "PctBach", "PctFB"]
    findings = 0
    for seed in range(6):
        rng = np.random.default_rng(seed)
        shuffled = georgia.assign(**{name: rng.permutation(georgia[name]) for name in variables})
        result = geomatch.robustness(geomatch.open(shuffled).cluster("schc", variables, 4), runs=24)
        findings += result.beyond_noise or "stable" in result.clusters["reading"].tolist()
    assert findings <= 1


def test_a_smooth_slope_has_no_regions():
    rng = np.random.default_rng(3)
    hills = {name: np.sin(XY @ rng.normal(0, 3, 2)) + rng.normal(0, 0.05, len(XY)) for name in "uv"}
    assert not geomatch.robustness(
        geomatch.open(layer([], **hills)).cluster("schc", ["u", "v"], 3), runs=24
    ).beyond_noise


def test_a_saved_robustness_says_which_noise_it_was_held_against(in_tmp):
    geomatch.robustness(geomatch.open(grid_frame()).cluster("schc", ["u", "v"], 3, name="CL"), "CL", 4, output="a.gpkg")
    document = load("a.gpkg").document
    assert "noise with the data's skew and smoothness" in latest_robustness(document, document.find("CL")).summary("CL")


def test_outcomes_say_what_their_level_allows_for():
    notes = []
    profile = geomatch.profile(grid_frame(), "CLa", "u", outcomes="v", notify=notes.append)
    assert "but not for population" in profile.of_outcomes.allowance
    assert any('`population="pop"`' in note for note in notes)
    profile = geomatch.profile(grid_frame(), "CLa", "u", outcomes="v", population="pop")
    assert "population (pop)" in profile.of_outcomes.allowance


def test_a_level_is_the_same_whichever_of_the_pair_came_first():
    """It is remembered for both orders, so a view would otherwise depend on what was asked before."""
    levels = []
    for names in ("CLa,CLb", "CLb,CLa"):
        document = load(grid_frame(8)).document
        pair = document.find_all(names)
        levels.append([chances(document, pair, draws=19).level(*pair, index) for index in ("ari", "nid")])
    for first, second in zip(*levels, strict=True):
        assert (first.mean, first.draws.tolist()) == (second.mean, second.draws.tolist())
