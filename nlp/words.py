"""Words, and the overlap between two texts."""

import re

WORD = re.compile(r"\w+(?:['’]\w+)*")
SHINGLE_WORDS = 5


def split_lowercase_words(text: str) -> list[str]:
    return WORD.findall(text.lower().replace("’", "'"))


def build_shingles(words: list[str]) -> list[tuple[str, ...]]:
    """Return each run of `SHINGLE_WORDS` words."""
    return list(zip(*(words[offset:] for offset in range(SHINGLE_WORDS)), strict=False))


def compute_containment(first: str, second: str) -> float:
    """Return the share of the shorter text's shingles that also occur in the longer one."""
    first_shingles, second_shingles = (set(build_shingles(split_lowercase_words(text))) for text in (first, second))
    return len(first_shingles & second_shingles) / max(1, min(len(first_shingles), len(second_shingles)))
