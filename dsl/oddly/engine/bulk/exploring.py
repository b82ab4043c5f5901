def explore_in_bulk(*a): return None
