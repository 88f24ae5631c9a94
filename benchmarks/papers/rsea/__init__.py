"""RSEA-MVGNN's Table 2 and Figures 3 and 4."""
