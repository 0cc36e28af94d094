"""Applying the options that all verbs share, each as a step."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeGuard, Unpack

import pandas as pd

from geomatch.api.declaring import is_given
from geomatch.api.labelling import ignore_labels, share_legends
from geomatch.api.opening import open_source, reading_choices
from geomatch.api.options import MAPS, Names, Options
from geomatch.api.source import Data, Held, Named, Source, as_list, unwrapped
from geomatch.core.attachments import Attachment
from geomatch.core.errors import GeomatchError, counted
from geomatch.document.document import Document
from geomatch.document.expressions import needs_shapes
from geomatch.steps.geographies import MarkGeographies
from geomatch.steps.label import label_steps
from geomatch.steps.missing import missing_steps
from geomatch.steps.population import UsePopulation
from geomatch.steps.subset import Restrict
from geomatch.steps.weights import UseWeights


def load(
    data: Data | None,
    *,
    geometry: bool = True,
    named: Named = (),
    original: bool = False,
    tell_subset: bool = True,
    **options: Unpack[Options],
) -> Source:
    """Open `data` and apply the shared options to it, each as a step.

    Without `geometry`, the shapes are read only where a stored document has them. `named` are the columns that the verb
    takes as indicators, so that `ignore` reaches them too. With `original`, what a document added is left out.
    With `tell_subset`, a subset that was saved with the file gets a note.
    """
    weights = options.get("weights")
    geometry = geometry or any(is_given(options.get(name)) for name in ("weights", "by_location", *MAPS))
    geometry = geometry or any(map(needs_shapes, _expressions(options)))
    source = open_source(data, geometry, original, options)
    source.document.memos.notify = source.notify
    tables = options.get("join")
    keywords = {key: options.get(key) for key in ("on", "by_row_order", "by_location")}
    if tables is not None:
        from geomatch.steps.join import Join

        keywords |= {"columns": options.get("join_columns"), **reading_choices(options, "join_")}
        for table in tables if _are_tables(tables, len(source.document)) else [tables]:
            source.do(Join.from_keywords(source.document, {"table": unwrapped(table), **keywords}))
    if (missing := options.get("missing")) is not None:
        for step in missing_steps(source.document.whole, missing):
            source.do(step)
    if weights is not None:
        source.do(UseWeights.of(weights, options.get("weights_key")))
    if (ignore := options.get("ignore")) is not None:
        ignore_labels(source, ignore, named)
    _display(source, options)
    subset = source.document.state.subset
    if tell_subset and subset and options.get("where") is None and not isinstance(data, Held):
        rows = f"{subset.rows.count:,} of {counted(len(source.document), 'row')}"
        source.notify(f'A subset is on: {rows}, {subset.description}. Lift it with `where="all"`.')
    _restrict(source, options.get("where"), _formulas(options.get("derive")), options.get("per_row"))
    if (same_legend := options.get("same_legend")) is not None:
        share_legends(source, same_legend)
    for labelling in label_steps(source.document, options.get("labels"), options.get("label")):
        source.do(labelling)
    if (population := options.get("population")) is not None:
        source.do(UsePopulation(None if population == "none" else source.document.find(population)))
    return source


def _expressions(options: Options) -> Iterator[str]:
    """The texts among the options that may hold an expression."""
    for given in (options.get("derive"), options.get("where"), options.get("on")):
        yield from map(str, [*given, *given.values()] if isinstance(given, Mapping) else as_list(given))


def _display(source: Source, options: Options) -> None:
    if (names := options.get("geographies")) is not None:
        source.do(MarkGeographies(tuple(source.document.find_all(names))))
    if (projection := options.get("projection")) is not None:
        from geomatch.steps.project import Project

        source.do(Project(None if projection == "auto" else str(projection)))
    if (context := options.get("context")) is not None:
        from geomatch.steps.context import AddContext

        for layer in context if isinstance(context, list | tuple) else [context]:
            source.do(AddContext(Attachment.of(layer), options.get("context_labels")))
    if options.get("label_clusters"):
        source.document = source.document.having(display=replace(source.document.state.display, cluster_labels=True))


def _are_tables(join: object, rows: int) -> TypeGuard[Sequence[Data]]:
    """A list holds tables, unless it holds labels: numbers, nulls, or a text for each row that is no file."""
    if not isinstance(join, list | tuple):
        return False
    if all(isinstance(item, str) for item in join):
        return len(join) != rows or any(map(os.path.exists, join[:1]))
    return not any(pd.api.types.is_scalar(item) and not isinstance(item, str) for item in join)


def _formulas(derive: Names | Mapping[str, str] | None) -> list[tuple[str, str]]:
    if isinstance(derive, Mapping):
        return list(derive.items())
    formulas = []
    for text in [] if derive is None else as_list(derive):
        name, _, expression = str(text).partition("=")
        if not expression.strip() or expression.startswith("="):
            raise GeomatchError(f"“{text}” names no new variable. Write it as NAME=EXPRESSION, such as lp=log(price).")
        formulas.append((name.strip(), expression))
    return formulas


def _restrict(source: Source, where: str | None, formulas: list[tuple[str, str]], per_row: Names | None) -> None:
    """Variables are derived inside the subset, but for those that the subset itself needs."""
    before = source.document.state.subset
    if where is not None:
        if before:
            source.do(Restrict())
        source.afterwards = Restrict(rows=before.rows, chosen_from=before.chosen_from) if before else None
    waiting = where not in (None, "", "all")
    for position, formula in enumerate([*formulas, None]):
        source.declare_per_row(per_row, coming=[name for name, _ in formulas[position:]])
        if waiting and (formula is None or _can_restrict(source.document, where)):
            source.do(Restrict.from_keywords(source.document, {"where": where}))
            source.afterwards = source.afterwards or Restrict()
            waiting = False
        if formula:
            from geomatch.steps.derive import Derive

            source.do(Derive.from_keywords(source.document, {"name": formula[0], "expression": formula[1]}))


def _can_restrict(document: Document, where: str | None) -> bool:
    try:
        return Restrict.from_keywords(document, {"where": where}) is not None
    except GeomatchError:
        return False
