"""The figures that a document keeps."""

from pathlib import Path
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.options import FileOptions, Names, Option, Options, Output, SavingOptions, names_in
from geomatch.api.source import Data, as_list
from geomatch.core.errors import GeomatchError, listed
from geomatch.core.tables import Table, label_field
from geomatch.render.kept import lacking, panels_in_words, save_kept
from geomatch.results.figures import FiguresResult
from geomatch.steps.figures import RemoveFigure, kept_figures


@verb("figures", without=names_in(Options) - names_in(FileOptions))
def figures(
    data: Data | None = None,
    *,
    folder: Annotated[Output | None, Option("FOLDER", "Save all the figures in this folder.")] = None,
    remove: Annotated[Names | None, Option("NAME", "Stop keeping this figure.", many=True)] = None,
    **options: Unpack[SavingOptions],
) -> pd.DataFrame:
    """The figures that a document keeps. With `folder`, all are drawn again and saved there.

    A figure that cannot be drawn is an error, which is raised once the others have been saved.
    """
    call = Call(data, options, geometry=folder is not None, makes="variables" if remove else "nothing")
    for name in as_list(remove or []):
        call.do(RemoveFigure.from_keywords(call.document, {"file": name}))
    if remove and call.output is None:
        call.source.notify("The change is not kept. Save it with `output=`.")
    document = call.document
    kept = kept_figures(document.state.history)
    if folder is not None and not kept:
        raise GeomatchError(f"{document.layer.name} keeps no figure. Keep one with `keep=` when you plot it.")
    if folder is not None:
        saved = save_kept(document, Path(folder).expanduser(), call.overwrite, call.progress)
        if saved.failed:
            others = f" Saved: {listed(path.name for path in saved.written)}." if saved.written else ""
            raise GeomatchError(saved.complaint + others)
    columns = {
        "file": list(kept),
        "panels": [panels_in_words(figure, document) for figure in kept.values()],
        "lacks": [listed(lacking(figure, document)) for figure in kept.values()],
    }
    table = Table("figures", [label_field(name.capitalize(), values) for name, values in columns.items()])
    call.finish(FiguresResult(table, were_saved=folder is not None))
    return pd.DataFrame(columns)
