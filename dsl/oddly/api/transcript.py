"""For handouts, which show the text around each result."""

from typing import Any

from oddly.api.results import Result
from oddly.api.session import Session
from oddly.base import Span
from oddly.engine.toplevel import Shown


class Transcript(Session):
    """A session that knows where each of its results was asked for."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self._places: dict[int, tuple[Span, Result]] = {}

    def placed(self, results: list[Result]) -> list[tuple[Span, Result]]:
        return [self._places[id(result)] for result in results]

    def _result(self, shown: Shown, digits: int | None) -> Result:
        result = super()._result(shown, digits)
        self._places[id(result)] = shown.span, result
        return result
