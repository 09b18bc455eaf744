"""Numerals, units and typed or LaTeX maths, read in one place and without SymPy."""
