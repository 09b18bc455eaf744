"""Runs over problem sets, and what they leave on disk."""
