"""The checking methods that ask a model."""
