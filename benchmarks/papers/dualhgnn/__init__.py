"""DualHGNN's Table II and Figures 2 to 5. See docs/papers.md."""
