"""What is made from the verbs' signatures: the public names, the commands' help, and the reference page."""

import inspect
import json

import click

from geomatch.api import options, plots, verbs
from geomatch.api.declaring import PLOTS, VERBS, Keyword, Verb, keywords_in
from geomatch.api.document import Document
from geomatch.api.generated import step_verbs  # noqa: F401
from geomatch.api.plots.options import KeepingOptions, MapPanelOptions
from geomatch.cli.commands import command_named
from geomatch.core.records import import_all
from tools.step_code import HEAD

import_all(verbs)
import_all(plots)

_OTHER_NAMES = {"Document": "geomatch.api.document", "view": "geomatch.gui.viewer"}
_GROUPS = {
    "Opening": (options.FileOptions, options.ReadingOptions),
    "Joining": (options.JoinOptions,),
    "Preparing": (options.PreparingOptions, options.WeightsOptions),
    "Maps": (options.MapOptions,),
    "Saving": (options.SavingOptions,),
    "Figures": (options.PaperOptions, MapPanelOptions, KeepingOptions),
}


def _modules(named: dict[str, Verb]) -> dict[str, str]:
    return {name: verb.function.__module__ for name, verb in sorted(named.items())}


def package() -> str:
    """`geomatch/__init__.py`."""
    modules = dict(sorted((_modules(VERBS) | _OTHER_NAMES).items()))
    imports = "".join(f"    from {module} import {name}\n" for name, module in modules.items())
    entries = "".join(f'    "{name}": "{module}",\n' for name, module in modules.items())
    return f'''{HEAD}"""Compare clusterings of one map.

Each name is imported when first used, so that starting is quick and loads no Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from geomatch.core.errors import GeomatchError

__all__ = {json.dumps(sorted([*modules, "GeomatchError", "plot"]))}
_MODULES = {{
{entries}}}

if TYPE_CHECKING:
    from geomatch import plot
{imports}else:
    def __getattr__(name):
        if name == "plot":
            return import_module("geomatch.plot")
        if name not in _MODULES:
            raise AttributeError(f"module 'geomatch' has no attribute {{name!r}}")
        return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
'''


def plot_module() -> str:
    """`geomatch/plot.py`."""
    imports = "".join(f"from {module} import {name}\n" for name, module in _modules(PLOTS).items())
    return f'''{HEAD}"""The window's maps and charts as matplotlib figures."""

{imports}
__all__ = {json.dumps(sorted(PLOTS))}


def __dir__() -> list[str]:
    return __all__
'''


def command_pages() -> str:
    """`geomatch/cli/pages.json`: each command's help, and the modules that it needs."""
    modules: dict[str, set[str]] = {"open": set()}
    for verb in [*VERBS.values(), *PLOTS.values()]:
        if verb.command:
            modules.setdefault(verb.command, set()).add(verb.function.__module__)
    commands = {name: command_named(name) for name in sorted(modules)}
    about = "Compare clusterings of one map.\n\n"
    about += "`geomatch [FILE | --sample ceara]` opens the window. The commands need none."
    version = click.Option(["--version"], is_flag=True, help="Show the version.")
    listed = [command for name, command in commands.items() if name != "open"]
    group = click.Group("geomatch", listed, help=about, params=[version], context_settings=listed[0].context_settings)
    pages = {
        name: {"modules": sorted(modules[name]), "help": _help(command, f"geomatch {name}")}
        for name, command in commands.items()
    }
    return json.dumps({"help": _help(group, "geomatch"), "commands": pages}, indent=1, ensure_ascii=False) + "\n"


def _help(command: click.Command, name: str) -> list[str]:
    return command.get_help(click.Context(command, info_name=name, **command.context_settings)).splitlines()


def reference() -> str:
    """`docs/reference.md`."""
    lines = [
        "<!-- Written by `python -m tools.generate` from the signatures. Do not edit. -->",
        "# Reference",
        "",
        "Every verb, plot and method of a document. On the command line, `weight_by=` is `--weight-by`.",
        "[Python](python.md) and [Command line](command-line.md) introduce them.",
        "",
        "## Shared options",
        "",
        "Every verb and plot takes those for opening, joining and preparing. Each entry names any others.",
    ]
    seen: set[str] = set()
    for title, groups in _GROUPS.items():
        keywords = [keyword for group in groups for keyword in keywords_in(group)]
        lines += ["", f"### {title}", *_table([k for k in keywords if k.name not in seen or title == "Figures"])]
        seen |= {keyword.name for keyword in keywords}
    lines += ["", "## Verbs"]
    for name, verb in sorted(VERBS.items()):
        lines += _entry(f"geomatch.{name}", verb.function, verb.keywords, seen, verb.command)
    lines += ["", "## Plots"]
    for name, verb in sorted(PLOTS.items()):
        lines += _entry(f"geomatch.plot.{name}", verb.function, verb.keywords, seen, f"plot {name}")
    lines += ["", "## A document's methods"]
    for name, method in inspect.getmembers(Document, inspect.isfunction):
        if not name.startswith("_"):
            parameters = list(inspect.signature(method).parameters.values())[1:]
            lines += _entry(f"document.{name}", method, [Keyword(parameter, None) for parameter in parameters], set())
    return "\n".join([*lines, ""])


def _entry(
    name: str, function: object, keywords: list[Keyword], shared: set[str], command: str | None = None
) -> list[str]:
    own = [keyword for keyword in keywords if not (keyword.is_shared and keyword.name in shared)]
    parameters = [keyword.parameter.replace(annotation=inspect.Parameter.empty) for keyword in own]
    signature = str(inspect.Signature(parameters))
    text = inspect.getdoc(function).partition("\n\nArgs:")[0]
    taken = {keyword.name for keyword in keywords if keyword not in own}
    more = [f"`{option}`" for option in ("table", "output", "columns", "output_layer", "overwrite") if option in taken]
    lines = ["", f"### {name}", "", f"`{name}{signature}`", "", text]
    if command:
        also = f" It also takes {', '.join(more)}." if more else ""
        lines += ["", f"The command is `geomatch {command}`.{also}"]
    return [*lines, *_table(own)]


def _table(keywords: list[Keyword]) -> list[str]:
    rows = [f"| `{keyword.name}` | {keyword.help} |" for keyword in keywords if keyword.option]
    return ["", "| Keyword | Meaning |", "|---|---|", *rows] if rows else []
