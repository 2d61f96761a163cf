"""Decides whose voice each token is in. Doubt gives `Voice.UNCLEAR`, never `Voice.OWN`."""

import numpy as np
from numpy.typing import NDArray

from nlp.document import Voice
from nlp.encoder import Predictions
from nlp.parsing import Flag, ParsedText
from nlp.runs import find_runs, to_slice
from nlp.tokens import is_word

VOICES = tuple(Voice)
OWN, ATTRIBUTED, QUOTED, UNCLEAR = map(VOICES.index, (Voice.OWN, Voice.ATTRIBUTED, Voice.QUOTED, Voice.UNCLEAR))

MIN_ATTRIBUTED_CONTENT = 0.5
MAX_OWN_CONTENT = 0.25
MAX_OWN_CONTENT_WITHOUT_CUE = 0.45
"""Applies where neither the sentence nor the layout suggests a speaker."""
MIN_CUE_PROBABILITY = 0.3
MIN_REPORTED_WORDS = 3
MAX_SCARE_QUOTE_WORDS = 4
MIN_SCARE_QUOTE_SLANT = 0.2
MIN_UNMARKED_QUOTATION_SHARE = 0.8

VoiceCodes = NDArray[np.int8]
"""For each token, an index into `VOICES`."""


def decode_voices(parsed: ParsedText, predictions: Predictions) -> VoiceCodes:
    content, cue, slant = (predictions.get_token_channel(name) for name in ("content", "cue", "slant_span"))
    sentence_cues = np.maximum.reduceat(cue, parsed.sentence_bounds[:-1])
    has_cue = sentence_cues[parsed.get_sentence_indexes()] >= MIN_CUE_PROBABILITY
    is_introduced = parsed.has_flag(Flag.AFTER_COLON | Flag.NEAR_COLON | Flag.SPEAKER_TURN)
    max_own_content = np.where(has_cue | is_introduced, MAX_OWN_CONTENT, MAX_OWN_CONTENT_WITHOUT_CUE)
    voices = np.select([content >= MIN_ATTRIBUTED_CONTENT, content >= max_own_content], [ATTRIBUTED, UNCLEAR], OWN)
    voices = voices.astype(np.int8)
    is_word_token = np.array([is_word(token.text) for token in parsed.tokens], bool)
    _close_gaps(voices, is_word_token, parsed)
    is_turn = parsed.has_flag(Flag.SPEAKER_TURN)
    voices[is_turn] = np.where(voices[is_turn] == ATTRIBUTED, QUOTED, UNCLEAR)
    _mark_unmarked_quotations(voices, is_word_token, parsed)
    for quotation in parsed.quotations:
        tokens = parsed.get_token_slice(*quotation)
        words = tokens.start + np.flatnonzero(is_word_token[tokens])
        if len(words):
            # A headline usually omits the speaker, so the lack of one is no evidence of a scare quote.
            is_scare_quote = quotation.start >= parsed.body_offset and (
                slant[words].max() >= MIN_SCARE_QUOTE_SLANT and (content[words] < max_own_content[words]).all()
            )
            voices[tokens] = _classify_quotation(len(words), content[words].mean(), is_scare_quote)
    voices[parsed.has_flag(Flag.BLOCK_QUOTE)] = QUOTED
    # Reported speech needs a cue or an introduction, and is more than a fragment.
    voices[(voices == ATTRIBUTED) & ~has_cue & ~is_introduced] = UNCLEAR
    for run in find_runs((voices == ATTRIBUTED) | (voices == QUOTED), parsed.has_flag(Flag.SENTENCE_START)):
        part = to_slice(run)
        if is_word_token[part].sum() < MIN_REPORTED_WORDS and QUOTED not in voices[part]:
            voices[part] = UNCLEAR
    return voices


def _close_gaps(voices: VoiceCodes, is_word_token: NDArray[np.bool_], parsed: ParsedText) -> None:
    """Join reported speech across a short doubtful gap or punctuation within a sentence."""
    starts_sentence = parsed.has_flag(Flag.SENTENCE_START)
    for gap in find_runs(voices != ATTRIBUTED):
        if gap.start == 0 or gap.stop == len(voices) or starts_sentence[gap.start : gap.stop + 1].any():
            continue
        word_voices = voices[to_slice(gap)][is_word_token[to_slice(gap)]]
        if len(word_voices) < MIN_REPORTED_WORDS and OWN not in word_voices:
            voices[to_slice(gap)] = ATTRIBUTED


def _mark_unmarked_quotations(voices: VoiceCodes, is_word_token: NDArray[np.bool_], parsed: ParsedText) -> None:
    """Whole sentences of someone else's words, which directly follow a colon or a quotation, are direct speech."""
    follows_introduction = False
    for index in range(len(parsed.sentences)):
        tokens = to_slice(parsed.get_sentence_tokens(index))
        word_voices = voices[tokens][is_word_token[tokens]]
        if follows_introduction and (word_voices == ATTRIBUTED).sum() >= MIN_UNMARKED_QUOTATION_SHARE * max(
            1, len(word_voices)
        ):
            voices[tokens] = QUOTED
        follows_introduction = parsed.tokens[tokens.stop - 1].text == ":" or voices[tokens.stop - 1] == QUOTED


def _classify_quotation(word_count: int, content: float, is_scare_quote: bool) -> int:
    if word_count > MAX_SCARE_QUOTE_WORDS:
        return QUOTED if content >= MAX_OWN_CONTENT else UNCLEAR  # titles of works get a low `content`
    if content >= MIN_ATTRIBUTED_CONTENT:
        return QUOTED
    return OWN if is_scare_quote else UNCLEAR
