"""Small sample files, and the formulas that they come from."""
