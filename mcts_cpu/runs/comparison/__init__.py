"""Blind strategies side by side at equal tokens, live or replayed."""
