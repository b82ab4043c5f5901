"""In a browser, a Web Worker calls `take` for each request. `page/src/site/` has the other side.

The heavy libraries are downloaded only when they are needed. An import of one that is absent abandons the request, as
Ctrl-C would, and the page asks again once the library is there.
"""

import sys
from collections.abc import Callable, Collection
from typing import NamedTuple

from oddly.base import THRESHOLDS, Limits, setting
from oddly.base.platform import IS_SUPERVISED
from oddly.web.answers import respond

MEMORY = 1_000_000_000
# Fetching FLINT takes seconds, so until it is there Python goes on by itself for much longer than usual.
PATIENT = {"plain_products": 1_000_000, "plain_entries": 2000}
USUAL = {name: getattr(THRESHOLDS, name) for name in PATIENT}


class Absent(BaseException):
    """Importing a module that has not been downloaded raises this. An `ImportError` would not do, since a library that
    can manage without the module would catch that and go on.
    """


class Finder(NamedTuple):
    """Python asks this finder last, for a module that no other has found."""

    absent: Collection[str]

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self.absent:
            raise Absent(name)


def take(request: str, absent: Collection[str], seconds: float, send: Callable[[str], None]) -> str | None:
    """The answer is sent as lines of JSON, unless it needs a module that is `absent`. Then the result names that."""
    for name, value in (PATIENT if "flint" in absent else USUAL).items():
        setattr(THRESHOLDS, name, value)
    sys.meta_path.append(finder := Finder(absent))
    try:
        with setting(IS_SUPERVISED, True):
            respond(request, Limits(memory=MEMORY, seconds=seconds), send)
    except Absent as module:
        return str(module)
    finally:
        sys.meta_path.remove(finder)
    return None
