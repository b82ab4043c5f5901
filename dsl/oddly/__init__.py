"""Oddly is a small language for exact probability.

>>> import oddly
>>> oddly.evaluate("P(2d6 >= n)", n=7)
Fraction(7, 12)
"""

# Under `python -m oddly` this runs while the current folder is on the path, so it loads no module, not even `typing`.
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from oddly.api.objects import Distribution, Explanation, Plot, Tree
    from oddly.api.session import Session, evaluate, exact
    from oddly.base import LimitError, Limits, OddlyError, OddlyWarning, Progress
    from oddly.results.bounds import Bounds
    from oddly.results.estimate import Estimate
    from oddly.results.result import Result

__all__ = ["Bounds", "Distribution", "LimitError", "Limits", "OddlyError", "OddlyWarning", "Plot", "Progress", "Result"]
__all__ += ["Estimate", "Explanation", "Session", "Tree", "evaluate", "exact"]


def __getattr__(name: str) -> "Any":
    """Names are loaded on first use: pytest imports this package for its plugin in every run, wanted or not."""
    homes = ("base", "results.bounds", "results.estimate", "results.result", "api.objects", "api.session")
    for home in homes if name in __all__ else ():
        if hasattr(module := import_module(f"oddly.{home}"), name):
            return globals().setdefault(name, getattr(module, name))
    raise AttributeError(f"module 'oddly' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: "Any") -> None:
    """IPython calls this for `%load_ext oddly`."""
    from oddly.shell.notebook import install

    install(ipython)
