"""Explains a score in printable sentences, built from the `Document`'s counts and the model's effects."""

from collections.abc import Mapping

from nlp.document import Annotations, Document, Genre, Voice
from scoring.text.assessment import BAND_EDGES

MIN_EFFECT = 0.1
"""The log-odds that a family must add before the explanation gives it as a reason."""
MIN_ONE_SIDED_PROBABILITY = 0.5
MIN_PUBLIC_MATTER_PROBABILITY = 0.3

_NUMBER_WORDS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
# These families have no count to report. The strongest one is given when nothing else explains a score.
_DIFFUSE_REASONS = {
    "own_voice": "Its own wording leans to one side, though no single sentence stands out.",
    "framing": "Read as a whole, it resembles articles that take a side.",
    "headline": "Its headline resembles those of articles that take a side.",
    "sourcing": "Its sourcing resembles that of articles that take a side.",
    "opinion": "It reads partly like opinion.",
    "ngrams": "Its vocabulary resembles that of articles that take a side.",
    "style": "Its style resembles that of articles that take a side.",
    "readability": "Its style resembles that of articles that take a side.",
}


def explain_score(document: Document, score: float, effects: Mapping[str, float]) -> list[str]:
    """Return at least one sentence. `effects` maps each family to its contribution to the log-odds."""
    is_plain = score < BAND_EDGES[0]
    reasons = _describe_own_voice(document)
    if document.genre is Genre.OPINION:
        reasons.append("It reads as opinion, not as a news report.")
    if is_plain:
        reasons.insert(0, "We found little slant overall." if reasons else "We found little slant.")
    else:
        reasons += _describe_sourcing(document, effects["sourcing"])
        reasons = reasons or [_select_diffuse_reason(effects)]
    if document.scores.public_matter < MIN_PUBLIC_MATTER_PROBABILITY:
        reasons.append("It does not appear to be about a contested public matter.")
    return reasons + _describe_other_voices(document)


def _describe_own_voice(document: Document) -> list[str]:
    reasons = []
    if count := _count_flagged_sentences(document, Voice.OWN):
        reasons.append(f"{_format_sentence_count(count)} in its own voice {'takes' if count == 1 else 'take'} a side.")
    if _count_flagged_sentences(document.headline, Voice.OWN):
        reasons.append("The headline takes a side.")
    return reasons


def _describe_sourcing(document: Document, effect: float) -> list[str]:
    if effect < MIN_EFFECT or document.scores.by_sourcing < MIN_ONE_SIDED_PROBABILITY or not document.attributions:
        return []
    if len(document.speakers) == 1:
        return ["It appears to give only one side, and we found one named source."]
    return ["Its sources appear to give only one side."]


def _select_diffuse_reason(effects: Mapping[str, float]) -> str:
    family = max(_DIFFUSE_REASONS, key=effects.__getitem__)
    return _DIFFUSE_REASONS[family] if effects[family] >= MIN_EFFECT else "We found no clear sign of slant."


def _describe_other_voices(document: Document) -> list[str]:
    if not (count := _count_flagged_sentences(document, Voice.QUOTED, Voice.ATTRIBUTED)):
        return []
    verb = "quotes or reports" if count == 1 else "quote or report"
    return [f"{_format_sentence_count(count)} {verb} loaded words, which we do not count as the outlet's own."]


def _count_flagged_sentences(annotations: Annotations, *voices: Voice) -> int:
    return sum(sentence.is_flagged and sentence.voice in voices for sentence in annotations.sentences)


def _format_sentence_count(count: int) -> str:
    number = _NUMBER_WORDS[count] if count < len(_NUMBER_WORDS) else str(count)
    return f"{number} sentence" if count == 1 else f"{number} sentences"
