"""From control-flow graphs to distributions: the part that picks the method."""
