"""This plugin adds `pytest --oddly`. Without that option it adds no hook, and loads nothing else of Oddly."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--oddly", action="store_true", help="run the Oddly examples in Markdown and .odds files")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("--oddly"):
        from oddly.shell.collector import Collector

        config.pluginmanager.register(Collector())
