"""A figure as data: its panels and its options."""

import shlex
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field
from typing import Literal, Self, get_origin, get_type_hints

from geomatch.core.errors import GeomatchError
from geomatch.core.names import find_name
from geomatch.core.records import (
    ColumnId,
    Custom,
    Find,
    NameOf,
    Plain,
    fields_of,
    from_plain,
    record_from_plain,
    to_plain,
)
from geomatch.document.charts import ChartSpec
from geomatch.document.extent import Extent
from geomatch.document.layout import Layout
from geomatch.document.packed import Rows
from geomatch.document.state import MapSpec, Palette, Weighting

_SWITCHES = {"true": True, "yes": True, "false": False, "no": False}
# A panel is named as in `geomatch.plot`. Saved documents know these kinds by the words on the left.
_PANEL_NAMES = {"clusters": "map", "membership": "memberships", "profile": "profiles", "split": "splitting"}


@dataclass(frozen=True)
class PanelSpec(Custom):
    """A map or a chart. A `title` replaces its own, and an `extent` that of the figure."""

    content: MapSpec | ChartSpec
    title: str | None = None
    extent: Extent | None = None

    def __post_init__(self) -> None:
        if self.extent and not self.is_map:
            raise GeomatchError("Only a map has an extent.")

    @property
    def is_map(self) -> bool:
        return isinstance(self.content, MapSpec)

    def to_plain(self, name_of: NameOf) -> dict[str, Plain]:
        own = settings_of(self, name_of, "content")
        return {"kind": self.content.kind, **settings_of(self.content, name_of), **own}

    def keywords(self, name_of: NameOf) -> Plain:
        """As a user would write it."""
        return self.to_plain(name_of) | {"kind": _panel_name(self.content.kind)}

    @classmethod
    def from_plain(cls, value: object, find: Find) -> Self:
        """A dictionary with its `kind`, or text such as `profiles CL show=boxes`."""
        if not isinstance(value, str | Mapping):
            raise GeomatchError(f"A panel is text such as “map CL”, or a dictionary, and not “{value!s:.40}”.")
        settings = _typed(value) if isinstance(value, str) else dict(value)
        kind = _kind_called(settings.pop("kind", ""))
        title = settings.pop("title", None)
        extent = settings.pop("extent", None)
        if "places" in settings:
            if extent is not None:
                raise GeomatchError("Give a panel either an extent or places, not both.")
            extent = {"places": settings.pop("places")}
        hints = get_type_hints(kind)
        for name, setting in settings.items():
            if isinstance(setting, str) and get_origin(hints.get(name)) is tuple:
                settings[name] = [part.strip() for part in setting.split(",")]
            elif isinstance(setting, str) and hints.get(name) is bool:
                settings[name] = _SWITCHES.get(setting.lower(), setting)
        return cls(
            record_from_plain(kind, settings, find),
            None if title is None else from_plain(str, title, find, "title"),
            None if extent is None else from_plain(Extent, extent, find),
        )


@dataclass(frozen=True)
class FigureSpec(Layout):
    """Rows that are not `selected` fade. The colours of its clusterings follow the `reference`.

    Where `weight_by`, `matched`, `palette` or `label_clusters` is None, the document's own setting applies.
    """

    panels: tuple[PanelSpec, ...] = field(kw_only=True)
    extent: Extent | None = None
    selected: Rows | None = None
    weight_by: Literal["none"] | Weighting | None = None
    reference: ColumnId | None = None
    matched: bool | None = None
    palette: Palette | None = None
    label_clusters: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.panels:
            raise GeomatchError("A figure needs at least one panel.")

    @property
    def has_map(self) -> bool:
        return any(panel.is_map for panel in self.panels)

    @property
    def can_be_kept(self) -> bool:
        return all(panel.content.can_be_kept for panel in self.panels if isinstance(panel.content, ChartSpec))


def settings_of(record: object, name_of: NameOf, without: str = "") -> dict[str, Plain]:
    """A record's fields as plain values, less those that have their default."""
    return {
        part.name: to_plain(getattr(record, part.name), name_of)
        for part in fields_of(record)
        if part.name != without and (part.default is MISSING or getattr(record, part.name) != part.default)
    }


def _panel_name(kind: str) -> str:
    return _PANEL_NAMES.get(kind, kind)


def _kind_called(name: object) -> type:
    kinds = {_panel_name(kind): record for kind, record in (MapSpec.kinds | ChartSpec.kinds).items()}
    return kinds[find_name(_panel_name(str(name)), sorted(kinds), "geomatch", "panel")]


def _typed(text: str) -> dict[str, object]:
    """Words without a name fill the kind's settings in their order."""
    try:
        kind, *words = shlex.split(text) or [""]
    except ValueError:
        raise GeomatchError(f"The panel “{text:.60}” has a quotation mark that is not closed.") from None
    unnamed = [part.name for part in fields_of(_kind_called(kind)) if not part.kw_only]
    settings: dict[str, object] = {"kind": kind}
    for word in words:
        name, sign, value = word.partition("=")
        if sign:
            settings[name] = value
        elif unnamed:
            settings[unnamed.pop(0)] = word
        else:
            raise GeomatchError(f"The panel “{text:.60}” has no place for “{word:.40}”.")
    return settings
