"""Other sets of boundaries: overlay, regions, and how far clusters are split."""

from pathlib import Path

from geomatch.core.errors import for_window
from geomatch.document.document import Document
from geomatch.gui import prompts
from geomatch.gui.action import Section, action
from geomatch.gui.actions.saving import export_document, when_safe
from geomatch.gui.dialogs.base import ask_for
from geomatch.gui.dialogs.boundaries import OverlayDialog, RegionsDialog
from geomatch.gui.needs import MAP, ONE, TWO, mapped
from geomatch.gui.widgets import Choice
from geomatch.gui.window import Window
from geomatch.gui.workspace import Workspace
from geomatch.io.reading import Reading
from geomatch.maps.splitting import SplitMap
from geomatch.steps.dissolve import SaveNames

LAYERS = (".shp", ".zip", ".gpkg", ".geojson", ".json", ".fgb", ".parquet", ".geoparquet", ".gml", ".kml")


@action(
    Section.ADD_DATA,
    "Compare with Another Layer…",
    "Cut this layer and another set of boundaries into common pieces",
    MAP,
)
def overlay(window: Window) -> None:
    """Ask for the other layer, and then how to overlay it."""
    patterns = f"Layers (*{' *'.join(LAYERS)})"
    prompts.choose_file(window, "Compare with Another Layer", patterns, lambda path: overlay_with(window, path))


def overlay_with(window: Window, path: Path, reading: Reading | None = None) -> None:
    """Ask how to overlay the layer at `path`. The pieces then take the place of the open document."""

    def show(pieces: Document) -> None:
        window.adopt(Workspace(pieces, saved=False))
        _say_notes(window, pieces)

    def use(pieces: Document) -> None:
        when_safe(window, lambda: show(pieces))

    OverlayDialog(window, window.session, path, reading or Reading(), use).open()


def _say_notes(window: Window, document: Document) -> None:
    if notes := document.state.history[-1].notes:
        window.notice.say(for_window(" ".join(notes)))


@action(Section.EXPORT, "Export Regions…", "Dissolve into one shape for each cluster, with sums and means", mapped(ONE))
def export_regions(window: Window) -> None:
    """Dissolve a clustering, and ask where to write it."""

    def use(regions: Document) -> None:
        _say_notes(window, regions)
        export_document(window, regions)

    RegionsDialog(window, window.session, use).open()


@action(Section.VARIABLES, "Save Cluster Names as Variable…", "A column with the name of each row's cluster", ONE)
def save_names(window: Window) -> None:
    """Ask for the clustering whose names become a column."""
    session = window.session
    indicator = Choice(session.named(session.offered()))
    indicator.value = session.current()
    about = "Each row gets its cluster's name, or its label where the cluster has no name."
    ask_for(
        window,
        "Save Cluster Names",
        about,
        {"&Clustering": indicator},
        lambda: session.run(SaveNames(indicator.chosen)),
    )


@action(Section.COMPARE, "Split Map…", "How far each cluster is split by another clustering", mapped(TWO))
def split_map(window: Window) -> None:
    """Ask for a pair of clusterings, and map how far the second splits the first."""
    session = window.session
    origin = Choice(session.named(session.offered()))
    target = Choice(session.named(session.offered()))
    origin.value, target.value = session.mapped()[:2]
    about = "Shades each cluster by how mixed it is in the other clustering. The V-measure is built from these values."
    fields = {"&Clusters of": origin, "&Split by": target}
    ask_for(window, "Split Map", about, fields, lambda: session.show_map(SplitMap(origin.chosen, target.chosen)))
