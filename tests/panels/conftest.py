import pytest

from tests.panels.browser import CHROMIUM, FAKE_CAMERA, jupyterlab


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """JupyterLab in Chromium, with a fake camera. `lab.run(*cells)` returns the page."""
    if not CHROMIUM:
        pytest.skip("needs a browser: put chromium on PATH")
    with jupyterlab(tmp_path_factory.mktemp("lab"), FAKE_CAMERA) as running:
        yield running
