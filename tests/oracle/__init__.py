"""This package has a second evaluator and a generator of programs, to check the engine against."""
