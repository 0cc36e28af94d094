"""Clusterings that are given as arrays of labels, and not as columns."""

import numpy as np
import pandas as pd

from geomatch.core.errors import GeomatchError
from geomatch.core.names import free_name


def is_array(data: object) -> bool:
    """Whether this is a list, an array or a Series, and no path, frame or document."""
    return isinstance(data, list | tuple | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray)


def as_frame(a: object, b: object) -> pd.DataFrame:
    """Two arrays of labels as columns, under their own names or as `a` and `b`. Two Series are aligned on the index."""
    if not is_array(b):
        raise GeomatchError("Compare an array of labels with a second one, as in compare(a, b).")
    first = _as_series(a, "a")
    second = _as_series(b, "b")
    second = second.rename(free_name(str(second.name), [str(first.name)]))
    if isinstance(a, pd.Series) and isinstance(b, pd.Series) and not a.index.equals(b.index):
        if not (a.index.is_unique and b.index.is_unique and a.index.isin(b.index).any()):
            raise GeomatchError(
                "The two Series cannot be aligned: their indexes repeat, or share no label. "
                "To pair them by position, give their .to_numpy()."
            )
        return pd.concat([first, second], axis=1, join="inner").reset_index(drop=True)
    if len(first) != len(second):
        raise GeomatchError(f"The two arrays must label the same rows, but have {len(first):,} and {len(second):,}.")
    return pd.concat([first.reset_index(drop=True), second.reset_index(drop=True)], axis=1)


def _as_series(labels: object, name: str) -> pd.Series:
    if getattr(labels, "ndim", 1) != 1 or not all(map(pd.api.types.is_scalar, pd.Series(labels).head())):
        raise GeomatchError(f"{name} must hold one label for each row.")
    series = pd.Series(labels)
    return series.rename(name if series.name is None else str(series.name))
