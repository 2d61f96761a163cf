import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.harness import TOKEN
from tests.support.processes import run_server

OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="package")
def demo_client(tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("data")
    with run_server(
        "demo", env=os.environ | {"SLANTWISE_OPS_TOKEN": TOKEN, "SLANTWISE_DATA_DIR": str(data_directory)}
    ) as client:
        yield client
    assert list(data_directory.iterdir()) == []


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)


@pytest.fixture
def page(browser, demo_client):
    """A mobile viewport without JavaScript. Teardown asserts no cross-origin request and no horizontal overflow."""
    origin, requests = str(demo_client.base_url), []
    page = browser.new_page(base_url=origin, viewport={"width": 375, "height": 700}, java_script_enabled=False)
    page.set_default_timeout(60_000)
    page.on("request", lambda request: requests.append(request.url))
    page.goto("/")
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert requests
    assert all(url.startswith((origin, "data:")) for url in requests)
    page.close()
