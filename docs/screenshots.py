"""Makes the manual's pictures anew. On a display of at least 1400 by 900: python -m docs.screenshots"""

import re
from pathlib import Path

from PIL import Image

from geomatch.render.figures import to_bytes
from tests.gui.driver import Driver

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"
SIZE = (1366, 820)  # tall enough for Ceará's two matrices without scrolling


def shoot(ui, name, widget=None):
    ui.settle()
    ui.window.status.clearMessage()
    (widget or ui.window).grab().save(str(IMAGES / f"{name}.png"))


def close_last_maps(ui, count):
    for _ in range(count):
        ui.click(ui.maps[-1].title)
        ui.menu("close_map")


def ceara():
    ui = Driver(SIZE)
    ui.menu("sample_ceara")
    ui.view("crosstab")
    ui.click_legend(0, 1)
    shoot(ui, "selection")

    ui.menu("clear")
    ui.view("chance")
    shoot(ui, "null-distribution")

    ui.view("agreement")
    ui.tick(ui.menu("match").clusters, "2 (41)")
    ui.press("Make Map")
    shoot(ui, "window")

    ui.menu("undo")
    for action in ("disagreement", "stability"):
        ui.menu(action)
        ui.press("OK")
    ui.view("crosstab")
    shoot(ui, "differences")
    ui.close()


def georgia():
    ui = Driver(SIZE)
    ui.menu("sample_georgia")
    ui.make_clusters(["kmeans"], ["PctRural", "PctBach", "PctEld", "PctBlack"], "sweep")
    dialog = ui.menu("cluster")
    ui.tick(dialog.method, "Hierarchical", "SKATER")
    ui.type(dialog.k.first, "4")
    shoot(ui, "make-clusters", dialog)

    ui.press("Run")
    ui.click(ui.maps[0].title)
    ui.press("Use as Names", ui.view("profiles"))
    shoot(ui, "georgia")

    ui.menu("robustness")
    ui.press("Run")
    close_last_maps(ui, 2)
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


def shrink(path):
    picture = Image.open(path).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    ceara()
    georgia()
    examples()
    for path in IMAGES.glob("*.png"):
        shrink(path)
