"""From the syntax tree to control-flow graphs: names, what is random, what is live, what only counts."""
