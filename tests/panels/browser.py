"""Real JupyterLab in Chromium, for tests and benchmarks."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import sync_playwright

from tests.notebooks.refresh import KERNEL

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FAKE_CAMERA = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # so that every cell is in the page
}


class Lab:
    """A page on a running JupyterLab, whose files are in `folder`."""

    def __init__(self, page, server, folder):
        self.page, self.server, self.folder = page, server, folder

    def run(self, *cells):
        """Make a notebook of these code cells, and run it."""
        notebook = nbformat.v4.new_notebook(metadata={"kernelspec": KERNEL})
        notebook.cells = [nbformat.v4.new_code_cell(cell) for cell in cells]
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return self.open(name)

    def open(self, name):
        """Open a notebook in the folder, run all of its cells, and return the page."""
        page, server = self.page, self.server
        page.goto(f"{server['url']}lab/tree/{name}?reset&token={server['token']}")
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        page.wait_for_function(f"window.jupyterapp && {kernel}?.status === 'idle'")
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        errors = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        for text in errors.all_inner_texts():
            assert "Traceback" not in text, text
        return page


@contextmanager
def jupyterlab(folder, flags=(), size=(1366, 768)):
    """Serve `folder` with none of the user's own settings. `flags` go to Chromium."""
    private = folder / ".jupyter"
    for name, values in SETTINGS.items():
        file = private / "lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    env = os.environ | dict.fromkeys(homes, str(private))
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--expose-app-in-browser", "--ServerApp.ip=127.0.0.1", "--ServerApp.port=0"]
    with (private / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
    try:
        while not (private / f"jpserver-{process.pid}-open.html").exists():
            assert process.poll() is None, (private / "log").read_text()
            time.sleep(0.1)
        server = json.loads((private / f"jpserver-{process.pid}.json").read_text())
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=list(flags))
            page = browser.new_page(viewport={"width": size[0], "height": size[1]})
            page.set_default_timeout(60_000)
            page.on("dialog", lambda dialog: dialog.accept())
            yield Lab(page, server, folder)
            browser.close()
    finally:
        process.terminate()
        process.wait()
