"""Formulas are written in LaTeX. A symbol's name stays as typed: SymPy would set `critical` as a curly `criti`."""

import re
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter, greek_letters_set

from oddly.base import write_fraction, write_whole
from oddly.symbolic.translation import exported, imported
from oddly.values.irrationals import Irrational, Terms, by_size, square_root

# Those that LaTeX has a command for.
GREEK = greek_letters_set - {"omicron"} | set("Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega".split())  # noqa: SIM905


class FormulaLatexPrinter(LatexPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        top, bottom = write_whole(abs(int(number.p))), write_whole(int(number.q))
        negative = bool(number.p < 0)
        if number.q == 1:
            return "-" * negative + top
        return "- " * negative + rf"\frac{{{top}}}{{{bottom}}}"

    def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
        indexed = re.fullmatch(r"([^_]+)_([^_]+)", symbol.name)
        return f"{_word(indexed[1])}_{{{_word(indexed[2])}}}" if indexed else _word(symbol.name)


def _word(word: str) -> str:
    if word in GREEK:
        return "\\" + word
    if re.fullmatch(r"[A-Za-z]|[0-9]+", word):
        return word
    return (r"\mathit{%s}" if word.isascii() else r"\text{%s}") % word.replace("_", r"\_")


def _terms(terms: Terms) -> str:
    """Each power of e stands after its factor. SymPy would put it below the line if its exponent is negative."""
    printer, parts = FormulaLatexPrinter(), []
    for (square, exponent), factor in sorted(terms.items(), key=by_size):
        size = printer.doprint(exported(abs(factor) * square_root(square)))
        raised = f" e^{{{write_fraction(exponent)}}}" * (exponent != 0)
        parts += ["-" if factor < 0 else "+", (size * (size != "1" or not raised) + raised).strip()]
    return " ".join(parts).removeprefix("+ ")


def latex(expression: Any) -> str:
    """If some symbol is a word, products are written with a dot, so that the words do not run together."""
    number = imported(expression) if expression.is_number else None
    if isinstance(number, Irrational) and number.has_formula and expression.has(sympy.exp):
        top, bottom = map(_terms, number.terms)
        return top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}"
    words = any(
        len(name := x.name.partition("_")[0]) != 1 and name not in GREEK for x in expression.atoms(sympy.Symbol)
    )
    return str(FormulaLatexPrinter({"mul_symbol": "dot" if words else None}).doprint(expression))
