"""Running a whole frontier of states at once, in NumPy columns."""
