"""Builds the list of words that the tokenizer does not mask when they are capitalised."""

import re
from collections import Counter
from collections.abc import Sequence

from training.text.examples import Example

MIN_COUNT = 2
MAX_CAPITALISED_RATIO = 3
MAX_CAPITALISED_RATIO_IF_LOADED = 20
"""Nicknames make a loaded word look like a name: "crooked" is capitalised more often than not."""

_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]+(?:'(?!s\b)[a-z]+)*")
# Nearly always capitalised, but either no name, or a name that is itself a technique.
_UNMASKED_WORDS = """
i i'd i'll i'm i've meanwhile furthermore moreover oh hey wow mr mrs ms dr sir prof sen rep gov gen lt col sgt rev
monday tuesday wednesday thursday friday saturday sunday january february march april may june july august september
october november december jan feb aug sept oct nov dec president secretary senator minister ministry department
god hitler nazi nazis gestapo orwellian stalinist fascist fascists
"""


def find_common_words(examples: Sequence[Example]) -> list[str]:
    counts: Counter[str] = Counter()
    loaded_counts: Counter[str] = Counter()
    for example in examples:
        text = example.text.replace("’", "'")
        counts.update(_MID_SENTENCE_WORD.findall(text))
        for channel, start, end, value in example.labels:
            if channel in ("slant_span", "technique_span") and value and start >= 0 and end - start < 40:
                loaded_counts.update(text[start:end].split())
    words = set(_UNMASKED_WORDS.split())
    for word, count in counts.items():
        ratio = MAX_CAPITALISED_RATIO_IF_LOADED if loaded_counts[word] >= MIN_COUNT else MAX_CAPITALISED_RATIO
        capitalised_count = counts[word.capitalize()] + counts[word.upper()]
        if word.islower() and count >= max(MIN_COUNT, capitalised_count / ratio):
            words.add(word)
    return sorted(words)
