"""Formulas in symbols. This is the only package that imports SymPy."""
