"""The ways in which a profile can be shown."""

from geomatch.analysis.profiles import STATISTICS, Profile
from geomatch.document.document import Document
from geomatch.render.charts.boxes import box_chart
from geomatch.render.charts.drawing import Chart
from geomatch.render.charts.profile import description_chart, profile_chart

FIGURES = {**STATISTICS, "boxes": "Box plots"}
KINDS = {**FIGURES, "descriptions": "Descriptions"}


def profile_chart_of(document: Document, profile: Profile, kind: str, subject: str = "", named: bool = True) -> Chart:
    """The chart of one of the `KINDS`. `subject` and `named` are those of `profile_chart`."""
    if kind == "boxes":
        return box_chart(document, profile, subject, named)
    if kind == "descriptions":
        return description_chart(document, profile)
    return profile_chart(document, profile, kind, subject, named)
