import os

import pytest

from tests.page.browser import CHROMEDRIVER, CHROMIUM, Browser


@pytest.fixture(scope="module")
def chromium():
    if not (CHROMIUM and CHROMEDRIVER):
        assert not os.environ.get("CI"), "CI must have chromium and chromedriver"
        pytest.skip("chromium and chromedriver were not found")
    started = Browser()
    yield started
    started.close()


@pytest.fixture
def browser(chromium, in_tmp):
    """The test fails on an error in the script, and on any request but that for a page which it opened."""
    chromium.complaints()
    yield chromium
    assert chromium.complaints() == []
    assert [address for address in chromium.requests() if not address.endswith(".html")] == []
