"""One module for each `--strategy`. Its `make(reward)` gives the `Strategy` for one problem.

`reward` is None where rollouts are to vote.
"""
