import pytest
from playwright.sync_api import sync_playwright

from tests.panels.browser import CHROMIUM, FIREFOX, Lab, chromium, firefox, serving


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def lab(playwright, tmp_path_factory):
    """JupyterLab in Chromium, with a fake camera. `lab.run(*cells)` returns the page."""
    if not CHROMIUM:
        pytest.skip("needs a browser: put chromium on PATH")
    folder = tmp_path_factory.mktemp("lab")
    with serving(folder) as server, chromium(playwright) as browser:
        yield Lab(browser, server, folder)


@pytest.fixture(scope="session")
def notebook(playwright, tmp_path_factory):
    """Like `lab`, but Jupyter Notebook in Firefox."""
    if not FIREFOX:
        pytest.skip("needs a browser: put firefox on PATH")
    folder = tmp_path_factory.mktemp("notebook")
    with serving(folder) as server, firefox(playwright) as browser:
        yield Lab(browser, server, folder, "Notebook")


@pytest.fixture(params=["lab", "notebook"])
def anywhere(request):
    return request.getfixturevalue(request.param)
