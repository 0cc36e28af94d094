"""Makes the manual's pictures anew. On a display of at least 1366 by 768: python -m docs.screenshots"""

import re
from pathlib import Path

from PIL import Image

from geomatch.render.figures import to_bytes
from tests.gui.driver import Driver

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"


def shoot(ui, name):
    ui.settle()
    ui.window.status.clearMessage()
    ui.window.grab().save(str(IMAGES / f"{name}.png"))


def window():
    ui = Driver()
    ui.menu("sample_ceara")
    ui.tick(ui.menu("match").clusters, "2 (41)")
    ui.press("Make Map")
    shoot(ui, "window")

    ui.menu("undo")
    for action in ("disagreement", "stability"):
        ui.menu(action)
        ui.press("OK")
    ui.view("crosstab")
    shoot(ui, "differences")

    ui.menu("sample_georgia")
    ui.make_clusters(["kmeans"], ["PctRural", "PctBach", "PctEld", "PctBlack"], "sweep")
    dialog = ui.menu("cluster")
    ui.tick(dialog.method, "Hierarchical", "SKATER")
    ui.type(dialog.k.first, "4")
    ui.press("Run")
    ui.click(ui.maps[0].title)
    ui.press("Use as Names", ui.view("profiles"))
    shoot(ui, "georgia")

    ui.menu("robustness")
    ui.press("Run")
    for button in ("Map Shapes", "Map Borders"):
        ui.press(button, ui.view("robustness"))
    shoot(ui, "robustness")
    ui.close()


def examples():
    pictures = {"choosing.md": ("first", "second", "third"), "regions.md": ("regions",)}
    for page, names in pictures.items():
        scope = {}
        for code in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S):
            exec(code, scope)
        for name in names:
            (IMAGES / f"{name}.png").write_bytes(to_bytes(scope[name], ".png", 96))


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    window()
    examples()
    for path in IMAGES.glob("*.png"):
        Image.open(path).convert("RGB").save(path, optimize=True)
