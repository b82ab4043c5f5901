import gc
import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from oracle.checks import checking_passes

pytest_plugins = ["pytester"]

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests that take long")
    parser.addoption("--site", metavar="FOLDER", help="test the page of this static site, in place of `oddly serve`")
    parser.addoption("--firefox", action="store_true", help="test the page in Firefox, in place of Chromium")


def pytest_collection_modifyitems(config, items):
    unwanted = ["served" if config.getoption("--site") else "site", *["slow"] * (not config.getoption("--slow"))]
    config.hook.pytest_deselected(items=[item for item in items if any(map(item.get_closest_marker, unwanted))])
    items[:] = [item for item in items if not any(map(item.get_closest_marker, unwanted))]


def pytest_configure(config):
    """A job that a script starts with `&` ignores Ctrl-C, and so would the processes that the tests interrupt."""
    if not hasattr(config, "workerinput"):
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """The tests make many objects and few cycles, so looking for those often is time lost."""
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def own_folders(tmp_path_factory):
    """Neither the cache nor the history of whoever runs the tests is touched."""
    for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME"):
        os.environ[variable] = str(tmp_path_factory.mktemp(variable))
    os.environ.pop("COLUMNS", None)


@pytest.fixture(autouse=True, scope="session")
def checked_passes():
    with checking_passes():
        yield


@pytest.fixture
def command(capsys):
    """Runs the command line, and gives its status, output and errors."""
    from oddly.shell.command import main

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
