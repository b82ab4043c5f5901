"""Formulas in symbols. This is the only package that imports SymPy."""

from oddly.symbolic import algebra, sides  # noqa: F401  They register the symbolic forms, which every formula needs.
from oddly.symbolic.formula import Formula
from oddly.values.notation import write


@write.register
def _written(formula: Formula) -> str:
    from oddly.symbolic.translation import exported, written

    return written(exported(formula))
