"""A Poisson number of dice is rolled here in such a way that the number can still be read.

Give each event of a Poisson count the face that its die shows. The counts of the faces are then independent Poisson
counts, whose rates are in proportion to the faces' chances. So new rolls of those can stand for both numbers: the count
is their sum, and the total of the dice is their sum with the faces for factors.

To learn whether some code gives such a total, it is run on a new count, which it rolls once. If the law that comes out
is that of dice thrown for this very count, then the code has not looked at the count, and would do the same for any.

    n = poisson(5); k = binomial(n, 0.3)    # n is a + b and k is a, for new counts with the means 1.5 and 3.5
"""

from collections.abc import Callable
from functools import reduce

from oddly.base import OddlyError, budget, setting
from oddly.maths.endless.poisson import Poisson
from oddly.maths.endless.polynomials import EndlessNumber, endless
from oddly.maths.law import Law, Point
from oddly.maths.splits import Drawer, Split, substitute
from oddly.values.arithmetic import add, multiply
from oddly.values.bounds import PRECISION
from oddly.values.value import Value


def can_be_coloured(x: Value) -> bool:
    """A number can be coloured if it is a sum of simple Poisson counts, and nothing more."""
    is_sum = isinstance(x, EndlessNumber) and x == EndlessNumber({(roll,): 1 for roll in x.inner()}, 0)
    return is_sum and all(isinstance(roll.source, Poisson) and roll.source.is_simple for roll in x.inner())


def coloured(number: EndlessNumber, law_given: Callable[[Law], Law], drawer: Drawer, state: Value) -> Value:
    """The result is a pair: the outcome of some code that reads `number`, and the `state` with that number coloured.

    `law_given` gives the code's law from that of the number. The result is `None` unless the drawer owns the number,
    which can be coloured, and the code gives the total of so many dice, but for a factor and a shift.
    """
    if not (can_be_coloured(number) and drawer.own.issuperset(rolls := number.inner())):
        return None
    try:
        with setting(PRECISION, None):  # so that code which does look at the count is soon refused
            table = law_given(Point(endless(trial := Poisson({1: 1})))).table()
    except (Split, OddlyError):  # an error that a run can reach is met again without this
        budget().need_to_go_on()
        return None
    total, *others = table.weights
    if others or not (table.closed and isinstance(total, EndlessNumber) and len(total.inner()) == 1):
        return None
    [dice] = total.inner()
    if not (isinstance(dice.source, Poisson) and (origin := dice.source.origin) and origin.number is trial):
        return None
    new = [[endless(Poisson({1: roll.source.rates[1] * p})) for p in origin.chances.values()] for roll in rolls]
    [rows] = drawer.draw(Point(tuple(map(tuple, new)))).weights
    thrown = reduce(add, (multiply(face, count) for row in rows for face, count in zip(origin.chances, row)))
    changes = {roll: reduce(add, row) for roll, row in zip(rolls, rows)}
    return substitute(total, {dice: thrown}), substitute(state, changes)
