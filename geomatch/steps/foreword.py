"""The author's own words in the report and in the page to explore. The history is their only store."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from geomatch.core.progress import Progress
from geomatch.core.records import NameOf, Plain
from geomatch.document.document import Document
from geomatch.document.history import Entry
from geomatch.steps.base import Made, Step

Publication = Literal["report", "page"]


@dataclass(frozen=True)
class Foreword(Step):
    """Keep the `heading` and the `text` with which the `"report"` or the `"page"` to explore begins.

    `geomatch.report` and `geomatch.explore` use them, unless they are given a title or a text.
    """

    kind = "foreword"
    is_quick = True
    sees_all_rows = True

    of: Publication
    heading: str = ""
    text: str = ""

    def title(self, name_of: NameOf) -> str:
        return f"Write the title and text of the {self.of}"

    def run(self, document: Document, progress: Progress) -> Made:
        return Made()

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        return {key: value for key, value in super().keywords(name_of).items() if value}


def foreword_of(history: Sequence[Entry], publication: Publication) -> Foreword:
    """The last that was kept for it. A report and a page may have different readers, so neither takes the other's."""
    forewords = [entry.step for entry in history if isinstance(entry.step, Foreword) and entry.step.of == publication]
    return forewords[-1] if forewords else Foreword(publication)
