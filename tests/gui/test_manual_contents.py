"""The list of pages in the window's manual."""

import re
from pathlib import Path

from geomatch.gui.manual import Manual

ROOT = Path(__file__).parents[2]


def test_the_users_pages_are_listed_by_their_headings_in_the_order_of_the_readme(ui):
    table = (ROOT / "README.md").read_text(encoding="utf-8").split("## Manual")[1]
    pages = [ROOT / link for link in re.findall(r"\((docs/[\w-]+\.md)\)", table)]
    assert set(pages) == set((ROOT / "docs").glob("*.md"))
    pages.remove(ROOT / "docs" / "architecture.md")
    headings = [re.search(r"^# (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)[1] for page in pages]
    ui.keys("F1")
    contents = ui.window.findChild(Manual).contents
    assert [contents.item(row).text() for row in range(contents.count())] == headings
