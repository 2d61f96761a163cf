"""Selects an article's public sentences. Publishers own their text, so no other sentence is served."""

from nlp.document import FLAG_THRESHOLD
from scoring.text.assessment import Assessment

MAX_PUBLIC_SENTENCES = 8
MAX_PUBLIC_SHARE = 1 / 3
LEAD_SENTENCES = 3
MAX_FRAGMENT_WORDS = 10


def is_fragment(text: str) -> bool:
    """Whether `text`, such as a name, is short enough to be served from anywhere in an article."""
    return len(text.split()) <= MAX_FRAGMENT_WORDS


def select_public_indexes(text: str, assessment: Assessment) -> list[int]:
    """Select within the budget, by priority: the first sentence, flagged sentences by weight, the remaining lead."""
    sentences = assessment.sentences
    flagged = [index for index, sentence in enumerate(sentences) if sentence.score >= FLAG_THRESHOLD]
    flagged.sort(key=lambda index: (-sentences[index].weight, -sentences[index].score))
    lead = list(range(len(sentences)))[:LEAD_SENTENCES]
    remaining_chars, selected = len(text) * MAX_PUBLIC_SHARE, list[int]()
    for index in dict.fromkeys(lead[:1] + flagged + lead[1:]):
        length = sentences[index].end - sentences[index].start
        if length <= remaining_chars and len(selected) < MAX_PUBLIC_SENTENCES:
            selected.append(index)
            remaining_chars -= length
    return sorted(selected)
