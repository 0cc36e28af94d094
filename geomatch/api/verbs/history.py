"""What has been done to a document."""

from typing import Annotated, Unpack

import pandas as pd

from geomatch.api.call import Call
from geomatch.api.declaring import verb
from geomatch.api.frames import history_frame
from geomatch.api.options import FileOptions, Option, Options, Output, TableOptions, names_in
from geomatch.api.source import Data
from geomatch.replay.listing import HistoryResult
from geomatch.replay.script import script_bytes


@verb("history", without=names_in(Options) - names_in(FileOptions))
def history(
    data: Data | None = None,
    *,
    script: Annotated[Output | None, Option("OUT.py", "Write a Python script that does it again.")] = None,
    **options: Unpack[TableOptions],
) -> pd.DataFrame:
    """Every step of a document, with its settings."""
    call = Call(data, options, geometry=False)
    if script is not None:
        call.write(script_bytes(call.document.state.history, call.check_file(script)), script)
    call.finish(HistoryResult(call.document))
    return history_frame(call.document)
