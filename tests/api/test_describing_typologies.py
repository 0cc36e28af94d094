"""The profiles, names, robustness and account of types over time, nested types and classified rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

import geomatch
from geomatch.core.errors import GeomatchError
from tests.support import snapshot


@pytest.fixture
def document():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"people": rng.uniform(1, 9, 60)})
    frame["pay60"] = 10 + 5 * (np.arange(60) < 20) + rng.normal(size=60)
    frame["pay70"] = 200 + 9 * (np.arange(60) < 25) + rng.normal(size=60)
    return geomatch.open(frame).cluster(variables="pay{t}", times="60,70", k=2)


def test_each_time_has_the_one_profile_of_all_times(document):
    long = pd.wide_to_long(document.frame.reset_index(), ["pay", "CL_"], "index", "time")
    weighted = (long.pay * long.people).groupby(long.CL_).sum() / long.people.groupby(long.CL_).sum()
    for indicator in ("CL_60", "CL_70"):
        described = geomatch.profile(document, indicator)
        assert list(described.means.pay) == pytest.approx(list(long.groupby("CL_").pay.mean()))
        assert list(described.clusters["size"]) == list(long.groupby("CL_").size())
        assert list(described.clusters.description) == ["low pay", "high pay"]
        assert list(geomatch.profile(document, indicator, weight_by="people").means.pay) == pytest.approx(
            list(weighted)
        )
    alone = geomatch.profile(document, "CL_60", "pay60").means.pay60
    assert list(alone) == pytest.approx(list(document.frame.groupby("CL_60").pay60.mean()))
    named = snapshot(document.name_clusters("CL_70"))
    assert named.cluster_names(named.find("CL_70")) == ["1 low pay", "2 high pay"]
    assert list(geomatch.profile(document.delete("CL_60"), "CL_70").means) == ["pay70"]


def test_robustness_is_refused_over_time_and_for_nested_types(document):
    document.cluster(variables="people", k=2, within="CL_60", name="G")
    for indicator, message in [("CL_60", "over time"), ("CL_70", "over time"), ("G", "nested")]:
        with pytest.raises(GeomatchError, match=message):
            geomatch.robustness(document, indicator)
    state = snapshot(document)
    assert state.column(state.find("G")).within is state.find("CL_60")


def test_another_scaling_replaces_that_of_the_fit(document):
    frame = document.cluster(variables="pay{t},people", times="60,70", k=2, name="T").frame
    judged = geomatch.validate(document, "T_70", standardize="none").overall
    assert np.ravel(judged["sil"])[0] == pytest.approx(silhouette_score(frame[["pay70", "people"]], frame.T_70))


def test_the_history_names_a_kept_fit_and_does_not_spell_it_out(document):
    other = geomatch.open(document.frame[["pay70"]]).classify("CL_70", using=document)
    assert "centres" not in str(other.history.settings.iloc[-1])
