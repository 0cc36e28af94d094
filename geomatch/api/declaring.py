"""A verb declares its parameters once, in its signature. Its checks, its help and its command are made from that."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from functools import wraps
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_args, get_origin

from geomatch.api.options import MAPS, Option
from geomatch.core.errors import GeomatchError

Function = TypeVar("Function", bound=Callable[..., Any])


class UnknownKeyword(GeomatchError, TypeError):
    """It is bad input, and also what Python raises for a keyword that a function lacks."""

    def __init__(self, function: str, name: str, known: Iterable[str]) -> None:
        hints = [f" Did you mean {close}?" for close in get_close_matches(name, list(known), 1)]
        super().__init__(f"There is no setting “{name}” in {function}.{''.join(hints)}")


class Keyword(NamedTuple):
    """A parameter of a verb, and the `option` that describes it. One that `is_shared` came in a group of options."""

    parameter: inspect.Parameter
    option: Option | None
    is_shared: bool = False

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def help(self) -> str:
        """What it does, and its default where that says something."""
        text = self.option.help if self.option else ""
        default = self.parameter.default
        if text and default and default is not True and default is not inspect.Parameter.empty:
            return f"{text} Default: {','.join(default) if isinstance(default, tuple) else default}."
        return text


class Verb(NamedTuple):
    """`command` is its name on the command line, which goes `without` some of the shared options.

    A command that `writes` a file is pointless without one.
    """

    function: Callable[..., Any]
    keywords: list[Keyword]
    command: str | None
    without: frozenset[str]
    writes: bool


VERBS: dict[str, Verb] = {}
PLOTS: dict[str, Verb] = {}


def verb(
    command: str | None = None, without: frozenset[str] = MAPS, writes: bool = False, among: dict[str, Verb] = VERBS
) -> Callable[[Function], Function]:
    """Make a function public as `geomatch.NAME`, and with a `command` also on the command line."""

    def declare(function: Function) -> Function:
        checked = spelled_out(function)
        among[function.__name__] = Verb(checked, keywords_of(function), command, without, writes)
        return checked

    return declare


def plot(without: frozenset[str] = frozenset()) -> Callable[[Function], Function]:
    """Make a function public as `geomatch.plot.NAME`, and a kind of `geomatch plot`."""
    return verb("plot", without, writes=True, among=PLOTS)


def spelled_out(function: Function) -> Function:
    """The function with its `**options` checked, and written out for `help` and completion."""
    keywords = keywords_of(function)
    signature = inspect.signature(function).replace(parameters=[keyword.parameter for keyword in keywords])

    @wraps(function)
    def checked(*arguments: object, **named: object) -> object:
        if unknown := named.keys() - signature.parameters.keys():
            raise UnknownKeyword(function.__name__, min(unknown), signature.parameters)
        check_needs(keywords, signature.bind(*arguments, **named).arguments)
        return function(*arguments, **named)

    described = [f"{keyword.name}: {keyword.help}" for keyword in keywords if keyword.option]
    lines = [textwrap.fill(line, 100, initial_indent="    ", subsequent_indent="        ") for line in described]
    checked.__doc__ = "\n".join([inspect.getdoc(function) or "", *(["", "Args:", *lines] if lines else [])])
    checked.__signature__ = signature  # type: ignore[attr-defined]
    return cast(Function, checked)


def check_needs(keywords: list[Keyword], given: Mapping[str, object]) -> None:
    """Refuse an option that would have no effect."""
    names = {keyword.name for keyword in keywords}
    for keyword in keywords:
        needed = keyword.option.needs if keyword.option else ""
        if needed in names and is_given(given.get(keyword.name)) and not is_given(given.get(needed)):
            raise GeomatchError(f"`{keyword.name}=` has no effect without `{needed}=`.")


def is_given(value: object) -> bool:
    """Whether an option has a value that asks for something."""
    return value is not None and value is not False


def keywords_of(function: Callable[..., object]) -> list[Keyword]:
    """Its parameters, with a group such as `**options: Unpack[Options]` as its single keywords."""
    keywords = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            keywords += keywords_in(get_args(parameter.annotation)[0])
        else:
            annotation, option = _split(parameter.annotation)
            keywords.append(Keyword(parameter.replace(annotation=annotation), option))
    return keywords


def keywords_in(group: type) -> list[Keyword]:
    """The keywords of a group of options."""
    keywords = []
    for name, declared in group.__annotations__.items():
        annotation, option = _split(declared)
        default = option.default if option else None
        if annotation is bool:
            default = bool(default)
        parameter = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        keywords.append(Keyword(parameter, option, is_shared=True))
    return keywords


def _split(declared: object) -> tuple[object, Option | None]:
    if get_origin(declared) is not Annotated:
        return declared, None
    annotation, *marks = get_args(declared)
    return getattr(annotation, "__forward_arg__", annotation), marks[-1]
