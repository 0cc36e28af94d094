"""The chart that a record stands for."""

from collections.abc import Collection
from dataclasses import replace

from geomatch.analysis import scoring
from geomatch.analysis.chance import chances
from geomatch.analysis.comparison import comparison, indicators_or_default
from geomatch.analysis.outcomes import chosen_outcomes, outcomes
from geomatch.analysis.profiles import needed_variables, profile
from geomatch.analysis.ranking import ranking
from geomatch.analysis.robustness import last_rerun
from geomatch.analysis.validation import validation
from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId
from geomatch.document import charts
from geomatch.document.document import Document
from geomatch.document.state import Weighting, weights_in_words
from geomatch.render.charts.agreement import agreement_chart
from geomatch.render.charts.chance import pair_chart
from geomatch.render.charts.crosstab import crosstab_chart
from geomatch.render.charts.drawing import Chart, Drawn
from geomatch.render.charts.flow import flow_chart
from geomatch.render.charts.outcomes import outcome_chart
from geomatch.render.charts.profile_kinds import KINDS, profile_chart_of
from geomatch.render.charts.ranking import ranking_chart
from geomatch.render.charts.robustness import robustness_chart
from geomatch.render.charts.silhouette import silhouette_chart
from geomatch.render.charts.sweep import curves_chart
from geomatch.render.charts.tradeoff import tradeoff_chart
from geomatch.render.charts.validity import validity_chart
from geomatch.results.sweep import CompactnessResult, SweepResult
from geomatch.stats.ground import DRAWS
from geomatch.steps.robustness import Rerun
from geomatch.steps.sweep import Sweep
from geomatch.steps.tradeoff import SweepCompactness


def chart_of(
    document: Document,
    spec: charts.ChartSpec,
    weighting: Weighting | None,
    named_elsewhere: Collection[ColumnId],
    progress: Progress,
) -> Chart:
    """A profile leaves out the long names of the indicators that are `named_elsewhere` in its figure."""
    match spec:
        case Drawn():
            return spec.chart
        case charts.ProfileChart():
            show = find_name(spec.show, KINDS, "A profile", "view")
            variables = needed_variables(document, spec.indicator, spec.variables)
            described = profile(document, spec.indicator, variables, weighting, progress)
            return profile_chart_of(document, described, show, named=spec.indicator not in named_elsewhere)
        case charts.OutcomesChart():
            return _outcomes(document, spec, weighting, progress)
        case charts.AgreementChart():
            return _agreement(document, spec, weighting, progress)
        case charts.ChanceChart():
            return pair_chart(document, (spec.a, spec.b), spec.index, weighting, progress)
        case charts.CrosstabChart():
            return crosstab_chart(document, spec.origin, spec.target, spec.values, weighting)
        case charts.FlowChart():
            return flow_chart(document, indicators_or_default(document, spec.indicators or None, 2, "A flow diagram"))
        case charts.ValidityChart():
            return _validity(document, spec, progress)
        case charts.SilhouetteChart():
            recipe = spec.recipe or scoring.needed_recipe(document, spec.indicator)
            scores = scoring.scores(document, spec.indicator, recipe, progress=progress)
            return silhouette_chart(document, spec.indicator, scores, spec.measure)
        case charts.RobustnessChart():
            if (entry := last_rerun(document, spec.indicator)) is None:
                raise GeomatchError(f"{document.name(spec.indicator)} has no robustness step that is up to date.")
            return robustness_chart(document, Rerun(spec.indicator).result(document, entry).robustness)
        case charts.SweepChart():
            return sweep_chart(_last_sweep(document))
    raise AssertionError(f"{spec} has no chart")


def sweep_chart(result: SweepResult | CompactnessResult) -> Chart:
    """The curves of a sweep over k, or fit against shape for one over compactness."""
    if isinstance(result, SweepResult):
        return curves_chart(result.curves, result.notes)
    return tradeoff_chart(result.tradeoff, result.notes)


def _last_sweep(document: Document) -> SweepResult | CompactnessResult:
    for entry in reversed(document.state.history):
        if isinstance(entry.step, Sweep | SweepCompactness):
            return entry.step.result(document, entry)
    raise GeomatchError("No sweep has been run on this layer. Run one with `method=` and `variables=`.")


def _outcomes(document: Document, spec: charts.OutcomesChart, weighting: Weighting | None, progress: Progress) -> Chart:
    chosen = spec.outcomes or chosen_outcomes(document)
    if not chosen:
        raise GeomatchError("There is no outcome to show. Name some with `outcomes=`.")
    explained = outcomes(document, spec.indicator, chosen, weighting, progress)
    if spec.show is None:
        return outcome_chart(explained)
    show = find_name(spec.show, KINDS, "A profile", "view")
    return profile_chart_of(document, explained.profile, show, " of the outcomes")


def _agreement(
    document: Document, spec: charts.AgreementChart, weighting: Weighting | None, progress: Progress
) -> Chart:
    indices = list(dict.fromkeys(filter(None, [*spec.indices, spec.index]))) or None
    draws = DRAWS if spec.draws is None else spec.draws
    if spec.reference:
        ranked = ranking(document, spec.reference, spec.indicators or None, indices, weighting, progress)
        if spec.chance and ranked.first.can_be_tested:
            ranked = ranked.with_chances(document, weighting, draws, progress)
        return ranking_chart(ranked, (spec.index or next(iter(ranked.first.matrices))).strip().lower())
    pairs = comparison(document, spec.indicators or None, indices, weighting, progress)
    if spec.chance and pairs.can_be_tested:
        pairs = replace(pairs, chances=chances(document, pairs.columns, weighting, draws, progress))
    if spec.by_similarity:
        pairs = pairs.by_similarity()
    return agreement_chart(pairs, (spec.index or next(iter(pairs.matrices))).strip().lower())


def _validity(document: Document, spec: charts.ValidityChart, progress: Progress) -> Chart:
    indicators = indicators_or_default(document, spec.indicators or None, 1, "Judging")
    results = [
        validation(document, indicator, progress=progress.step(i, len(indicators)))
        for i, indicator in enumerate(indicators)
    ]
    is_spatial = any("join_count_ratio" in result.scores.overall for result in results)
    return validity_chart(results, weights_in_words(document.weights().name) if is_spatial else "")
