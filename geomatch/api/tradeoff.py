"""Running a region method over a range of compactness, to see what shape costs."""

from dataclasses import asdict

import pandas as pd

from geomatch.api.cluster import split_options
from geomatch.api.given import Data, Names
from geomatch.api.save import Output, check_output, write
from geomatch.api.source import load
from geomatch.steps.tradeoff import SweepCompactness
from geomatch.workspace.tradeoff import Compromise, Tradeoff


def traded(
    data: Data | None, method: str, variables: Names, output: Output | None, overwrite: bool, **options: object
) -> tuple[Tradeoff, list[str]]:
    """The points of a sweep over compactness, and its notes."""
    settings, shared = split_options(options)
    if settings.get("k") == "2..9":  # what a sweep over k takes by default
        del settings["k"]
    source = load(data, **shared)
    step = SweepCompactness.from_keywords(source.document, {**settings, "method": method, "variables": variables})
    if output is not None:
        check_output(source.document, output, overwrite)
    entry = source.do(step)
    if output is not None:
        write(source.finished(), output, overwrite=overwrite, progress=source.progress)
    assert isinstance(entry.outcome, Tradeoff)
    return entry.outcome, list(entry.notes)


def tradeoff_frame(found: Tradeoff, notes: list[str]) -> pd.DataFrame:
    """A row for each compactness."""
    frame = pd.DataFrame(map(asdict, found.points)).set_index("compactness").astype({"ipq": float})
    frame.attrs = {"title": found.title, "notes": notes}
    return frame


def tradeoff_of(frame: pd.DataFrame) -> Tradeoff:
    """The reverse of `tradeoff_frame`."""
    rows = frame[["k", "bss_tss", "join_count_ratio", "ipq"]].itertuples()
    points = (Compromise(value, k, fit, ratio, None if pd.isna(ipq) else ipq) for value, k, fit, ratio, ipq in rows)
    return Tradeoff(frame.attrs.get("title", "Regions"), tuple(points))
