import numpy as np
import pyarrow as pa
import pytest

from geomatch.document.values import Values
from geomatch.stats import detect
from geomatch.stats.labels import encode
from geomatch.stats.missing import suspected_codes, without_codes


def column(values):
    return Values(pa.array(values))


LABELS = column([1, 2, 3, 4] * 25)


@pytest.mark.parametrize("name", ["CL", "CLskat", "cluster", "CLUSTER_ID", "km5", "hc_12", "SS_GROUP", "ZONE_ID"])
def test_clusterings_are_found_by_name(name):
    assert detect.is_clustering(name, LABELS)


@pytest.mark.parametrize("name", ["HC7984", "CLUSTER_SI", "CLUSTER_SIZE", "CLUSTERSIZ", "ClusterCou", "km2", "CLASS"])
def test_counts_and_measures_are_offered_but_not_ticked(name):
    assert detect.is_categorical(name, LABELS) and not detect.is_clustering(name, LABELS)


def test_initials_need_labels_that_are_numbered_as_clusters_are():
    assert not detect.is_clustering("HC60", column([0, 1, 2, 17] * 25))


def test_a_table_without_telling_names_ticks_its_categories_but_no_places():
    names = ["type", "result", "STATEFP", "state_code", "ST", "county", "name", "HC7984"]
    assert [name for name in names if detect.may_be_clustering(name, LABELS)] == ["type", "result"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([30000, 45000, -666666666], (-666666666,)),
        ([0, 30000, -999, -999, np.nan], (-999,)),
        ([1, 5, 9999, -99], (-99, 9999)),
        ([-5, 20, -9999], (-9999,)),
        (np.float32([1.5, 2, -99.9]), (-99.9,)),
        (np.float32([1.5, 2, -666666666]), (-666666666,)),
        ([30000, 45000, -99, -88], (-99, -88)),
        ([1, 5, 9998, 9999], (9998, 9999)),
        (np.float32([1.5, 2, np.finfo(np.float32).min]), (-3.4028235e38,)),
        ([-4, 800, -32768], (-32768,)),
        ([1, 8888, 9998, 9999, 12000], ()),
        ([*range(1, 10_000)], ()),
        ([*range(-9, 30)], ()),
        ([500, 9999, 1_600_000], ()),
        ([1, 9999, 32844], ()),
        ([-500, -99, 700], ()),
        ([1, 50, 99], ()),
        ([1, 2, 100_000_000], ()),
        ([np.nan], ()),
    ],
)
def test_missing_value_codes_are_told_from_true_nines(values, codes):
    values = np.asarray(values, float)
    assert suspected_codes(values) == codes
    assert suspected_codes(without_codes(values, codes)) == ()


def test_a_programs_word_for_missing_is_no_cluster_in_a_text_field():
    assert encode(pa.array(["1", "<Null>", "2", "NA"])).codes.tolist() == [0, 2, 1, 2]
    assert encode(pa.array(["EU", "NA"])).values == ["EU", "NA"]
    assert encode(pa.array(["rural", "<Null>", "urban", "#N/A"])).values == ["rural", "urban"]
