"""The parts of scripts/benchmark.py: the workload, a module for each contestant, and the tables."""
