"""A second evaluator and a program generator, to check the engine against."""
