"""The page as one file: its data packed, its script and style inline, and a policy that allows nothing else."""

import base64
import gzip
import hashlib
import re
from dataclasses import replace

import jinja2
import msgspec
import numpy as np

from geomatch.core.errors import GeomatchError
from geomatch.core.folders import bundled
from geomatch.core.progress import SILENT, Progress
from geomatch.core.records import ColumnId
from geomatch.document.document import Document
from geomatch.document.queries import cell_text
from geomatch.document.state import TRUE_AREA
from geomatch.maps.colours import NO_LABEL, UNMATCHED, side_by_side
from geomatch.render.ink import LIGHT
from geomatch.render.maps.scene import Context, Scene, scene_of
from geomatch.render.page.contents import PageContents
from geomatch.render.page.legends import legend_entry, page_legend
from geomatch.render.page.outlines import Grid, packed_outlines
from geomatch.render.page.points import without_telling_names
from geomatch.render.page.tables import agreement_of, cross_table, profile_tables
from geomatch.stats.missing import without_codes
from geomatch.version import VERSION

MOST_BYTES = 25_000_000
MOST_VERTICES = 20_000_000
# Each comes after those that it imports from.
_MODULES = "data", "elements", "raster", "selection", "view", "context", "places", "gestures", "maps", "tables", "main"
_REMEDY = (
    "Share a subset of the rows, dissolve them into larger areas, or leave out some fields or context layers. "
    "A subset is chosen with `where=`."
)


def page_html(contents: PageContents, progress: Progress = SILENT) -> str:
    """The page. One that is too large to send by mail or to open on a phone is refused."""
    geometry = _geometry(scene_of(contents.document, progress.part(0, 0.1)), progress.part(0.1, 0.3))
    fields = [_field(contents.document, column) for column in contents.fields]
    data = _packed({**geometry, "fields": fields})
    _check_size(len(data))  # before the chance levels, which take a while
    findings = _packed(_findings(contents, progress.part(0.3, 1)))
    script = "\n".join(re.sub(r"(?m)^import [^;]*;\n", "", _resource(f"{name}.js")) for name in _MODULES)
    style = _resource("page.css")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(_resource("page.html")).render(
        title=contents.title,
        paragraphs=[text for text in re.split(r"\n\s*\n", contents.introduction.strip()) if text],
        has_pairs=len(contents.indicators) > 1,
        version=VERSION,
        places=data,
        findings=findings,
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
    )
    _check_size(len(page.encode()))
    return page


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise GeomatchError(
            f"The page would take {size / 1e6:,.1f} MB, and the limit is {MOST_BYTES / 1e6:g} MB. {_REMEDY}"
        )


def _resource(name: str) -> str:
    return (bundled("resources") / "page" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _geometry(scene: Scene, progress: Progress) -> dict[str, object]:
    shapes = scene.shapes
    vertices = len(shapes.xy)
    if vertices > MOST_VERTICES:
        raise GeomatchError(f"The shapes have {vertices:,} vertices, and a page holds {MOST_VERTICES:,}. {_REMEDY}")
    progress.update(0, "Packing the shapes")
    grid = Grid.under(shapes)
    left, bottom, right, top = shapes.extent

    def nearby(context: Context) -> dict[str, object]:
        bounds = context.shapes.bounds
        rows = (bounds[:, 0] <= right) & (bounds[:, 1] <= top) & (bounds[:, 2] >= left) & (bounds[:, 3] >= bottom)
        return {
            "shapes": packed_outlines(context.shapes, grid, rows),
            "labels": [label for label, is_near in zip(context.labels, rows, strict=False) if is_near],
            "colour": context.colour or LIGHT.text,
        }

    return {
        "shapes": packed_outlines(shapes, grid, np.ones(len(shapes), bool)),
        "extent": grid.snapped(np.array([right, bottom])).tolist(),
        "context": list(map(nearby, scene.context)),
    }


def _field(document: Document, column: ColumnId) -> dict[str, object]:
    record = document.column(column)
    values = record.values.array.to_pylist()
    if record.missing:
        known = ~np.isnan(without_codes(document.stored_numbers(column), record.missing))
        values = [value if is_known else None for value, is_known in zip(values, known, strict=True)]
    is_text = any(isinstance(value, str) for value in values)
    return {"name": document.label(column), "texts": list(map(cell_text, values)), "is_text": is_text}


def _findings(contents: PageContents, progress: Progress) -> dict[str, object]:
    columns = contents.indicators
    document = contents.document
    if document.state.reference not in columns:
        whole = document.narrowed_from or document
        contents = replace(contents, document=side_by_side(whole, columns).narrowed())
        document = contents.document
    if contents.has_points:
        contents = without_telling_names(contents)
        document = contents.document
    legends = {column: page_legend(document, column) for column in columns}
    mapped = [spec.column for spec in document.state.maps if spec.column in legends]
    # The pieces of an overlay are counted by their area, which the shapes tell anyway.
    areas = document.row_weights(TRUE_AREA) if document.is_overlay else None
    return {
        "indicators": list(legends.values()),
        "mapped": [columns.index(column) for column in dict.fromkeys([*mapped, *columns])][:2],
        "sizes": None if areas is None else areas.tolist(),
        "unit": "" if areas is None else document.area_unit,
        "background": legend_entry("", LIGHT.canvas).shades[3:] * 2,
        "unmatched": legend_entry("unmatched", UNMATCHED),
        "unlabelled": legend_entry("no label", NO_LABEL),
        "profiles": [
            profile_tables(contents, legends[column], column, progress.part(0, 0.2).step(i, len(columns)))
            for i, column in enumerate(columns)
        ],
        "crosstabs": [[cross_table(contents, legends, a, b) if a != b else None for b in columns] for a in columns],
        "agreement": agreement_of(contents, progress.part(0.2, 1)) if len(columns) > 1 else None,
    }


def _packed(value: object) -> str:
    """What `unpack` in data.js reads: a line of JSON, and after it the arrays, which stand in it as their places."""
    arrays = bytearray()

    def set_aside(array: np.ndarray) -> dict[str, int]:
        # Signs go to the lowest bit and bytes are grouped by rank, which leaves long runs of zeros.
        numbers = array.astype(np.int64)
        planes = ((numbers << 1) ^ (numbers >> 63)).astype("<u4").view(np.uint8).reshape(-1, 4).T
        place = {"arrayStart": len(arrays), "length": len(numbers)}
        arrays.extend(planes.tobytes())
        return place

    line = msgspec.json.encode(value, enc_hook=set_aside)
    return base64.b64encode(gzip.compress(line + b"\n" + arrays, 6, mtime=0)).decode()
