import os
import secrets

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

from geomatch.core.jit import Loop
from tests import support

Loop.trials = False  # or small tests would never reach the compiled loops
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # there, Qt without a screen finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", os.path.join(matplotlib.get_data_path(), "fonts", "ttf"))
settings.register_profile(
    "quick", max_examples=40, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=5000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

try:
    import PySide6.QtWidgets  # noqa: F401
except ImportError as error:
    if os.environ.get("CI"):
        raise
    collect_ignore, missing = ["gui"], str(error)

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line(f"The window's tests were left out, because Qt cannot load: {missing}")


@pytest.fixture(autouse=True)
def recovery_folder(tmp_path_factory, monkeypatch):
    """No test sees the unsaved work of whoever runs it, or leaves any."""
    folder = tmp_path_factory.getbasetemp() / "recovery" / secrets.token_hex(4)
    monkeypatch.setenv("GEOMATCH_RECOVERY", str(folder))
    return folder


@pytest.fixture
def grid():
    return support.grid_frame()


@pytest.fixture
def in_tmp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
