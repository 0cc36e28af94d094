"""`geomatch profile`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from geomatch.cli import options as o
from geomatch.cli.app import app
from geomatch.cli.console import note, print_json, working

if TYPE_CHECKING:
    from geomatch.api.profile import ClusterProfiles
    from geomatch.workspace.profiles import Profile


@app.command("profile")
@o.taking(o.WEIGHTS, o.SOURCE)
def _profile(
    file: o.File = None,
    *,
    indicator: Annotated[str | None, Option(metavar="A", help="The clustering to describe.")] = None,
    variables: Annotated[str, Option(metavar="X,Y", help="Describe by these. Default: its own variables.")] = "",
    outcomes: Annotated[str, Option(metavar="Y,Z", help="Variables it was not made from, for R² against chance.")] = "",
    weight_by: o.WeightBy = None,
    name_clusters: Annotated[bool, Option("--name-clusters", help="Save the descriptions as names, with -o.")] = False,
    save_names: Annotated[bool, Option("--save-names", help="Add a column of the clusters' names, with -o.")] = False,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """What each cluster is like, and what the clusters explain."""
    from geomatch.api.profile import profile

    options |= {"weight_by": weight_by, "name_clusters": name_clusters, "output": output, "overwrite": overwrite}
    with working() as reporting:
        found = profile(file, indicator, variables, outcomes=outcomes, save_names=save_names, **options, **reporting)
    if json:
        print_json(found.facts())
    else:
        _print(found)
    if output:
        note(f"Saved {output}.")


def _print(found: "ClusterProfiles") -> None:
    from geomatch.cli.tables import print_table
    from geomatch.formatting import number
    from geomatch.workspace.profiles import OVERALL, STATISTICS

    def print_figures(profile: "Profile", statistic: str, title: str) -> None:
        print()
        rows = zip(profile.variables, profile.figures(statistic).T, strict=True)
        print_table([title + profile.weighted, *labels], ([name, *map(number, values)] for name, values in rows))

    own, others = found.of_variables, found.of_outcomes
    labels = [*own.labels.texts, OVERALL]
    columns: dict[str, list[str]] = {own.name: [*own.cluster_names, OVERALL], "Rows": [*map(number, own.sizes)]}
    if own.totals is not None:
        columns[f"Sum of {own.weighting}"] = [*map(number, own.totals)]
    if own.variables:
        width = max(map(len, own.descriptions))
        columns["Description".ljust(width)] = [text.ljust(width) for text in [*own.descriptions, ""]]
    print_table(list(columns), zip(*columns.values(), strict=True))
    for statistic, title in STATISTICS.items() if own.variables else ():
        print_figures(own, statistic, title)
    if others.explained:
        print_figures(others.profile, "means", "Means of the outcomes")
        print()
        for name, explained in others.explained.items():
            print(f"{name}: {explained.text}")
