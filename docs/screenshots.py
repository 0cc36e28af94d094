"""Makes the manual's pictures anew. On a display of at least 1400 by 900, with chromium: python -m docs.screenshots"""

import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from selenium.webdriver import Keys

from geomatch.render.figures import to_bytes
from tests.gui.driver import Driver
from tests.page.browser import Browser

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"
SIZE = (1366, 820)  # tall enough for Ceará's two matrices without scrolling

VARIABLES = "--variables PctRural,PctBach,PctEld,PctBlack"
COMMANDS = (
    "plot agreement --sample ceara --indicators CLschc,CLred,CLskat,CLazp --indices ari --chance"
    " --width 110 --dpi 96 -o agreement.png",
    "plot agreement --sample ceara --reference CLschc --indices ari --chance --width 140 --dpi 96 -o ranking.png",
    f"plot sweep --sample georgia --method kmeans -k 2..8 {VARIABLES} --width 150 --dpi 96 -o sweep.png",
    "hotspots --sample georgia --variable PctPov --name Poverty -o poverty.gpkg",
    "plot maps poverty.gpkg --width 90 --dpi 96 -o hot-spots.png",
    f"cluster --sample georgia {VARIABLES} -k 2 --name Supergroup -o nested.gpkg",
    f"cluster nested.gpkg {VARIABLES} -k 2 --within Supergroup --name Group -o nested.gpkg",
    "plot maps nested.gpkg --indicators Supergroup,Group --width 160 --dpi 96 -o nested.png",
    f"cluster --sample georgia {VARIABLES} -k 4 -o types.gpkg",
    f"cluster --sample georgia {VARIABLES} -k 4 --name Type -o paper.gpkg",
    "plot figure paper.gpkg --panels 'map Type' --panels 'profiles Type' --width 170 --letters --dpi 96 -o figure.png",
    "plot profiles types.gpkg --indicator CL --width 120 --dpi 96 -o profiles.png",
    "cluster --sample georgia --where 'PctRural > 50' --derive 'logPop=log(TotPop90)'"
    " --variables logPop,PctPov,PctBach,PctEld -k 3 -o rural.gpkg",
    "plot maps rural.gpkg --width 120 --dpi 96 -o subset.png",
    "dissolve --sample ceara --indicator CLskat -o skater.gpkg",
    "dissolve --sample ceara --indicator CLmaxp -o maxp.gpkg",
    "overlay skater.gpkg maxp.gpkg -o pieces.gpkg",
    "plot figure pieces.gpkg --panels 'map CLskat' --panels 'map CLmaxp' --panels 'splitting CLskat CLmaxp' --ncols 3"
    " --width 185 --dpi 96 -o overlay.png",
    "plot maps --sample ceara --indicators CLskat --context maxp.gpkg --context-labels none --label-clusters"
    " --projection EPSG:31984 --width 120 --dpi 96 -o context.png",
)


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


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


def run(command):
    subprocess.run([sys.executable, "-m", "geomatch", *shlex.split(command)], check=True, stdout=subprocess.DEVNULL)


def examples():
    pictures = {"choosing.md": ("first", "second", "third"), "regions.md": ("regions",)}
    for page, names in pictures.items():
        scope = {}
        for code in blocks(page, "python"):
            exec(code, scope)
        for name in names:
            (IMAGES / f"{name}.png").write_bytes(to_bytes(scope[name], ".png", 96))


def commands():
    for command in COMMANDS:
        run(command)
    for path in Path().glob("*.png"):
        shutil.copy(path, IMAGES)


def report():
    """Its beginning, beside its list of places."""
    exec(blocks("report.md", "python")[0], {})
    with closing(Browser("--hide-scrollbars")) as browser:
        browser.resize((620, 930))
        browser.driver.get(Path("ceara.html").resolve().as_uri())
        beginning = browser.screenshot()
        browser.run("document.getElementById('places').scrollIntoView()")
        places = browser.screenshot()
    both = Image.new("RGB", (2 * beginning.width + 2, beginning.height), "silver")
    both.paste(beginning)
    both.paste(places, (beginning.width + 2, 0))
    both.save(IMAGES / "report.png")


def page():
    run(blocks("page.md", "console")[0].removeprefix("$ geomatch "))
    with closing(Browser("--hide-scrollbars")) as browser:
        browser.open("ceara.html", (1160, 720))
        browser.click("#search")
        browser.keys("Sobral", Keys.DOWN, Keys.ENTER)
        browser.screenshot().save(IMAGES / "page.png")


def shrink(path):
    picture = Image.open(path).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(path, optimize=True)


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    ceara()
    georgia()
    for draw in (examples, commands, report, page):
        with TemporaryDirectory() as folder, chdir(folder):
            draw()
    for path in IMAGES.glob("*.png"):
        shrink(path)
