"""Characters that may be stored and shown."""

import re

# Control characters break PostgreSQL, XML and terminals; lone surrogates cannot be encoded;
# direction overrides can make a headline read as something else. ANSI colour sequences are removed whole.
_UNSAFE_CHARACTERS = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\ud800-\udfff\ufeff\ufffe\uffff]"
)


def normalize_line(text: str) -> str:
    """Return `text` without control characters, with each run of white space as one space."""
    return " ".join(_UNSAFE_CHARACTERS.sub("", text).split())
