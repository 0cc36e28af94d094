"""The verbs. Each imports its part of the API when it runs."""

from typing import Annotated, Any

import typer
from typer import Option

from geomatch.cli import options as o
from geomatch.cli.console import note, print_json, working

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"geomatch {version('geomatch')}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Compare clusterings of one map.

    `geomatch [FILE | --sample ceara]` opens the window. The commands need none.
    """


@app.command("open", hidden=True)
@o.taking(o.SOURCE, o.WEIGHTS)
def _open(file: o.File = None, **options: Any) -> None:
    """Open the window."""
    from geomatch.gui.launch import launch

    launch(file, {key: value for key, value in options.items() if value})


@app.command("compare")
@o.taking(o.SOURCE)
def _compare(
    file: o.File = None,
    *,
    indicators: o.Indicators = None,
    indices: Annotated[str, Option(metavar="A,B", help="Of ari, nid, ami, homogeneity and completeness.")] = "ari,nid",
    weight_by: o.WeightBy = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """ARI and NID of every pair of indicators."""
    from geomatch.api.compare import compared, facts
    from geomatch.cli.tables import print_comparison

    with working() as reporting:
        found = compared(file, indicators, indices, weight_by, **options, **reporting)
    if json:
        print_json({"indicators": found.names, **found.matrices, "n": found.n, **facts(found)})
    else:
        print_comparison(found)


@app.command("match")
@o.taking(o.SOURCE)
def _match(
    file: o.File = None,
    *,
    origin: Annotated[str, Option(metavar="A", help="The Origin Cluster Indicator.")],
    target: Annotated[str, Option(metavar="B", help="The Target Cluster Indicator.")],
    cluster: Annotated[list[str], Option(metavar="2[,3]", help="The origin's clusters to follow.")],
    name: Annotated[str | None, Option(metavar="CL_COM", help="The new variable's name.")] = None,
    weight_by: o.WeightBy = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Where clusters of one indicator lie in another."""
    from geomatch.api.match import matched
    from geomatch.cli.tables import print_match

    with working() as reporting:
        _, found, name, _ = matched(
            file, origin, target, cluster, name, weight_by, output, overwrite, **options, **reporting
        )
    if json:
        print_json({"name": name, **found.facts()})
    else:
        print_match(found)
    if output:
        note(f"Saved {name} in {output}.")


@app.command("cluster")
@o.taking(o.METHOD, o.WEIGHTS, o.SOURCE)
def _cluster(
    file: o.File = None,
    *,
    method: o.Method,
    variables: o.MethodVariables,
    name: Annotated[str | None, Option(metavar="CL", help="The new variable's name.")] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Make clusterings, by one or more methods."""
    from geomatch.api.cluster import clustered
    from geomatch.api.parameters import split_options
    from geomatch.cli.tables import print_run

    parameters, rest = split_options(options)
    with working() as reporting:
        runs = clustered(file, method, variables, parameters, name, output, overwrite, **rest, **reporting)[2]
    if json:
        print_json({"runs": runs})
    else:
        for run in runs:
            print_run(run)
    if output:
        note(f"Saved {', '.join(run['name'] for run in runs)} in {output}.")


@app.command("validate")
@o.taking(o.WEIGHTS, o.SOURCE)
def _validate(
    file: o.File = None,
    *,
    indicator: Annotated[str | None, Option(metavar="A", help="The clustering to judge.")] = None,
    memberships: o.Memberships = None,
    fuzzifier: o.Fuzzifier = None,
    variables: o.Variables = None,
    standardize: o.Standardize = "z",
    sample_rows: o.SampleRows = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Spatial measures, silhouettes and other indices."""
    from geomatch.api.validate import validated
    from geomatch.cli.tables import print_validation

    with working() as reporting:
        found = validated(
            file, indicator, variables, memberships, fuzzifier, standardize, sample_rows, **options, **reporting
        )[1]
    if json:
        scores = found.scores
        more = {"undefined": scores.undefined, "standard_errors": scores.errors}
        print_json({"indicator": found.name, "overall": scores.overall, "clusters": found.cluster_records(), **more})
    else:
        print_validation(found)


@app.command("sweep")
@o.taking({name: option for name, option in o.METHOD.items() if name != "start"}, o.WEIGHTS, o.SOURCE)
def _sweep(
    file: o.File = None,
    *,
    method: o.Method,
    variables: o.MethodVariables,
    sample_rows: o.SampleRows = None,
    json: o.Json = False,
    **options: Any,
) -> None:
    """The validity indices over a range of k."""
    from geomatch.api.parameters import split_options
    from geomatch.api.sweep import swept
    from geomatch.cli.tables import print_sweep

    parameters, rest = split_options(options)
    with working() as reporting:
        found = swept(
            file, method, variables, parameters | {"k": parameters["k"] or "2..9"}, sample_rows, **rest, **reporting
        )
    if json:
        print_json(
            {"method": found.method.name, "runs": found.records(), "best": found.verdicts(), "notes": found.notes}
        )
    else:
        print_sweep(found)


@app.command("weights")
@o.taking(o.WEIGHTS, o.SOURCE)
def _weights(
    file: o.File = None,
    *,
    output: Annotated[str | None, Option("--output", "-o", metavar="OUT.gal", help="Write a GAL file.")] = None,
    key: Annotated[str | None, Option(metavar="COLUMN", help="Its ids. Default: row numbers.")] = None,
    overwrite: o.Overwrite = False,
    json: o.Json = False,
    **options: Any,
) -> None:
    """Count links, components and islands, and write GAL."""
    from geomatch.api.neighbours import describe, facts, write_gal
    from geomatch.api.source import load

    with working() as reporting:
        source = load(file, **options, **reporting)
        graph = source.document.graph(source.progress)
        if output:
            write_gal(source.document, output, key, overwrite)
    if json:
        print_json({"weights": source.document.weights().name, **facts(graph)})
    else:
        typer.echo(f"{source.document.weights().name}: {describe(graph)}")


@app.command("report")
@o.taking(o.WEIGHTS, o.SOURCE)
def _report(
    file: o.File = None,
    *,
    output: Annotated[str, Option("--output", "-o", metavar="OUT.html", help="The page to write.")],
    indicators: o.Indicators = None,
    variables: o.Variables = None,
    memberships: o.Memberships = None,
    fuzzifier: o.Fuzzifier = None,
    standardize: o.Standardize = "z",
    weight_by: o.WeightBy = None,
    sample_rows: o.SampleRows = None,
    overwrite: o.Overwrite = False,
    **options: Any,
) -> None:
    """One HTML page with maps, agreement and validity."""
    from geomatch.api.report import report

    judging: dict[str, Any] = {
        "variables": variables,
        "memberships": memberships,
        "fuzzifier": fuzzifier,
        "standardize": standardize,
    }
    with working() as reporting:
        report(
            file,
            output,
            indicators,
            weight_by=weight_by,
            sample_rows=sample_rows,
            overwrite=overwrite,
            **judging | options | reporting,
        )
    note(f"Wrote {output}.")
