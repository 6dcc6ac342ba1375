import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def outside():
    """The folder of real people's data, which is not part of the project."""
    folder = os.environ.get("WORKBENCH_DATA")
    if not folder:
        pytest.skip("needs outside data: set WORKBENCH_DATA")
    return Path(folder).resolve()


def pytest_sessionfinish(session):
    """With WORKBENCH_NO_SKIPS set, a skipped test fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("WORKBENCH_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
