"""A real Jupyter server in a real browser, for tests and benchmarks."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

from tests.notebooks.refresh import KERNEL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
FIREFOX_PREFERENCES = {
    "media.navigator.streams.fake": True,
    "media.navigator.permission.disabled": True,
    "dom.disable_beforeunload": True,
    "network.captive-portal-service.enabled": False,
    "toolkit.telemetry.enabled": False,
}
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
    "docmanager-extension/plugin": {"autosave": False},
}
ADDRESSES = {"JupyterLab": "lab/tree/{}?reset&", "Notebook": "notebooks/{}?"}
SESSION = "jupyterapp.shell.currentWidget?.sessionContext"
PATIENCE = 120_000  # milliseconds, for a loaded machine


class Lab:
    """A page of JupyterLab or Jupyter Notebook, whose files are in `folder`."""

    def __init__(self, browser, server, folder, app="JupyterLab", size=(1366, 768)):
        self.server, self.folder, self.app = server, folder, app
        viewport = {"width": size[0], "height": size[1]}
        self.page = browser.new_page(viewport=viewport)
        self.page.set_default_timeout(PATIENCE)
        self.page.on("dialog", lambda dialog: dialog.accept())
        expect.set_options(timeout=PATIENCE)

    def run(self, *cells):
        """Make a notebook of these code cells, and run it."""
        return self.open(self.write(*cells))

    def write(self, *cells):
        """Make a notebook of these code cells, and return its name."""
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
        notebook.cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return name

    def open(self, name):
        """Open a notebook in the folder, run all of its cells, and return the page."""
        self.visit(name)
        self.run_all()
        return self.page

    def visit(self, name):
        """Open a notebook in the folder, and wait for its kernel."""
        self.name, address = name, ADDRESSES[self.app].format(name)
        self.page.goto(f"{self.server['url']}{address}token={self.server['token']}")
        self.wait_until_idle()

    def wait_until_idle(self):
        idle = f"window.jupyterapp && {SESSION}?.session?.kernel?.status === 'idle'"
        self.page.wait_for_function(idle)

    def run_all(self):
        self.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        errors = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        for text in errors.all_inner_texts():
            assert "Traceback" not in text, text

    def start_all(self):
        """Choose Run All, and do not wait for the cells."""
        self.page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")

    def session(self, call):
        """Call a method of the notebook's session, such as `shutdown()`."""
        self.page.evaluate(f"async () => void await {SESSION}.{call}")


@contextmanager
def serving(folder):
    """Serve `folder` to both apps, with none of the user's own settings."""
    private = folder / ".jupyter"
    for name, values in SETTINGS.items():
        file = private / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    env = os.environ | dict.fromkeys(homes, str(private))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ServerApp.ip=127.0.0.1", "--ServerApp.port=0"]
    command += ["--expose-app-in-browser", "--JupyterNotebookApp.expose_app_in_browser=True"]
    with (private / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        while not (private / f"jpserver-{process.pid}-open.html").exists():
            assert process.poll() is None, (private / "log").read_text()
            time.sleep(0.1)
        yield json.loads((private / f"jpserver-{process.pid}.json").read_text())
    finally:
        process.terminate()
        process.wait()


def chromium(playwright, flags=FAKE_CAMERA):
    """Playwright turns the background networking and the telemetry of both browsers off."""
    return playwright.chromium.launch(executable_path=CHROMIUM, args=list(flags))


def firefox(playwright):
    """The stock Firefox, through WebDriver BiDi, with a fake camera."""
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=FIREFOX, firefox_user_prefs=FIREFOX_PREFERENCES
    )


@contextmanager
def jupyterlab(folder, flags=(), size=(1366, 768)):
    """JupyterLab in Chromium, for a script. `flags` go to Chromium."""
    with serving(folder) as server, sync_playwright() as playwright:
        yield Lab(chromium(playwright, flags), server, folder, size=size)
