"""The metrics and reports of `slantwise evaluate`."""
