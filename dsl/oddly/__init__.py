"""Oddly: a small language for exact probability.

>>> import oddly
>>> oddly.evaluate("P(2d6 >= n)", n=7)
Fraction(7, 12)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oddly.api.distribution import Distribution
    from oddly.api.results import Plot, Result
    from oddly.api.session import Session, evaluate
    from oddly.base.errors import LimitError, OddlyError, OddlyWarning
    from oddly.base.limits import Limits, Progress
    from oddly.values.bounds import Bounds

__all__ = [
    "Bounds",
    "Distribution",
    "LimitError",
    "Limits",
    "OddlyError",
    "OddlyWarning",
    "Plot",
    "Progress",
    "Result",
    "Session",
    "evaluate",
]

# Loaded on first use: pytest imports this package for its plugin in every run, wanted or not.
_HOMES = {
    "Bounds": "values.bounds",
    "Distribution": "api.distribution",
    "LimitError": "base.errors",
    "Limits": "base.limits",
    "OddlyError": "base.errors",
    "OddlyWarning": "base.errors",
    "Plot": "api.results",
    "Progress": "base.limits",
    "Result": "api.results",
    "Session": "api.session",
    "evaluate": "api.session",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'oddly' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"oddly.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: Any) -> None:
    """Called by `%load_ext oddly`."""
    from oddly.shell.notebook import install

    install(ipython)
