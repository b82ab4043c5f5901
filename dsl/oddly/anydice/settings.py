"""These are the settings that a `set` statement changes."""

from typing import NamedTuple, Self

from oddly.anydice.values import Value, describe
from oddly.base import OddlyError, nearest
from oddly.values.notation import brief

DEPTHS = {"explode depth": "explode_depth", "maximum function depth": "function_depth"}
ORDER, ORDERS = "position order", ("highest first", "lowest first")


class Settings(NamedTuple):
    explode_depth: int = 2
    function_depth: int = 10
    highest_first: bool = True

    def but(self, name: str, value: Value | str) -> Self:
        shown = brief(value) if type(value) in (int, str) else describe(value)
        if name == ORDER:
            if value not in ORDERS:
                raise OddlyError(f'The {name} is "{ORDERS[0]}" or "{ORDERS[1]}", not {shown}.')
            return self._replace(highest_first=value == ORDERS[0])
        if name not in DEPTHS:
            near = nearest(name, [*DEPTHS, ORDER])
            hint = f'Did you mean "{near}"?' if near else f"The settings are {', '.join(map(brief, [*DEPTHS, ORDER]))}."
            raise OddlyError(f"There is no setting {brief(name)}.", hint)
        if type(value) is not int or value < 1:
            raise OddlyError(f"The {name} must be a number above 0, not {shown}.")
        return self._replace(**{DEPTHS[name]: value})  # type: ignore[arg-type]
