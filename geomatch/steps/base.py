"""What a step is, and what it hands back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar, Self, get_type_hints

from geomatch.core.progress import Progress
from geomatch.core.records import ColumnId, NameOf, Plain, columns_in, record_from_plain, record_to_plain
from geomatch.core.tables import Result
from geomatch.document.columns import Column
from geomatch.document.document import Document
from geomatch.document.history import Entry, Finding, StepRecord
from geomatch.document.state import MapSpec
from geomatch.stats.labels import Label

Follow = Callable[[ColumnId, Label], Label]


@dataclass(frozen=True, eq=False)
class Made:
    """What a step has worked out, and which is not yet part of the document.

    `columns` are new, under the names that they should have; `indicators` and `maps` may refer to them. `edit` is any
    other change: it is quick, and is made to the document as it is when the work ends. `settled` is the step to record,
    where running it decided something that was left open.
    """

    columns: dict[ColumnId, Column] = field(default_factory=dict)
    indicators: tuple[ColumnId, ...] = ()
    maps: tuple[MapSpec, ...] = ()
    notes: tuple[str, ...] = ()
    outcome: Finding | None = None
    edit: Callable[[Document], Document] | None = None
    settled: StepRecord | None = None


class Step(StepRecord):
    """A frozen dataclass of settings. `kind` is its verb in Python, and its fields are that verb's keywords.

    Under a subset, `run` is given a document of only those rows, unless the step `sees_all_rows`. A field called `name`
    is the name of the variable that it makes. One that `replaces_rows` leads to another layer. One that makes no
    variable is a setting, unless it `keeps_a_result` such as a sweep's curves.

    One that `is_verb` has an `About` on each field and a `result`, and from those gets a verb and a command.

    So that an earlier step can be changed, a step says what it rests on (its columns, and `settings_read`) and what
    it changes (the field of the state that it `sets`, and its `column_edits`). One that `is_quick` is simply done
    again on the way. A column that is gone is dropped from its `loose_fields`; in any other field it stops the step.
    """

    sees_all_rows: ClassVar[bool] = False
    replaces_rows: ClassVar[bool] = False
    keeps_a_result: ClassVar[bool] = False
    uses_weights: ClassVar[bool] = False
    is_verb: ClassVar[bool] = False
    is_quick: ClassVar[bool] = False
    sets: ClassVar[str | None] = None
    loose_fields: ClassVar[tuple[str, ...]] = ()
    implied: ClassVar[frozenset[str]] = frozenset()  # the keywords that its title gives in other words

    def title(self, name_of: NameOf) -> str:
        """A few words for the history and for Undo."""
        raise NotImplementedError

    def settings_in_words(self, name_of: NameOf) -> dict[str, str]:
        """A sentence for each keyword that reads badly as `Keyword: value`. Several may have the same."""
        return {}

    def run(self, document: Document, progress: Progress) -> Made:
        """Do the work, on any thread. Bad input is refused here."""
        raise NotImplementedError

    def result(self, document: Document, entry: Entry) -> Result | None:
        """The tables of what it found, given its `entry` in the document's history."""
        return None

    @property
    def replayable(self) -> bool:
        """Whether its settings are enough for a script to do it again."""
        return True

    def computed_from(self, makes_variables: bool) -> list[ColumnId]:
        """The columns whose values its result rests on."""
        return columns_in(self) if makes_variables or self.keeps_a_result else []

    def settings_read(self) -> set[str]:
        """The fields of the state that its result rests on."""
        return {*([] if self.sees_all_rows else ["subset"]), *(["weights"] if self.uses_weights else [])}

    def column_edits(self) -> dict[tuple[ColumnId, str], object]:
        """What it sets of existing columns, by the column and the name of a field of `Column` or of `Style`."""
        return {}

    def relabelled(self, follow: Follow) -> Self:
        """The step with each label that it names replaced by the one that `follow` gives."""
        return self

    def keywords(self, name_of: NameOf) -> dict[str, Plain]:
        """The settings as the keywords of its verb."""
        return {key: value for key, value in record_to_plain(self, name_of).items() if key != "kind"}

    @classmethod
    def from_keywords(cls, document: Document, keywords: Mapping[str, object]) -> Self:
        """Check the keywords of its verb, in which columns go by name, and build the step."""
        lists = [name for name, kind in get_type_hints(cls).items() if kind == tuple[ColumnId, ...]]
        texts = {name: value for name, value in keywords.items() if name in lists and isinstance(value, str)}
        split = {name: document.find_all(text) for name, text in texts.items()}
        return record_from_plain(cls, {**keywords, **split}, document.find)
