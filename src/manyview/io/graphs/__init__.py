"""Sets of graphs, from folders and archives. Only building the `GraphSet` imports torch."""
