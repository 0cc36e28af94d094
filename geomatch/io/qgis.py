"""Styles that QGIS applies when it opens the layer."""

import hashlib
import re
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from html import unescape
from xml.etree.ElementTree import Element, SubElement, tostring

from geomatch.core.names import free_name
from geomatch.io.database import has_table

_SYMBOLS = {0: ("marker", "SimpleMarker"), 1: ("line", "SimpleLine"), 2: ("fill", "SimpleFill")}
_TABLE = """CREATE TABLE layer_styles (
    id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256),
    f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT, styleQML TEXT, styleSLD TEXT,
    useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30),
    update_time DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')))"""


@dataclass(frozen=True)
class QgisStyle:
    """Categories of (value, legend text, colour) on a QGIS expression. The empty value takes nulls and all others."""

    name: str
    expression: str
    categories: list[tuple[str, str, str]]
    shape_kind: int
    active: bool


def qml(style: QgisStyle) -> str:
    """The style in the XML of QGIS."""
    root = Element("qgis", version="3.22.0", styleCategories="Symbology")
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=style.expression)
    categories = SubElement(renderer, "categories")
    symbols = SubElement(renderer, "symbols")
    symbol_type, painter = _SYMBOLS[style.shape_kind]
    for i, (value, text, colour) in enumerate(style.categories):
        SubElement(categories, "category", value=value, label=text, symbol=str(i), render="true")
        layer = SubElement(SubElement(symbols, "symbol", type=symbol_type, name=str(i)), "layer", {"class": painter})
        rgba = ",".join(str(part) for part in [*bytes.fromhex(colour[1:]), 255])
        edge = {"outline_color": "70,70,70,120", "outline_width": "0.1"}
        for key, setting in ({"line_color": rgba} if symbol_type == "line" else {"color": rgba} | edge).items():
            SubElement(layer, "prop", k=key, v=setting)
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", "", tostring(root, "unicode"))  # XML cannot hold these


def _signature(text: str | None) -> str:
    """Marks a style as ours until someone edits it."""
    return "Made by geomatch " + hashlib.sha256(str(text).encode()).hexdigest()[:12]


def styles_by(db: sqlite3.Connection, layer: str, columns: Collection[str]) -> list[str]:
    """The names of the layer's styles that have a category for each value of one of these columns."""
    if not has_table(db, "layer_styles"):
        return []
    query = "SELECT styleName, styleQML FROM layer_styles WHERE f_table_name = ? COLLATE NOCASE"
    return [
        str(name)
        for name, text in db.execute(query, [layer])
        if any(unescape(shown).strip('"') in columns for shown in re.findall(r' attr="([^"]*)"', str(text)))
    ]


def write_styles(db: sqlite3.Connection, layer: str, styles: Sequence[QgisStyle]) -> None:
    """Replace our earlier styles. A user's style stays, and stays the default if it is."""
    if not has_table(db, "layer_styles"):
        if not styles:
            return
        db.execute(_TABLE)
        db.execute(
            "INSERT INTO main.gpkg_contents (table_name, data_type, identifier, srs_id) "
            "VALUES ('layer_styles', 'attributes', 'layer_styles', 0)"
        )
    query = "SELECT rowid, styleName, useAsDefault, styleQML, description FROM layer_styles WHERE f_table_name = ?"
    query += " COLLATE NOCASE"
    names = []
    has_default = False
    for rowid, name, default, text, description in db.execute(query, [layer]).fetchall():
        if description == _signature(text):
            db.execute("DELETE FROM layer_styles WHERE rowid = ?", [rowid])
        else:
            names.append(str(name))
            has_default |= bool(default)
    for style in styles:
        text = qml(style)
        names.append(free_name(style.name, names))
        db.execute(
            "INSERT INTO layer_styles (f_table_catalog, f_table_schema, f_table_name, f_geometry_column, styleName, "
            "styleQML, styleSLD, useAsDefault, description, owner) "
            "SELECT '', '', table_name, column_name, ?, ?, '', ?, ?, '' FROM main.gpkg_geometry_columns "
            "WHERE table_name = ?",
            [names[-1], text, style.active and not has_default, _signature(text), layer],
        )
