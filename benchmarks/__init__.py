"""Slantwise beside the plain stack, as ratios within one run. docs/performance.md has the method."""
