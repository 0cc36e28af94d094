"""A document's history as a table."""

from dataclasses import dataclass

from geomatch.core.errors import listed
from geomatch.core.tables import Field, Result, Table, label_field
from geomatch.document.document import Document
from geomatch.steps import catalogue


@dataclass(frozen=True)
class HistoryResult(Result):
    document: Document

    def records(self) -> list[dict[str, object]]:
        """A record for each step, in plain values."""
        history = self.document.state.history
        return [
            {
                "verb": entry.step.kind,
                "title": catalogue.title(entry),
                "settings": catalogue.settings(entry),
                "made": catalogue.made_names(entry),
                "notes": list(entry.notes),
                "version": entry.version,
                "replayable": is_replayable,
                "out_of_date": entry.outdated and entry.outdated.reason(self.document.name),
            }
            for entry, is_replayable in zip(history, catalogue.replayable(history), strict=True)
        ]

    def tables(self) -> list[Table]:
        history = self.document.state.history
        notes = [" ".join([*entry.caveats(self.document.name), *entry.notes]) for entry in history]
        fields = [
            label_field("Step", range(1, len(history) + 1)),
            label_field("Title", map(catalogue.title, history)),
            label_field("Settings", map(catalogue.settings_text, history)),
            label_field("Made", [", ".join(catalogue.made_names(entry)) for entry in history]),
            label_field("Notes", notes),
            label_field("Version", [entry.version for entry in history]),
            Field("Replayable", catalogue.replayable(history)),
        ]
        return [Table("steps", fields)]

    def text(self) -> list[str | Table]:
        history = self.document.state.history
        lines: list[str | Table] = []
        for number, (entry, is_replayable) in enumerate(zip(history, catalogue.replayable(history), strict=True), 1):
            names = catalogue.further_names(entry)
            made = f" → {listed(names)}" if names else ""
            lines.append(f"{number:>3}. {catalogue.title(entry)}{made}{'' if is_replayable else ' (not replayable)'}")
            details = [catalogue.further_keywords(entry), *entry.caveats(self.document.name)]
            lines += [f"     {detail}" for detail in details if detail]
        return lines

    def facts(self) -> dict[str, object]:
        return {"steps": self.records()}
