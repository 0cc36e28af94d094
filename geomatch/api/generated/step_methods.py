# Written by `python -m tools.generate`. Do not edit.
# ruff: noqa
# fmt: off
"""A method of a document for each step."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from geomatch.api.options import Names, Option
from geomatch.stats.labels import Label
from geomatch.api.declaring import spelled_out


class StepReading(TypedDict, total=False):
    layer: str | None
    encoding: str | None
    header: int | None
    separator: str | None
    decimal: str | None
    points: Names | None
    crs: str | None
    partial: bool | None
    widen: str | None


class StepMethods:
    def _add(self, kind: str, settings: Mapping[str, object]) -> Self:
        raise NotImplementedError

    @spelled_out
    def add_context(self, source: object, labels: str | None = None, colour: str | None = None, **reading: Unpack[StepReading]) -> Self:
        """Draw the shapes of a `source` over the maps as outlines, lines or points, and keep them in the document.

        `labels` is one of its columns or `"none"`, and by default the column that best names its shapes. `colour` is
        `#rrggbb`. `layer`, `crs` and the like say how to read it.
        """
        return self._add('add_context', {'source': source, 'labels': labels, 'colour': colour, **reading})

    def choose_indicators(self, indicators: Names) -> Self:
        """Compare these `indicators`, and no others, as clusterings."""
        return self._add('choose_indicators', {'indicators': indicators})

    def choose_outcomes(self, variables: Names = ()) -> Self:
        """Take these `variables` as the outcomes, which profiles and the report hold against every clustering."""
        return self._add('choose_outcomes', {'variables': variables})

    def classify(self, indicator: str | None = None, variables: Names = (), using: str | None = None, within: str | None = None, rescale: bool = False, name: str | None = None) -> Self:
        """Give rows the labels of the clustering `indicator`, without fitting it again, as `geomatch.classify` does.

        `using` is the saved or open document that has the clustering, if this one does not. The step then keeps the fit.
        """
        return self._add('classify', {'indicator': indicator, 'variables': variables, 'using': using, 'within': within, 'rescale': rescale, 'name': name})

    def colour_maps(self, palette: Literal['standard', 'colour_blind'] = 'standard', matched: bool = True, reference: str | None = None, label_clusters: bool = False, places: Mapping[str, Mapping[str, int]] | None = None) -> Self:
        """Draw maps and figures in this `palette`, with colours `matched` to the `reference` or the first indicator.

        With `label_clusters`, the clusters are named on the maps. `places` gives, by column and label, the place in the
        palette that a cluster has kept through a change to the history, counted from 0.
        """
        return self._add('colour_maps', {'palette': palette, 'matched': matched, 'reference': reference, 'label_clusters': label_clusters, 'places': places or {}})

    def declare_memberships(self, columns: Names, fuzzifier: float = 2.0, name: str = 'CL_fuzzy') -> Self:
        """Take these `columns`, one a cluster, as a fuzzy partition, and make its top-membership indicator."""
        return self._add('declare_memberships', {'columns': columns, 'fuzzifier': fuzzifier, 'name': name})

    def delete(self, column: str) -> Self:
        """Delete the variable `column`. What was made from it keeps its values."""
        return self._add('delete', {'column': column})

    def derive(self, name: str, expression: str) -> Self:
        """Make the variable `name` from an `expression`, such as `log(price)`, `left(code, 2)` or `lag(price)`.

        What has no value, as log(0), is null.
        """
        return self._add('derive', {'name': name, 'expression': expression})

    def describe_by(self, variables: Names = (), indicator: str | None = None) -> Self:
        """Describe the clusters of an `indicator`, or else of every one, by these `variables`. No score changes.

        With no variables, clusters are described by those that they are judged on.
        """
        return self._add('describe_by', {'variables': variables, 'indicator': indicator})

    def foreword(self, of: Literal['report', 'page'], heading: str = '', text: str = '') -> Self:
        """Keep the `heading` and the `text` with which the `"report"` or the `"page"` to explore begins.

        `geomatch.report` and `geomatch.explore` use them, unless they are given a title or a text.
        """
        return self._add('foreword', {'of': of, 'heading': heading, 'text': text})

    def geographies(self, columns: Names = (), compare: bool = False) -> Self:
        """Make these `columns`, and no others, the reference geographies. With `compare`, they are indicators too.

        One is never in the closest or farthest pair, the most typical clustering, or the reference for colours.
        """
        return self._add('geographies', {'columns': columns, 'compare': compare})

    def hotspots(self, variable: Names, statistic: Literal['moran', 'gi'] = 'moran', significance: Literal['fdr', '0.05'] = 'fdr', draws: int | None = None, seed: int = 123456789, times: Label | Iterable[Label] | None = None, name: str | None = None) -> Self:
        """Find where high values, and low ones, lie together, by Local Moran or Gi*.

        Each variable gets an indicator NAME, and GeoDa's pseudo p as NAME_p. The verb returns these, with the counts under
        both rules of significance in `attrs`.
        """
        return self._add('hotspots', {'variable': variable, 'statistic': statistic, 'significance': significance, 'draws': draws, 'seed': seed, 'times': times, 'name': name})

    @spelled_out
    def join(self, table: object, on: Names | Mapping[str, str] | str = (), by_row_order: bool = False, indicators: Names | Mapping[str, str] | None = None, by_location: bool = False, names: Mapping[Any, str] | None = None, columns: Names | Mapping[str, str] | None = None, **reading: Unpack[StepReading]) -> Self:
        """Add the columns of a `table`, matched `on` keys such as `"ID"` or `"ID=GEOID"`, `by_row_order` or `by_location`.

        Either side of a key may be an expression, as in `"code=left(Municipio, 6)"`. A Series needs no key: it is aligned
        on the index. `columns` names the table's columns to take, and `indicators` those of the new ones that are compared.
        `widen` names the column of times, in a table that has a row for each place and time.
        `layer`, `encoding` and the like say how to read it. `names` renames its columns, where the new name is free.
        """
        return self._add('join', {'table': table, 'on': on, 'by_row_order': by_row_order, 'indicators': indicators, 'by_location': by_location, 'names': names or {}, 'columns': columns, **reading})

    def judge_on(self, variables: Names = (), standardize: Literal['z', 'mad', 'range', 'none'] = 'z') -> Self:
        """Judge every clustering on these `variables`, scaled by `standardize`. With none, each is judged on its own."""
        return self._add('judge_on', {'variables': variables, 'standardize': standardize})

    def keep_figure(self, file: str, panels: Iterable[str | Mapping[str, object]], width: float | None = None, height: float | None = None, dpi: float = 300, text_size: float = 8, title: str | None = None, letters: bool = False, legend: bool = True, notes: bool = True, ncols: int | None = None, line_weight: float = 1, label_size: float | None = None, as_image: bool = False, editable_text: bool = False, extent: object | None = None, selected: Iterable[Any] | None = None, weight_by: Literal['none'] | str | None = None, reference: str | None = None, matched: bool | None = None, palette: Literal['standard', 'colour_blind'] | None = None, label_clusters: bool | None = None) -> Self:
        """Keep a figure of these `panels` under the name of its `file`, in place of any of that name.

        The options are those of `geomatch.plot.figure`. `geomatch.figures` saves all that are kept.
        """
        return self._add('keep_figure', {'file': file, 'panels': panels, 'width': width, 'height': height, 'dpi': dpi, 'text_size': text_size, 'title': title, 'letters': letters, 'legend': legend, 'notes': notes, 'ncols': ncols, 'line_weight': line_weight, 'label_size': label_size, 'as_image': as_image, 'editable_text': editable_text, 'extent': extent, 'selected': selected, 'weight_by': weight_by, 'reference': reference, 'matched': matched, 'palette': palette, 'label_clusters': label_clusters})

    def keep_rows(self, rows: Iterable[Any]) -> Self:
        """Become a document of only these `rows`, given as booleans. Unlike a subset, it is saved without the others."""
        return self._add('keep_rows', {'rows': rows})

    def label(self, labels: object) -> Self:
        """Give columns the `labels` that people read in place of their names. An empty one takes a label away.

        They come as a mapping by column, or from a data dictionary: a file or a frame that lists names and labels.
        """
        return self._add('label', {'labels': labels})

    def mark(self, rows: Iterable[Any], name: str = 'SELECTED', chosen_from: Names = ()) -> Self:
        """Make a variable that is 1 in these `rows`, given as booleans, and 0 in the others.

        `chosen_from` are the columns by whose values they were selected.
        """
        return self._add('mark', {'rows': rows, 'name': name, 'chosen_from': chosen_from})

    def match(self, origin: str, target: str, clusters: Label | Iterable[Label], name: str | None = None) -> Self:
        """Make a variable with the `target`'s label where the `origin`'s is one of `clusters`, and null elsewhere."""
        return self._add('match', {'origin': origin, 'target': target, 'clusters': clusters, 'name': name})

    def merge(self, indicator: str, clusters: Label | Iterable[Label], name: str | None = None) -> Self:
        """Merge `clusters` of an `indicator` into the first of them, in a copy as `move` does."""
        return self._add('merge', {'indicator': indicator, 'clusters': clusters, 'name': name})

    def missing(self, columns: Names, codes: float | Iterable[float] = (), complete: bool = False) -> Self:
        """Count these `codes`, such as -999, as missing values in the `columns`. The saved values stay as they are.

        With no codes, or with `complete`, every other value is a true one, even if it looks like a code.
        """
        return self._add('missing', {'columns': columns, 'codes': codes, 'complete': complete})

    def move(self, indicator: str, rows: Iterable[Any], to: int | str | bool | None = None, name: str | None = None) -> Self:
        """Move `rows`, given as booleans, `to` a cluster of an `indicator`, or without that to a new one.

        The first change makes a copy of the indicator, called `name`. A copy is itself changed, unless `name` is given.
        """
        return self._add('move', {'indicator': indicator, 'rows': rows, 'to': to, 'name': name})

    def name_clusters(self, indicator: str, variables: Names = (), weight_by: str | None = None) -> Self:
        """Give each cluster of an `indicator` that has no name its description, such as "high poverty, low cars".

        A long one is cut to its first phrases. The `variables` default to those of `describe_by`, or else to those
        that the clustering was made from.
        """
        return self._add('name_clusters', {'indicator': indicator, 'variables': variables, 'weight_by': weight_by})

    def per_row(self, columns: Names, holds: bool = True) -> Self:
        """Declare that the values of `columns`, which a join or an overlay repeated, hold for each row.

        They can then be added up, as persons per type of dwelling can. `holds=False` takes that back.
        """
        return self._add('per_row', {'columns': columns, 'holds': holds})

    def project(self, projection: str | None = None) -> Self:
        """Show maps and figures in a `projection`: a CRS such as `"EPSG:5070"`, or `"none"` for the layer's own.

        Without one, longitude and latitude get an equal-area projection. The geometry and all numbers stay as they are.
        """
        return self._add('project', {'projection': projection})

    def remove_context(self, layer: str) -> Self:
        """Stop drawing the context `layer` of this name."""
        return self._add('remove_context', {'layer': layer})

    def remove_figure(self, file: str) -> Self:
        """Stop keeping the figure of this `file` name. No file is deleted."""
        return self._add('remove_figure', {'file': file})

    def rename(self, column: str, to: str) -> Self:
        """Call the variable `column` by the name `to`. Nothing else changes."""
        return self._add('rename', {'column': column, 'to': to})

    def renumber(self, indicator: str, reference: str, name: str | None = None) -> Self:
        """Give clusters the numbers of their counterparts in a reference.

        It makes a copy of the indicator, in which a cluster with no counterpart has a new number. The copy takes the
        original's place among the indicators and on the maps. The verb returns it, with each new label in
        `attrs["labels"]`.
        """
        return self._add('renumber', {'indicator': indicator, 'reference': reference, 'name': name})

    def robustness(self, indicator: str, runs: int = 50, seed: int = 123456789, name: str | None = None) -> Self:
        """Rerun the step that made an `indicator` on disturbed data, `runs` times, and keep each row's score as `name`.

        It is rerun on the rows and the spatial weights that it was made with, whatever they are now.
        """
        return self._add('robustness', {'indicator': indicator, 'runs': runs, 'seed': seed, 'name': name})

    def same_legend(self, columns: Names = (), shared: bool = True) -> Self:
        """Make a label mean the same in these `columns`, and in all that share a legend with one of them already.

        With `shared=False`, their labels are arbitrary again. `"none"` does that to every column.
        """
        return self._add('same_legend', {'columns': columns, 'shared': shared})

    def save_names(self, indicator: str, name: str | None = None) -> Self:
        """Make a text variable of the names of the clusters of `indicator`. A cluster without a name gives its label."""
        return self._add('save_names', {'indicator': indicator, 'name': name})

    def save_values(self, map: Mapping[str, object], name: str) -> Self:
        """Make a variable of the values of a `map`, such as one of disagreement, stability or silhouettes."""
        return self._add('save_values', {'map': map, 'name': name})

    def show_sums(self, indicator: str, of: str | None = None, hidden: bool = False) -> Self:
        """In an `indicator`'s legend, show each cluster's sum `of` a column, or without one its rows, unless `hidden`."""
        return self._add('show_sums', {'indicator': indicator, 'of': of, 'hidden': hidden})

    def style(self, indicator: str, names: Mapping[Any, str] | None = None, colours: Mapping[Any, str] | None = None, ignored: Label | Iterable[Label] | None = None, unplaced: Names | Mapping[str, str] | None = None) -> Self:
        """Set the `names` and `colours` of an indicator's clusters, by label, and the labels `ignored` as not clustered.

        What is not given stays as it is. `unplaced` keeps the names and colours whose cluster a change has taken away.
        """
        return self._add('style', {'indicator': indicator, 'names': names, 'colours': colours, 'ignored': ignored, 'unplaced': unplaced})

    def subset(self, where: str | None = None, rows: Iterable[Any] | None = None, chosen_from: Names = ()) -> Self:
        """Work only on the rows `where` an expression is true, or on these `rows`, given as booleans. With neither, on all.

        `chosen_from` are the columns by whose values the rows were selected.
        """
        return self._add('subset', {'where': where, 'rows': rows, 'chosen_from': chosen_from})

    def use_population(self, column: str | None) -> Self:
        """Take a `column` as each row's population, which chance levels allow for. It weights nothing.

        A row without a value counts as having no people. None names no population.
        """
        return self._add('use_population', {'column': column})

    def use_weights(self, rule: str | None = None, file: object | None = None, key: str | None = None, sample: Literal['ceara'] | None = None) -> Self:
        """Take neighbours by a `rule`, which is `queen`, `rook` or `knn:6`, or from a GAL, GWT or KWT `file`.

        `file` may also be libpysal's W or Graph, or what `neighbours` returns. `key` names the column that holds its ids,
        or is `rows-from-0` or `rows-from-1`. `sample="ceara"` takes the file that comes with that sample.
        """
        return self._add('use_weights', {'rule': rule, 'file': file, 'key': key, 'sample': sample})

    def weigh(self, by: str | None) -> Self:
        """Weight rows `by` a column or by `"area"` in indices and counts. None counts each once."""
        return self._add('weigh', {'by': by})
