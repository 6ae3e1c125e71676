import os
import shutil
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.projects"]


@pytest.fixture(scope="session")
def data():
    """The folder of real data from elsewhere, which the repository does not hold."""
    folder = os.environ.get("ALCEMBED_TEST_DATA")
    if not folder:
        pytest.skip("ALCEMBED_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def no_real_downloads():
    """A test that forgets to start its own server must not reach Wikimedia."""
    os.environ["ALCEMBED_DUMP_ORIGIN"] = "http://127.0.0.1:9/{db}/{date}/"


@pytest.fixture(scope="session")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield driver.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def page(browser):
    """An offline tab, in which a script error or a request for anything else fails the test."""
    with browser.new_context(offline=True) as context:
        tab, problems = context.new_page(), []
        tab.on("pageerror", problems.append)
        tab.on("console", lambda message: message.type == "error" and problems.append(message.text))
        tab.on("request", lambda r: r.is_navigation_request() or problems.append(r.url))
        yield tab
    assert not problems
