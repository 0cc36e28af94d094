"""Python source for what the steps and the methods declare: a document's methods, plain verbs, and method options."""

import inspect
import textwrap
from dataclasses import MISSING, Field
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

from geomatch.clustering.registry import METHODS, PARAMETERS
from geomatch.core.attachments import Attachment
from geomatch.core.records import About, ColumnId, Custom, fields_of, to_plain
from geomatch.document.extent import Extent
from geomatch.document.figures import FigureSpec, PanelSpec
from geomatch.document.packed import Rows
from geomatch.document.state import MapSpec
from geomatch.io.reading import Reading
from geomatch.stats.labels import Label
from geomatch.steps.catalogue import step_kinds

HEAD = "# Written by `python -m tools.generate`. Do not edit.\n# ruff: noqa\n# fmt: off\n"
# `Document` spells these out itself, since each may stand for several steps.
_BY_HAND = ("cluster", "sweep", "sweep_compactness", "dissolve", "overlay", "open", "unrecorded")
_AS_USERS_GIVE = {
    ColumnId: "str",
    Rows: "Iterable[Any]",
    Attachment: "object",
    Extent: "object",
    tuple[PanelSpec, ...]: "Iterable[str | Mapping[str, object]]",
    MapSpec: "Mapping[str, object]",
    tuple[ColumnId, ...]: "Names",
    tuple[str, ...]: "Names | Mapping[str, str]",
    tuple[str, str]: "Names",
    tuple[Label, ...]: "Label | Iterable[Label]",
    frozenset[str]: "Label | Iterable[Label]",
    tuple[float, ...]: "float | Iterable[float]",
    dict[str, str]: "Mapping[Any, str]",
    dict[ColumnId, str]: "object",
    dict[ColumnId, dict[str, int]]: "Mapping[str, Mapping[str, int]]",
    NoneType: "None",
}
_IMPORTS = """
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypedDict, Unpack

from geomatch.api.options import Names, Option
from geomatch.stats.labels import Label
"""


def type_text(kind: object) -> str:
    """A field's type, as Python's users give it."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return type_text(arguments[0])
    if kind in _AS_USERS_GIVE:
        return _AS_USERS_GIVE[kind]
    if origin in (Union, UnionType):
        return " | ".join(dict.fromkeys(map(type_text, arguments)))
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, arguments))}]"
    if origin is tuple:
        return "float | str | Iterable[float | str]"
    return "str" if issubclass(kind, Custom) else kind.__name__


def _metavar(kind: object, name: str) -> str:
    if get_origin(kind) is Literal:
        return "|".join(get_args(kind))
    kinds = {kind, *get_args(kind)} if get_origin(kind) is not tuple else {kind}
    known = {ColumnId: "COLUMN", tuple[ColumnId, ...]: "A,B", int: "N", bool: ""}
    return next((metavar for one, metavar in known.items() if one in kinds), name.upper())


def _default(field: Field) -> str | None:
    if field.default is MISSING:
        return None if field.default_factory is MISSING else "None"
    value = to_plain(field.default, str)
    return repr(tuple(value) if isinstance(value, list) else value)


def _docstring(text: str, indent: str) -> str:
    return textwrap.indent(f'"""{inspect.cleandoc(text)}\n"""' if "\n" in text else f'"""{text}"""', indent)


def _settings(step: type) -> list[tuple[Field, object]]:
    hints = get_type_hints(step, include_extras=True)
    settings = []
    for field in fields_of(step):
        if hints[field.name] is FigureSpec:  # its fields are keywords of their own, with the panels first
            settings += sorted(_settings(FigureSpec), key=lambda setting: setting[0].default is not MISSING)
        else:
            settings.append((field, hints[field.name]))
    return settings


def method_options() -> str:
    """The parameters of all the methods, as one group of options."""
    lines = [
        HEAD + '"""The parameters of the methods."""',
        _IMPORTS.replace("from geomatch.stats.labels import Label\n", ""),
        "",
    ]
    lines.append("class MethodOptions(TypedDict, total=False):")
    for name, parameter in PARAMETERS.items():
        users = ", ".join(method.kind for method in METHODS.values() if name in method.parameters())
        many = get_origin(parameter.type) is tuple
        default = None if many else parameter.default
        option = (
            f"Option({_metavar(parameter.type, name)!r}, {f'{parameter.help} For {users}.'!r}, {many=}, {default=})"
        )
        kind = type_text(parameter.type).removesuffix(" | None")
        if kind == "float":
            kind = "float | str | Iterable[float]"  # a sweep takes several
        lines.append(f"    {name}: Annotated[{kind} | None, {option}]")
    return "\n".join([*lines, ""])


def step_methods() -> str:
    """A method of a document for each step."""
    lines = [
        HEAD + '"""A method of a document for each step."""',
        _IMPORTS + "from geomatch.api.declaring import spelled_out\n",
        "",
    ]
    lines.append("class StepReading(TypedDict, total=False):")
    lines += [f"    {field.name}: {type_text(kind)}" for field, kind in _settings(Reading)]
    lines += ["", "", "class StepMethods:", "    def _add(self, kind: str, settings: Mapping[str, object]) -> Self:"]
    lines.append("        raise NotImplementedError")
    for kind, step in sorted(step_kinds().items()):
        if kind in _BY_HAND:
            continue
        parameters = ["self"]
        passed = []
        reading = []
        for field, hint in _settings(step):
            if hint is Reading:
                reading = ["**reading: Unpack[StepReading]"]
                continue
            default = _default(field)
            optional = " | None" if field.default_factory is not MISSING else ""
            parameters.append(f"{field.name}: {type_text(hint)}{optional}" + (f" = {default}" if default else ""))
            passed.append(f"{field.name!r}: {field.name}" + (" or {}" if optional else ""))
        settings = ", ".join([*passed, *(["**reading"] if reading else [])])
        lines += ["", *(["    @spelled_out"] if reading else [])]
        lines.append(f"    def {kind}({', '.join([*parameters, *reading])}) -> Self:")
        lines += [_docstring(step.__doc__, " " * 8), f"        return self._add({kind!r}, {{{settings}}})"]
    return "\n".join([*lines, ""])


def step_verbs() -> str:
    """A verb, and so a command, for each step that asks for one."""
    lines = [
        HEAD + '"""The verbs that are just one step."""',
        _IMPORTS.replace("Names, Option", "Names, Option, SavingOptions") + "import pandas as pd",
        "from geomatch.api.declaring import verb",
        "from geomatch.api.frames import one_step",
        "from geomatch.api.source import Data",
    ]
    for kind, step in sorted(step_kinds().items()):
        if not step.is_verb:
            continue
        parameters = ["data: Data | None = None"]
        passed = []
        for field, hint in _settings(step):
            plain_type, about = get_args(hint)
            assert isinstance(about, About), f"{kind} is a verb, so {field.name} needs an About"
            default = _default(field)
            if default and "*" not in parameters:
                parameters.append("*")
            option = f"Option({_metavar(plain_type, field.name)!r}, {about.help!r}, required={default is None})"
            parameters.append(f"{field.name}: Annotated[{type_text(hint)}, {option}] = {default or repr('')}")
            passed.append(f"{field.name!r}: {field.name}")
        lines += ["", "", f"@verb({kind!r})", f"def {kind}("]
        lines += [f"    {parameter}," for parameter in [*parameters, "**options: Unpack[SavingOptions]"]]
        lines += [") -> Any:", _docstring(step.__doc__, " " * 4)]
        lines.append(f"    return one_step({kind!r}, data, {{{', '.join(passed)}}}, options)")
    return "\n".join([*lines, ""]).replace("import pandas as pd\n", "")
