"""Laws with infinitely many outcomes."""
