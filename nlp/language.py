"""Whether a text is English prose."""

# Frequent in English, and rare in the other languages that outlets publish in.
_STOP_WORDS = frozenset(
    """the and that with for from this have has had are were been not they their there which who would will
    you your she his it its but said about after when what than to of at by on as be he we""".split()  # noqa: SIM905
)
_MIN_STOP_WORD_SHARE = 0.1
_STOP_WORD_TOLERANCE = 4  # a few lines of English may have hardly any


def is_english(words: list[str]) -> bool:
    """`words` are in lower case. About a quarter of English news is `_STOP_WORDS`."""
    if sum(len(word) for word in words if word[0] > "\u024f") > sum(map(len, words)) / 2:
        return False  # not in the Latin script
    return sum(word in _STOP_WORDS for word in words) >= _MIN_STOP_WORD_SHARE * len(words) - _STOP_WORD_TOLERANCE
