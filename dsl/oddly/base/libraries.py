"""SciPy and HiGHS make large problems quicker, but they cannot be had everywhere. In a browser there is neither."""

from functools import cache
from importlib.util import find_spec

from oddly.base.advice import INSTALL_IT, TRY_DIGITS, hint_of
from oddly.base.errors import LimitError, NotExact
from oddly.base.thresholds import THRESHOLDS

NAMES = {"scipy": "SciPy", "highspy": "HiGHS"}
_spec_of = cache(find_spec)


def is_installed(library: str) -> bool:
    """This tells whether a library could be imported, without taking the time to do so."""
    return library not in THRESHOLDS.libraries_off and _spec_of(library) is not None


def too_large_without(library: str, what: str, *, exactly: bool = False) -> LimitError:
    """The error refuses work that the plain methods would take far too long over. If that is only so of doing it
    `exactly`, the error suggests bounds.
    """
    message = f"{what} needs {NAMES[library]}{' for an exact answer' * exactly}, and that is not installed here."
    return NotExact(message, hint_of(TRY_DIGITS, INSTALL_IT)) if exactly else LimitError(message, INSTALL_IT)
