"""Markov chains and games on them: where they end, when, and with what totals."""
