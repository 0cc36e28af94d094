import json
import subprocess
import sys

from tests.support import ROOT

UNREADY = """
import gc, importlib, json, pathlib, geomatch
from geomatch.precompile import use_everything
from geomatch.core.jit import Loop

Loop.trials = False
use_everything()
package = pathlib.Path(geomatch.__file__).parent
for path in package.rglob("*.py"):
    if "\\n@jit" in path.read_text("utf-8"):
        importlib.import_module(".".join(path.relative_to(package.parent).with_suffix("").parts))
loops = [each for each in gc.get_objects() if type(each) is Loop]
called = {used for loop in loops for used in loop._uses.values() if type(used) is Loop}
print(json.dumps([loop.__name__ for loop in loops if not loop.is_loaded and loop not in called]))
"""


def test_the_rehearsal_reaches_every_loop():
    printed = subprocess.check_output([sys.executable, "-c", UNREADY], cwd=ROOT, text=True)
    assert json.loads(printed) == []
