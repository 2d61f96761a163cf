"""The version that identifies an extractor's output. Imports no extraction library."""

from functools import cache
from importlib import metadata

from ingest.outlets import Extractor

CODE_REVISION = 1
"""Increment when a change to this package, or to the `nlp` functions that it calls, changes extraction output."""

_DISTRIBUTION_NAMES = {Extractor.TRAFILATURA: "trafilatura", Extractor.NEWSPAPER: "newspaper4k"}


@cache
def get_extractor_version(extractor: Extractor) -> str:
    """Return the code revision and the installed library version, such as `1+trafilatura-2.4.0`."""
    distribution_name = _DISTRIBUTION_NAMES[extractor]
    return f"{CODE_REVISION}+{distribution_name}-{metadata.version(distribution_name)}"
