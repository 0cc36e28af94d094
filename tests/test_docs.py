"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest

from geomatch.cli.main import main
from tests.support import ROOT

PAGES = {path.name: path.read_text(encoding="utf-8") for path in sorted((ROOT / "docs").glob("*.md"))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_pass_their_own_assertions(page, in_tmp):
    code = "\n".join(blocks(page, "python"))
    assert "assert " in code
    exec(code, {})


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_commands_succeed_and_print_what_is_shown(page, in_tmp, capsys):
    for example in "".join(blocks(page, "console")).split("$ geomatch ")[1:]:
        command, *shown = example.splitlines()
        with pytest.raises(SystemExit, match=r"^0$"):
            main(shlex.split(command))
        assert set(shown) <= set(capsys.readouterr().out.splitlines())


@pytest.mark.parametrize(
    "path",
    [ROOT / "README.md", ROOT / "data" / "README.md", *(ROOT / "docs" / page for page in PAGES)],
    ids=lambda path: path.name,
)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", path.read_text(encoding="utf-8")):
        assert (path.parent / target).exists()
        assert (
            not anchor
            or f"# {anchor.replace('-', ' ')}\n" in (path.parent / target).read_text(encoding="utf-8").lower()
        )
