"""A grid of runs that advance together, and their comparison."""
