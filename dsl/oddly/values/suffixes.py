"""Each suffix of a dice term means one of three things: a reroll, an explosion, or a cut.

The parser turns a spelling into its meaning, and no later layer reads the spelling. The number or the faces that follow
a suffix are an expression of their own, which is called its amount.
"""

from __future__ import annotations

from dataclasses import dataclass

from oddly.values import coercion
from oddly.values.value import Value


@dataclass(frozen=True, repr=False)
class Reroll:
    """A die is rolled again if it stands in this `relation` to the amount: either `once`, or until it does not."""

    once: bool
    relation: str = "=="

    def __str__(self) -> str:
        return ("ro" if self.once else "rr") + self.relation


@dataclass(frozen=True, repr=False)
class Explosion:
    """A die that shows its top face, or a face in the amount if those are `listed`, is followed by another roll.

    That roll is a die of its own, unless the explosion `compounds`, in which case it is added to the first.
    """

    compounds: bool
    listed: bool = False

    def __str__(self) -> str:
        return "!" * (1 + self.compounds) + "on" * self.listed


@dataclass(frozen=True, repr=False)
class Cut:
    """A cut `keeps` or drops as many dice as its amount says, from the `highest` end or from the lowest."""

    keeps: bool
    highest: bool

    def __str__(self) -> str:
        return "dk"[self.keeps] + "lh"[self.highest]

    def window(self, amount: Value) -> tuple[int | None, int | None]:
        """The result is the start and stop of the slice of the dice, highest first, that this cut leaves."""
        n = coercion.natural(amount, "The number of dice to " + ("keep" if self.keeps else "drop"))
        if self.highest:
            return (0, n) if self.keeps else (n, None)
        return ((-n, None) if n else (0, 0)) if self.keeps else (0, -n or None)


Suffix = Reroll | Explosion | Cut
SPELLINGS: dict[str, Suffix] = {
    "ro": Reroll(once=True),
    "rr": Reroll(once=False),
    "!": Explosion(compounds=False),
    "!!": Explosion(compounds=True),
    "!(": Explosion(compounds=False, listed=True),
    "!!(": Explosion(compounds=True, listed=True),
    "k": Cut(keeps=True, highest=True),
    "kh": Cut(keeps=True, highest=True),
    "kl": Cut(keeps=True, highest=False),
    "dh": Cut(keeps=False, highest=True),
    "dl": Cut(keeps=False, highest=False),
}
