"""The dialog of a step that has none of its own, built from its fields and their `About`s."""

from dataclasses import MISSING
from types import NoneType, UnionType
from typing import Literal, NamedTuple, Self, Union, get_args, get_origin, get_type_hints

from PySide6.QtWidgets import QCheckBox, QWidget

from geomatch.core.names import free_name
from geomatch.core.records import About, ColumnId, fields_of, record_from_plain
from geomatch.document import edits
from geomatch.gui.dialogs.fields import ChoiceField, ParameterField, TextField
from geomatch.gui.dialogs.steps import StepDialog
from geomatch.gui.session import Session
from geomatch.gui.widgets import TickList, literal, tip
from geomatch.steps.base import Step

INDICATOR_FIELDS = ("indicator", "reference")


class Setting(NamedTuple):
    """One field of a step. Its `type` is without None, which it takes if it `is_optional`."""

    name: str
    type: object
    is_optional: bool
    default: object
    about: About


def settings_of(kind: type[Step]) -> list[Setting]:
    """The fields of a step that `is_verb`."""
    hints = get_type_hints(kind, include_extras=True)
    settings = []
    for field in fields_of(kind):
        declared, about = get_args(hints[field.name])
        types = get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)
        main_type = next(each for each in types if each is not NoneType)
        default = None if field.default is MISSING else field.default
        settings.append(Setting(field.name, main_type, NoneType in types, default, about))
    return settings


def menu_title(kind: type[Step]) -> str:
    """What the menu and the dialog call a kind of step."""
    return str(getattr(kind, "menu_title", kind.kind.replace("_", " ").title())).rstrip("…")


def summary(kind: type[Step]) -> str:
    """The first paragraph of its docstring."""
    return " ".join((kind.__doc__ or "").partition("\n\n")[0].split())


class _SwitchField(ParameterField):
    def __init__(self) -> None:
        super().__init__()
        self.box = QCheckBox()
        self.hold(self.box)

    @property
    def value(self) -> bool:
        return self.box.isChecked()

    def show_value(self, value: object) -> None:
        self.box.setChecked(bool(value))


class _ColumnsField(ParameterField):
    """The columns of a reopened step keep their order."""

    def __init__(self, options: dict[ColumnId, str]) -> None:
        super().__init__()
        self.ticks = TickList(options)
        self._given: tuple[ColumnId, ...] = ()
        self.hold(self.ticks)

    @property
    def value(self) -> tuple[ColumnId, ...]:
        ticked = self.ticks.value
        return tuple(column for column in dict.fromkeys([*self._given, *ticked]) if column in ticked)

    def show_value(self, value: object) -> None:
        self._given = value if isinstance(value, tuple) else ()
        self.ticks.value = self._given


def _field_for(setting: Setting, session: Session) -> ParameterField:
    nothing: dict[object, str] = {None: "Nothing"} if setting.is_optional else {}
    numeric = session.named([*session.measured(), *session.document.numeric_columns()])
    if setting.type is ColumnId:
        columns = session.named(session.offered()) if setting.name in INDICATOR_FIELDS else numeric
        return ChoiceField(nothing | dict(columns.items()))
    if setting.type == tuple[ColumnId, ...]:
        return _ColumnsField(numeric)
    if get_origin(setting.type) is Literal:
        values = get_args(setting.type)
        return ChoiceField(nothing | dict(zip(values, setting.about.words or values, strict=True)))
    return _SwitchField() if setting.type is bool else TextField()


class PlainDialog(StepDialog[Step]):
    """`fields` are by the names of the step's own."""

    def __init__(self, parent: QWidget, session: Session, kind: type[Step]) -> None:
        super().__init__(parent, session, menu_title(kind), "Run", summary(kind))
        self._kind = kind
        self._settings = settings_of(kind)
        self.fields: dict[str, ParameterField] = {}
        for setting in self._settings:
            field = _field_for(setting, session)
            field.setToolTip(tip(setting.about.help))
            field.show_value(self._first_value(setting))
            self.form.addRow(literal(setting.about.title), field)
            self.fields[setting.name] = field
        for field in list(self.fields.values())[:1]:
            field.setFocus()

    @classmethod
    def for_step(cls, parent: QWidget, session: Session, step: Step) -> Self:
        return cls(parent, session, type(step))

    def _first_value(self, setting: Setting) -> object:
        session = self.session
        reference = session.document.state.reference
        if setting.name == "name" and isinstance(setting.default, str):
            return free_name(setting.default, edits.taken_names(session.document))
        if setting.type is not ColumnId or setting.is_optional:
            return setting.default
        if setting.name == "reference":
            return reference
        if setting.name == "indicator" and any(other.name == "reference" for other in self._settings):
            return next((column for column in (session.current(), *session.mapped()) if column != reference), None)
        return session.current() if setting.name == "indicator" else None

    def step(self) -> Step:
        values = {}
        for setting in self._settings:
            value = self.fields[setting.name].value
            if value is not None or setting.is_optional:
                values[setting.name] = value
        return record_from_plain(self._kind, values, self.session.document.find)

    def show_step(self, step: Step) -> None:
        for name, field in self.fields.items():
            if name != "name":
                field.show_value(getattr(step, name))


def editor_of(step: Step) -> type[StepDialog[Step]] | None:
    """The dialog that can show a step of the history."""
    editor = StepDialog.editors.get(type(step), PlainDialog if step.is_verb else None)
    return editor if editor and editor.can_edit(step) else None
