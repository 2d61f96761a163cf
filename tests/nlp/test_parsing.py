import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.manifest import WEIGHTS_DIRECTORY
from nlp.parsing import Flag, parse_text
from nlp.pieces import VOCABULARY_FILE, MaskedVocabulary, split_windows


@pytest.mark.parametrize(
    ("flag", "body", "expected"),
    [
        (Flag.HEADLINE, "body", "title"),
        (Flag.IN_QUOTATION_MARKS, "she said: “one.\n“two.” three", "“ one . “ two . ”"),
        (Flag.BLOCK_QUOTE, "one\n> two\nthree", "two"),
        (Flag.BLOCK_QUOTE, "one\ntwo — Ida Vale (@vale) May 1, 2025", "two"),
        (Flag.SPEAKER_TURN, "VALE: one\nNOTE: two\nVALE: three", "one three"),
        (Flag.AFTER_COLON, "she wrote:\none\ntwo", "one"),
        (Flag.NEAR_COLON, "she wrote:\none\ntwo", "two"),
        (Flag.PARAGRAPH_START, "one two\nthree four", "title one three"),
    ],
)
def test_layout_flags_mark_the_expected_tokens(flag, body, expected):
    parsed = parse_text(body, "title", ())
    flagged = [parsed.tokens[index] for index in np.flatnonzero(parsed.has_flag(flag))]
    assert " ".join(parsed.text[start:end] for start, end, _ in flagged) == expected


def test_boilerplate_is_kept_from_the_encoder():
    parsed = parse_text("one\nAdvertisement\ntwo", "", ())
    assert [token.text for token in parsed.tokens] == ["one", "two"]
    assert [extent.of(parsed.text) for extent in parsed.boilerplate] == ["Advertisement"]


def test_encoder_inputs_do_not_depend_on_names():
    vocabulary = MaskedVocabulary(WEIGHTS_DIRECTORY / VOCABULARY_FILE)
    first, second = (
        vocabulary.encode(parse_text(f"it was {name} who lied.", "", ())) for name in ("GOP", "Ida Vale-Okoro")
    )
    assert first.ids.tolist() == second.ids.tolist()
    assert first.flags.tolist() == second.flags.tolist()


@given(st.lists(st.integers(1, 40), min_size=1))
def test_windows_cover_every_piece_and_cut_only_long_sentences(sizes):
    windows = split_windows(np.array(sizes), target_size=16, max_size=24)
    assert [index for window in windows for index in range(window.start, window.stop)] == list(range(sum(sizes)))
    assert all(0 < window.stop - window.start <= 24 for window in windows)
    assert all(window.stop in np.cumsum(sizes) or window.stop - window.start == 24 for window in windows)
