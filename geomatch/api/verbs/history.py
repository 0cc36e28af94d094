"""What has been done to a document, and changing that."""

from collections.abc import Mapping
from typing import Annotated, Unpack

import pandas as pd

from geomatch.api import revising
from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import history_frame
from geomatch.api.options import FileOptions, Names, Option, Options, Output, SavingOptions, names_in
from geomatch.api.source import Data
from geomatch.core.errors import GeomatchError
from geomatch.replay.listing import HistoryResult
from geomatch.replay.script import script_bytes, steps_to_replay


class HistoryOptions(SavingOptions, revising.RevisingOptions, total=False):
    """What `history` takes beside its own keywords."""


@verb("history", without=names_in(Options) - names_in(FileOptions) - {"derive"})
def history(
    data: Data | None = None,
    *,
    script: Annotated[Output | None, Option("OUT.py", "Write a Python script that does it again.")] = None,
    change: Annotated[
        int | None, Option("N", "Change this step, and rerun the steps that depend on it.", needs="set")
    ] = None,
    set: Annotated[
        Names | Mapping[str, object] | None, Option("KEY=VALUE", "A new setting.", many=True, needs="change")
    ] = None,
    remove: Annotated[int | None, Option("N", "Remove this step, and those that use its variables.")] = None,
    update: Annotated[bool, Option("", "Run again what is out of date.")] = False,
    **options: Unpack[HistoryOptions],
) -> pd.DataFrame:
    """Every step of a document, with its settings. One can be changed or removed."""
    asked = (change is not None) + (remove is not None) + update
    if asked > 1:
        raise GeomatchError("Give only one of `change=`, `remove=` and `update=True`.")
    if not asked and (idle := [key for key in revising.RevisingOptions.__annotations__ if options.get(key)]):
        raise GeomatchError(f"`{idle[0]}=` has no effect without `change=`, `remove=` or `update=True`.")
    call = Call(data, options, geometry=bool(asked), makes="variables" if asked else "nothing")
    if change is not None:
        revising.change(call.source, change, revising.typed_settings(set), options)
    if remove is not None:
        revising.remove(call.source, remove, options)
    if update:
        revising.update(call.source, options)
    if asked and call.output is None:
        call.source.notify("The change is not kept. Save it with `output=`.")
    if script is not None:
        call.write(script_bytes(steps_to_replay(call.document), call.check_file(script)), script)
    call.finish(HistoryResult(call.document))
    return history_frame(call.document)
