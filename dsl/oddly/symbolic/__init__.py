"""Formulas in symbols serve as weights and as values. This is the only package that imports SymPy.

A formula is a quotient of FLINT polynomials in lowest terms, so the ordinary engine runs on it unchanged. A comparison
that the known facts do not decide raises `CaseSplit`, and the whole result is run again for each case (`cases`). SymPy
only writes formulas and isolates roots, and is loaded when it must.

    symbol p; E(geometric(p))    # 1/p, in the one case that is left: 0 < p <= 1
"""

from oddly.symbolic import algebra, dice, tails  # noqa: F401  They register the forms that every formula needs.
from oddly.symbolic.formula import Formula
from oddly.values.notation import write


@write.register
def _written(formula: Formula) -> str:
    from oddly.symbolic.translation import exported, written

    return written(exported(formula))
