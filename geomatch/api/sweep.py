"""Running a method over a range of k, to see which k the indices prefer."""

import pandas as pd

from geomatch.api.cluster import Ks, needs_shapes, split_options
from geomatch.api.given import Data, Names
from geomatch.api.save import Output, check_output, save_result
from geomatch.api.source import load
from geomatch.api.tradeoff import traded, tradeoff_frame
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import several_values
from geomatch.workspace.curves import Curves


def swept(
    data: Data | None,
    method: str,
    variables: Names,
    sample_rows: int | None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: object,
) -> tuple[Curves, list[str]]:
    """The curves of a sweep, and its notes."""
    robustness = options.pop("robustness", None)
    settings, shared = split_options(options)
    source = load(data, geometry=output is not None or needs_shapes(method), **shared)
    keywords = {**settings, "method": method, "variables": variables, "sample_rows": sample_rows}
    step = Sweep.from_keywords(source.document, keywords | {"robustness": robustness})
    if output is not None:
        check_output(source.document, output, overwrite, source.output_layer)
    entry = source.do(step)
    if output is not None:
        save_result(source, output, overwrite)
    assert isinstance(entry.outcome, Curves)
    return entry.outcome, list(entry.notes)


def sweep(
    data: Data | None = None,
    method: str = "kmeans",
    variables: Names = (),
    k: Ks = "2..9",
    *,
    sample_rows: int | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    **options: object,
) -> pd.DataFrame:
    """The indices for each k and, for `fcm`, each of a list of fuzzifiers. `attrs["best"]` has what each prefers.

    It takes the options of `cluster`. `sample_rows` estimates the silhouettes, and `output` saves the sweep.
    `robustness`, a number of reruns or True for 20, adds each k's mean ARI with its reruns, and that of `noise`.

    With several values of `compactness`, such as `"0..1"`, and one k, it gives the fit and the shape at each of those.
    """
    if several_values(options.get("compactness")):
        return tradeoff_frame(*traded(data, method, variables, output, overwrite, k=k, **options))
    curves, notes = swept(data, method, variables, sample_rows, output, overwrite, k=k, **options)
    result = pd.DataFrame(curves.records()).set_index([*curves.series[0].settings, "k"])
    result.attrs = {"best": curves.verdicts(), "notes": notes, "method": curves.method.kind}
    return result
