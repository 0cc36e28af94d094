"""Write the files that follow from the declarations. Run `python -m tools.generate` after changing one.

A test fails until they are current.
"""

from collections.abc import Iterator
from pathlib import Path

from tools import step_code

ROOT = Path(__file__).parent.parent


def generated() -> Iterator[tuple[Path, str]]:
    """Each file with its content. The first three are part of the API that the others are made from."""
    api = ROOT / "geomatch" / "api" / "generated"
    yield api / "method_options.py", step_code.method_options()
    yield api / "step_methods.py", step_code.step_methods()
    yield api / "step_verbs.py", step_code.step_verbs()

    from tools import api_pages

    yield ROOT / "geomatch" / "__init__.py", api_pages.package()
    yield ROOT / "geomatch" / "plot.py", api_pages.plot_module()
    yield ROOT / "geomatch" / "cli" / "pages.json", api_pages.command_pages()
    yield ROOT / "docs" / "reference.md", api_pages.reference()


if __name__ == "__main__":
    for path, content in generated():
        path.write_text(content, encoding="utf-8", newline="\n")
