"""Runs: the task queue, its runner and the stages."""
