"""Errors whose message is meant for the operator."""


class OperatorError(Exception):
    """Names its cause and, where it can, the remedy. Shown without a traceback."""
