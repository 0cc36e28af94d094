"""GAL, GWT and KWT files."""

import re
from collections.abc import Iterator
from os import PathLike

import numpy as np
import pyarrow as pa

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import expanded
from geomatch.core.names import find_name
from geomatch.geometry.graph import Graph
from geomatch.io import keys
from geomatch.io.text import decode, detect_encoding
from geomatch.io.weights_keys import FileLinks

MAX_BYTES = 4 * 2**30
_NOT_READ = {".swm": "ArcGIS", ".mat": "MATLAB", ".dbf": "ArcGIS", ".dta": "Stata", ".mtx": "Matrix Market"}
_Lines = Iterator[tuple[int, list[str]]]


def read_links(path: str | PathLike[str], encoding: str | None = None) -> FileLinks:
    """The links of a weights file, between its own ids. `weights_keys.on_rows` ties them to a layer.

    Its `encoding` is detected unless it is given.
    """
    path = expanded(path)
    if maker := _NOT_READ.get(path.suffix.lower()):
        raise GeomatchError(
            f"{path.name} is in a format of {maker} that is not read. Convert it to GAL or GWT, as libpysal can."
        )
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GeomatchError(f"{path.name} is larger than {MAX_BYTES >> 30} GiB, which is the limit.")
        data = path.read_bytes()
    except OSError as error:
        raise GeomatchError(
            f"The weights {path} cannot be read: {error.strerror}. Give queen, rook, knn:6, or a GAL or GWT file."
        ) from error
    return parse_links(decode(data, encoding or detect_encoding(data), path.name), path.name)


def parse_links(text: str, name: str) -> FileLinks:
    """The header is `0 rows layer key`, or the number of rows alone."""
    lines = (
        (i, words) for i, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1) if (words := line.split())
    )
    _, header = next(lines, (0, []))
    declared = header[len(header) > 1] if header else ""
    if not re.fullmatch("[0-9]{1,12}", declared) or (len(header) > 1 and header[0] != "0"):
        raise GeomatchError(f"{name} does not start as a GAL or GWT file does, with “0 rows layer key”.")
    is_gwt = name.lower().endswith((".gwt", ".kwt"))
    listed_ids, a, b = _gwt(lines, name) if is_gwt else _gal(lines, name, int(declared))
    coded = pa.array([*listed_ids, *a, *b], pa.string()).dictionary_encode()
    if not len(coded):
        raise GeomatchError(f"{name} lists no neighbours.")
    ends = coded.indices.to_numpy()[len(listed_ids) :]
    # Both the layer's name and the key may hold spaces.
    endings = [" ".join(header[i:]).strip('"') for i in range(3, min(len(header), 20))]
    return FileLinks(name, int(declared), coded.dictionary, ends[: len(a)], ends[len(a) :], tuple(endings))


def _gal(lines: _Lines, name: str, declared: int) -> tuple[list[str], list[str], list[str]]:
    rows: list[str] = []
    a: list[str] = []
    b: list[str] = []
    for number, words in lines:
        if len(words) != 2 or not re.fullmatch("[0-9]{1,9}", words[1]):
            raise GeomatchError(f"Line {number:,} of {name} should be an id and its number of neighbours.")
        neighbours = next(lines, (0, []))[1] if int(words[1]) else []
        if len(neighbours) != int(words[1]):
            raise GeomatchError(
                f"Line {number:,} of {name} promises {words[1]} neighbours, and {len(neighbours)} follow."
            )
        rows.append(words[0])
        a += [words[0]] * len(neighbours)
        b += neighbours
    if len(set(rows)) != declared:
        raise GeomatchError(f"{name} is cut short or damaged: it lists {len(set(rows)):,} of its {declared:,} rows.")
    return rows, a, b


def _gwt(lines: _Lines, name: str) -> tuple[list[str], list[str], list[str]]:
    """The third value is a distance or a weight. Any pair that is listed is a link."""
    a = []
    b = []
    for number, words in lines:
        if len(words) != 3:
            raise GeomatchError(f"Line {number:,} of {name} should be two ids and a value.")
        a.append(words[0])
        b.append(words[1])
    return [], a, b


def to_gal(graph: Graph, table: pa.Table, layer: str, key: str | None) -> bytes:
    """Without a key, the ids are row numbers from 1."""
    header = f"{len(graph)}"
    ids = [str(i + 1) for i in range(len(graph))]
    if key is not None:
        key = find_name(key, table.column_names, layer)
        header = f"0 {len(graph)} {'_'.join(layer.split())} {key}"
        ids = keys.as_written(table[key]).to_pylist()
        if len(set(ids)) < len(ids) or any(text is None or len(text.split()) != 1 for text in ids):
            raise GeomatchError(f"{key} cannot be a GAL file's key: it must be one word, different in every row.")
    neighbours = np.array(ids, object)[graph.indices].tolist()
    edges = graph.indptr.tolist()
    records = (
        f"{focal} {stop - start}\n{' '.join(neighbours[start:stop])}"
        for focal, start, stop in zip(ids, edges, edges[1:], strict=False)
    )
    return "\n".join([header, *records, ""]).encode()
