"""Oddly: a small language for exact probability.

>>> import oddly
>>> oddly.evaluate("P(2d6 >= n)", n=7)
Fraction(7, 12)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oddly.distribution import Distribution
    from oddly.errors import LimitError, OddlyError, OddlyWarning
    from oddly.limits import Limits, Progress
    from oddly.results import Plot, Result
    from oddly.session import Session, evaluate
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
    "Distribution": "distribution",
    "LimitError": "errors",
    "Limits": "limits",
    "OddlyError": "errors",
    "OddlyWarning": "errors",
    "Plot": "results",
    "Progress": "limits",
    "Result": "results",
    "Session": "session",
    "evaluate": "session",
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
