"""`geomatch robustness`."""

from typing import Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import print_json, working
from geomatch.clustering.method import DEFAULT_SEED


@app.command("robustness")
@o.taking(o.SOURCE)
def _robustness(
    file: o.File = None,
    *,
    indicator: Annotated[str | None, Option(metavar="A", help="A clustering that geomatch made.")] = None,
    runs: Annotated[int, Option(metavar="N", help="How many times to rerun it.")] = 50,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same result.")] = DEFAULT_SEED,
    name: Annotated[str | None, Option(metavar="NAME", help="Of the rows' scores. Default: A_ROBUST.")] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Whether one clustering survives reruns on disturbed data."""
    from geomatch.api.robustness import rerun
    from geomatch.cli.tables import print_table
    from geomatch.formatting import decimals, number
    from geomatch.workspace.robustness import KEY

    with working() as reporting:
        source, found, _ = rerun(file, indicator, runs, seed, name, output, overwrite, **options, **reporting)
    title = source.document.name(found.indicator)
    if json:
        overall = {"ari": found.ari.value, "noise": found.ari.noise, "beyond_noise": found.ari.beyond_noise}
        print_json({"indicator": title, "runs": runs, "failed": found.failed, **overall, "clusters": found.records()})
        return
    print(found.summary(title), end="\n\n")
    rows = (
        [one.label, number(one.size), decimals(one.jaccard.value), decimals(one.jaccard.noise), one.reading]
        for one in found.clusters
    )
    print_table(["Cluster", "Size", "Jaccard", "Noise", "Reading"], rows)
    print(f"\n{KEY}")
