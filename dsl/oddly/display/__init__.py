"""This package writes results and errors as text, JSON, CSV, HTML, LaTeX, Markdown and pictures.

A result is laid out once, by `layout` or by `charts`, and each medium draws that. Only here may a number be rounded,
and then it is marked. A person's text stays text in every medium.

    as_text(Result("P(d6 > 4)", Fraction(1, 3), "probability"), Style())    # "1/3 ≈ 33.33%"
"""
