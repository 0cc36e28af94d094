"""The history as the methods section of a report."""

import re
from collections.abc import Sequence
from dataclasses import replace

from geomatch.analysis.runs import Run, Runs
from geomatch.clustering.method import Method
from geomatch.core.errors import counted, for_window
from geomatch.core.formatting import decimals
from geomatch.core.records import ColumnId, record_to_plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.document.legends import spots_label
from geomatch.document.state import weights_in_words
from geomatch.results.hotspots import STATISTICS, SpotsFound
from geomatch.steps import catalogue
from geomatch.steps.cluster import Cluster
from geomatch.steps.derive import Derive
from geomatch.steps.hotspots import Hotspots
from geomatch.steps.join import Join
from geomatch.steps.opening import Open
from geomatch.steps.renumber import Renumber
from geomatch.steps.setting_text import in_full
from geomatch.steps.style import Restyle
from geomatch.steps.subset import Restrict
from geomatch.steps.sweep import Sweep

# These change no number, or the report says elsewhere what they settled.
_SILENT = (
    "add_context", "choose_indicators", "choose_outcomes", "colour_maps", "delete", "describe_by", "foreword",
    "geographies", "judge_on", "keep_figure", "label", "name_clusters", "project", "remove_context", "remove_figure",
    "rename", "show_sums", "weigh",
)  # fmt: skip
_IN_A_SENTENCE = {"hierarchical": "hierarchical clustering", "fcm": "fuzzy c-means", "gmm": "a Gaussian mixture"}
_SCALED = {
    "z": "standardised to z-scores",
    "mad": "centred and divided by their mean absolute deviation",
    "range": "scaled from 0 to 1",
    "none": "in their own units",
}


def methods(document: Document, columns: Sequence[ColumnId]) -> list[str]:
    """A paragraph for each step that these columns rest on, in order, with the labels that columns have now."""
    needed = set(document.sources(columns))
    paragraphs = []
    for old in document.state.history:
        entry = replace(old, names={column: document.label(column) for column in old.names})
        if entry.made and needed.isdisjoint(entry.made):
            continue
        if text := _paragraph(entry, needed):
            notes = _notes(entry)
            version = "" if entry.version == document.state.history[-1].version else f"In geomatch {entry.version}."
            paragraphs.append(
                " ".join(filter(None, [text, *map(for_window, notes), version, *entry.caveats(document.label)]))
            )
    return paragraphs


def _notes(entry: Entry) -> Sequence[str]:
    """Less what the paragraph says already."""
    notes = catalogue.further_notes(entry)
    if isinstance(entry.step, Join):
        return [re.split(" (?:New indicators|Other new columns):", note)[0] for note in notes]
    return () if isinstance(entry.step, Restrict) else notes


def _paragraph(entry: Entry, needed: set[ColumnId]) -> str:
    step = catalogue.step_of(entry)
    if step.kind in _SILENT or isinstance(step, Restyle):
        return ""
    if isinstance(step, Cluster) and isinstance(entry.outcome, Runs):
        runs = [run for run in entry.outcome.runs if not needed.isdisjoint(run.indicators)]
        return " ".join(_clustering(entry, step, run, entry.outcome.weights) for run in runs)
    if isinstance(step, Open):
        reading = catalogue.settings_text(entry)
        origin = "given as a data frame" if step.source.name == "layer" else f"read from {step.source.name}"
        return f"The layer was {origin}" + (f" ({reading})." if reading else ".")
    if isinstance(step, Join):
        return _join(entry, step, needed)
    if isinstance(step, Derive):
        return f"{entry.name(entry.made[0])} was derived as {step.expression.to_plain(entry.name)}."
    if isinstance(step, Restrict):
        if step.where:
            return f"The work that follows used only the rows where {step.where.to_plain(entry.name)}."
        if step.rows:
            return f"The work that follows used only {counted(step.rows.count, 'selected row')}."
        return "The work that follows used all rows."
    if isinstance(step, Renumber):
        copy, original, reference = map(entry.name, (entry.made[0], step.indicator, step.reference))
        return f"{copy} is {original}, with each cluster numbered as its counterpart in {reference} is."
    if isinstance(step, Hotspots) and isinstance(entry.outcome, SpotsFound):
        return _hot_spots(entry, step, entry.outcome)
    if isinstance(step, Sweep):
        on = f" on {step.recipe.describe(entry.name)}" if step.variables else ""
        return f"From {step.k[0]} to {step.k[-1]} clusters were tried with {_method(step.method)}{on}."
    settings = "" if step.kind in ("missing", "use_weights") else catalogue.further_sentences(entry)
    names = catalogue.further_names(entry)
    made = f"This made {_in_words(names)}." if 0 < len(names) < 9 else ""
    return " ".join(filter(None, [f"{catalogue.title(entry)}.", settings, made]))


def _join(entry: Entry, step: Join, needed: set[ColumnId]) -> str:
    taken = [entry.name(column) for column in entry.made if column in needed]
    settings = catalogue.settings(entry)
    how = "by location" if step.by_location else "by the order of the rows" if step.by_row_order else "on the index"
    if isinstance(keys := settings.get("on"), list):
        how = f"on {_in_words(list(map(str, keys)))}"
    widened = f" Its rows became columns by {step.reading.widen}." if step.reading.widen else ""
    return f"{_in_words(taken or ['Nothing'])} came from {step.table.name}, matched {how}.{widened}"


def _clustering(entry: Entry, step: Cluster, run: Run, weights: str | None) -> str:
    method = step.method
    names = step.recipe.names(entry.name)
    groups = counted(len(run.sizes), "region" if method.makes_regions else "cluster")
    subject = (
        f"The typology of {_in_words(list(map(entry.name, run.indicators)))}"
        if run.times
        else entry.name(run.indicator)
    )
    text = f"{subject} has {groups}, made by {_method(method)} on {run.rows_in_words}"
    text += f" from {_in_words(names)}, {_SCALED[step.standardize]}." if names else "."
    if run.times:
        scaled = ", each scaled on its own" if run.times[0].scaled_apart else ""
        text += f" The times {_in_words([time.name for time in run.times])} were clustered together{scaled}."
    if step.within:
        parents = _in_words(list(dict.fromkeys(map(entry.name, step.within))))
        text += f" Each cluster of {parents} was divided on its own, after the variables were scaled once."
    if run.components:
        share = sum(component.share for component in run.components)
        text += f" It used the first {counted(len(run.components), 'principal component')}, with {share:.1%} of the"
        text += " variance, standardised again." if step.whiten else " variance."
    if weights:
        text += f" Neighbours were given by {weights_in_words(weights)}."
    values = record_to_plain(method, entry.name)
    settings = []
    for name, parameter in method.parameters().items():
        if (value := values.get(name)) not in (None, []):
            words = in_full(value)
            settings.append(f"{parameter.title.lower()} = {parameter.choices.get(words, words)}")
    if settings:
        text += f" Settings: {'; '.join(settings)}."
    if "bss_tss_original" in run.fit:
        fits = decimals(run.fit["bss_tss"]), decimals(run.fit["bss_tss_original"])
        return f"{text} BSS/TSS was {fits[0]} on the components, and {fits[1]} on the variables."
    return f"{text} BSS/TSS was {decimals(run.fit['bss_tss'])}." if "bss_tss" in run.fit else text


def _hot_spots(entry: Entry, step: Hotspots, spots: SpotsFound) -> str:
    variables = _in_words([entry.name(variable) for variable in step.variable])
    indicators = _in_words([entry.name(indicator) for indicator in entry.made[::2]])
    subject = f"The hot spots of {variables}"
    if indicators != spots_label(variables):
        subject += f" ({indicators})"
    rule = "a false discovery rate of 5% on twice the" if step.significance == "fdr" else "0.05 on the one-sided"
    return (
        f"{subject} were found by {STATISTICS[step.statistic]}, with "
        f"{weights_in_words(spots.weights)} and {spots.draws:,} conditional permutations (seed {step.seed}). "
        f"Rows were marked at {rule} pseudo p."
    )


def _method(method: Method) -> str:
    """Its title in the middle of a sentence."""
    return _IN_A_SENTENCE.get(method.kind, method.title)


def _in_words(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
