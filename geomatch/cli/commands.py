"""A command, made from its verb's signature."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import click

from geomatch.api.declaring import PLOTS, VERBS, Keyword, Verb, check_needs, keywords_in
from geomatch.api.options import Options, PaperOptions, names_in
from geomatch.api.plots.options import KeepingOptions, MapPanelOptions
from geomatch.cli import console
from geomatch.core.errors import GeomatchError, for_shell
from geomatch.core.names import find_name

_SETTINGS = {"help_option_names": ["--help", "-h"], "terminal_width": 100, "max_content_width": 100}
_SHORT_FLAGS = {"output": ["-o"], "k": ["-k"]}
_OF_A_FILE = names_in(PaperOptions, MapPanelOptions, KeepingOptions)
_FILE = "FILE is a shapefile, zip, GeoPackage, GeoJSON, GeoParquet or table."


def command_named(name: str) -> click.Command:
    """A command, once the modules of its verbs have been imported."""
    if name == "open":
        return window_command()
    if name == "plot":
        return plot_command(dict(sorted(PLOTS.items())))
    return verb_command(next(verb for verb in VERBS.values() if verb.command == name))


def verb_command(verb: Verb) -> click.Command:
    """The command of a verb."""
    keywords = _offered(verb)
    positional = [keyword for keyword in keywords if keyword.option and keyword.option.positional]
    parameters = [_argument("data", "[FILE]"), *map(_parameter, keywords), _json_flag()]
    described = [f"{keyword.option.metavar}: {keyword.help}" for keyword in positional if keyword.option]

    def run(json: bool, **given: Any) -> None:
        if given.get("sample") and positional and given[positional[0].name] is None:  # the sample stands for FILE
            given[positional[0].name] = given.pop("data")
        _run(verb, _typed(given), json)

    return _command(verb.command, [summary_of(verb), " ".join([_FILE, *described])], parameters, run)


def plot_command(plots: Mapping[str, Verb]) -> click.Command:
    """`geomatch plot`, which has the options of all its kinds."""
    kinds_with: dict[str, list[str]] = {}
    keywords: dict[str, Keyword] = {}
    for kind, verb in plots.items():
        for keyword in _offered(verb):
            keywords.setdefault(keyword.name, keyword)
            kinds_with.setdefault(keyword.name, []).append(kind)
    parameters = [_argument("figure", "KIND", required=True), _argument("data", "[FILE]"), _json_flag()]
    for keyword in sorted(keywords.values(), key=lambda keyword: keyword.is_shared):
        kinds = kinds_with[keyword.name]
        parameters.append(_parameter(keyword, False, "" if len(kinds) == len(plots) else f" For {', '.join(kinds)}."))

    def run(figure: str, json: bool, **given: Any) -> None:
        kind = find_name(figure, plots, "geomatch plot", "kind")
        given = _typed(given)
        for name, kinds in kinds_with.items():
            if name in given and kind not in kinds:
                raise GeomatchError(f"A figure of {kind} takes no {_flag(name)}.")
        for keyword in _offered(plots[kind]):
            if keyword.option and keyword.option.required and keyword.name not in given:
                raise GeomatchError(f"A figure of {kind} needs {_flag(keyword.name)}.")
        idle = [] if "output" in given else sorted(given.keys() & _OF_A_FILE)
        if idle and (json or "table" in given):
            raise GeomatchError(f"{_flag(idle[0])} has no effect without a figure. Name its file with -o.")
        _run(plots[kind], given, json)

    paragraphs = ["Maps and charts as a figure.", f"KIND is one of {', '.join(plots)}. {_FILE}"]
    return _command("plot", paragraphs, parameters, run)


def window_command() -> click.Command:
    """`geomatch FILE`."""
    keywords = [keyword for keyword in keywords_in(Options) if keyword.option]

    def run(data: str | None, **given: Any) -> None:
        from geomatch.gui.launch import launch

        check_needs(keywords, _typed(given))
        launch(data, _typed(given))

    return _command("open", ["Open the window.", _FILE], [_argument("data", "[FILE]"), *map(_parameter, keywords)], run)


def summary_of(verb: Verb) -> str:
    """The first paragraph of a verb's docstring, as the command line words it."""
    return for_shell((verb.function.__doc__ or "").partition("\n\n")[0])


def _run(verb: Verb, given: dict[str, Any], as_json: bool) -> None:
    from geomatch.api.call import TO_SCREEN, listening
    from geomatch.core.tables import plain

    if as_json and given.get("table") == TO_SCREEN:
        raise GeomatchError("Give either --json or --table -, since both print the result.")
    if verb.writes and not as_json and not given.keys() & {"output", "table"}:
        raise click.UsageError("Missing option '--output' / '-o'.", click.get_current_context())
    if verb.writes:
        given.setdefault("output", None)  # Python's report has a default, which a command never writes unasked
    with console.working() as reporting, listening() as answer:
        verb.function(**given, **reporting)
    assert answer.result is not None, "a verb that is a command ends with Call.finish"
    if as_json:
        print(json.dumps(plain(answer.result.facts()), allow_nan=False))
    elif given.get("table") != TO_SCREEN:
        console.show(answer.result.text())
    for line in answer.written:
        console.note(line)


def _offered(verb: Verb) -> list[Keyword]:
    """Its own keywords first, and then the shared ones from the particular to the general."""
    keywords = [keyword for keyword in verb.keywords if keyword.option and keyword.name not in verb.without]
    return sorted(keywords, key=lambda keyword: keyword.name in Options.__annotations__)


def _typed(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed. In Python, None can mean more than that: a seed of None is drawn afresh."""
    typed = {name: value for name, value in given.items() if value not in (None, ())}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in typed.items()}


def _command(
    name: str | None, paragraphs: Iterable[str], parameters: list[click.Parameter], run: Callable[..., None]
) -> click.Command:
    return click.Command(name, _SETTINGS, run, parameters, "\n\n".join(paragraphs))


def _argument(name: str, metavar: str, required: bool = False) -> click.Parameter:
    return click.Argument([name], required=required, metavar=metavar)


def _json_flag() -> click.Parameter:
    return click.Option(["--json"], is_flag=True, help="Print JSON.")


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _parameter(keyword: Keyword, may_require: bool = True, more_help: str = "") -> click.Parameter:
    option = keyword.option
    assert option is not None
    if option.positional:
        return _argument(keyword.name, option.metavar)
    flag = _flag(keyword.name)
    required = option.required and may_require
    text = option.help if required else keyword.help
    text = for_shell(text + (" May be repeated." if option.many else "") + more_help)
    declared = partial(click.Option, help=text, required=required)
    kind = _value_type(keyword.parameter.annotation)
    if kind is bool:
        negation = "" if keyword.parameter.default is False else f"/--no-{flag[2:]}"
        return declared([flag + negation], is_flag=True, default=None)
    flags = [flag, *_SHORT_FLAGS.get(keyword.name, [])]
    return declared(flags, type=kind, metavar=option.metavar, multiple=option.many)


def _value_type(annotation: object) -> type:
    """Whatever is not plainly a flag or a number reaches the verb as text."""
    kinds = set(get_args(annotation)) - {NoneType} if get_origin(annotation) in (Union, UnionType) else {annotation}
    return next((kind for kind in (bool, int, float) if kinds == {kind}), str)
