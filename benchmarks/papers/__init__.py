"""The experiments of the two papers. See docs/papers.md."""
