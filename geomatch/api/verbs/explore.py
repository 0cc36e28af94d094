"""The page to explore."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Annotated, Unpack

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import ShowsTables, Tables
from geomatch.api.options import Indicators, Names, Option, Output, OwnVariables, TableOptions, WeightBy
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.io import files
from geomatch.render.page.contents import LOCATIONS, page_contents, suggested_field
from geomatch.render.page.writing import page_html


@dataclass(frozen=True, eq=False, repr=False)
class Page(ShowsTables):
    """A notebook shows the page itself. `path` is where it was written, and `tables` lists what went in."""

    html: str
    path: Path | None
    tables: Tables

    def _repr_html_(self) -> str:
        return (
            '<iframe title="A page to explore" sandbox="allow-scripts" style="width: 100%; height: 760px; border: 0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


@verb("explore", without=frozenset({"label_clusters"}), writes=True)
def explore(
    data: Data | None = None,
    output: Annotated[Output | None, Option("PAGE.html", "The page to write.")] = None,
    indicators: Indicators = None,
    *,
    fields: Annotated[
        Names | None, Option("X,Y", "Columns shown for each place, its name first. Default: none.")
    ] = None,
    title: Annotated[str | None, Option("TEXT", "The title. Default: the one that the document keeps.")] = None,
    text: Annotated[str | None, Option("TEXT", "Your own words, which follow the title.")] = None,
    variables: OwnVariables = None,
    weight_by: WeightBy = None,
    **options: Unpack[TableOptions],
) -> Page:
    """One HTML page of linked maps, which works offline.

    It holds the shapes, the indicators with their profiles, and the `fields`: no other column, and no row outside
    the subset. A notebook shows the result, whose `html` is the page.
    """
    if output is not None and (path := files.destination(output)).suffix.lower() not in (".html", ".htm"):
        raise GeomatchError(f"This is a web page, so {path.name} must end in .html.")
    call = Call(data, options, named=[indicators], weight_by=weight_by)
    if output is not None:
        call.check_file(output)
    columns = None if indicators is None else call.columns(indicators)
    document = call.document
    contents = page_contents(
        document, columns, call.columns(fields), call.weighting, title, text, call.columns(variables)
    )
    html = page_html(contents, call.progress)
    if fields is None and (naming := suggested_field(document)):
        call.source.notify(f'The places on the page have no names. Name them with `fields="{document.name(naming)}"`.')
    if contents.has_points:
        call.source.notify(LOCATIONS)
    written = None if output is None else call.write(html.encode(), output)
    call.finish(contents)
    return Page(html, written, Tables(contents))
