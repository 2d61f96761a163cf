"""Decoding rules, on probabilities that each test sets."""

import re

import numpy as np
import pytest

from nlp.channels import DOCUMENT_COLUMNS, SENTENCE_COLUMNS, TOKEN_COLUMNS
from nlp.decoding import decode_document
from nlp.document import EntityType, Voice
from nlp.encoder import Predictions
from nlp.manifest import WEIGHTS_DIRECTORY
from nlp.parsing import parse_text
from nlp.selector import Selectors
from nlp.thresholds import Thresholds, calibrate_probability
from nlp.tokens import load_common_words


def decode_text(text, thresholds=None, **channels):
    """Each keyword is a channel, with a pattern for the text where it is 0.9, or a pattern and a probability."""
    parsed = parse_text(text, "", load_common_words())
    tokens = np.zeros((len(parsed.tokens), len(TOKEN_COLUMNS)), np.float32)
    sentences = np.zeros((len(parsed.sentences), len(SENTENCE_COLUMNS)), np.float32)
    for channel, setting in channels.items():
        pattern, probability = (setting, 0.9) if isinstance(setting, str) else setting
        for match in re.finditer(pattern, parsed.text):
            rows = parsed.get_token_slice(*match.span())
            if channel in TOKEN_COLUMNS:
                tokens[rows, TOKEN_COLUMNS[channel]] = probability
            else:
                sentences[parsed.get_sentence_indexes()[rows], SENTENCE_COLUMNS[channel]] = probability
    predictions = Predictions(tokens, sentences, np.zeros(len(DOCUMENT_COLUMNS), np.float32))
    return decode_document(parsed, predictions, thresholds or Thresholds(), Selectors.load(WEIGHTS_DIRECTORY), "test")


@pytest.mark.parametrize(("content", "expected"), [(0.1, Voice.OWN), (0.4, Voice.UNCLEAR), (0.8, Voice.ATTRIBUTED)])
def test_doubtful_attribution_is_unclear(content, expected):
    document = decode_text(
        "She said the toll is robbery.",
        content=("the .+", content),
        cue="said",
        slanted="robbery",
        slant_span="robbery",
    )
    assert [sentence.voice for sentence in document.sentences] == [expected]
    assert [span.voice for span in document.spans] == [expected]


@pytest.mark.parametrize(
    ("channels", "expected"),
    [({}, Voice.UNCLEAR), ({"slant_span": "reform"}, Voice.OWN), ({"content": "reform"}, Voice.QUOTED)],
)
def test_short_quotation_is_a_scare_quote_only_on_evidence(channels, expected):
    text = "The “reform” starts in May."
    assert decode_text(text, **channels).get_voice(text.index("reform")) is expected


@pytest.mark.parametrize("text", ["“This toll is a shameless robbery.”", "> This toll is a shameless robbery."])
def test_long_or_block_quotation_is_never_in_the_own_voice(text):
    document = decode_text(text, slanted=".+", slant_span="shameless")
    assert document.sentences[0].voice in (Voice.QUOTED, Voice.UNCLEAR)


@pytest.mark.parametrize(
    ("text", "content"), [("Enough is quite enough!", "Enough.+"), ("She said so of the toll.", "of the")]
)
def test_reported_speech_without_a_cue_or_of_two_words_is_no_attribution(text, content):
    document = decode_text(text, content=content, cue="said")
    assert document.attributions == ()
    assert document.get_voice(re.search(content, text).start()) is Voice.UNCLEAR


def test_direct_attribution_is_only_the_quoted_extent():
    text = "Vale said that the toll was “a shameless raid”."
    document = decode_text(text, content="that.+”", cue="said", source="Vale")
    assert [(text[item.start : item.end], item.is_direct, item.source.of(text)) for item in document.attributions] == [
        ("that the toll was", False, "Vale"),
        ("“a shameless raid”", True, "Vale"),
    ]


def test_common_word_that_opens_a_sentence_is_no_entity():
    assert decode_text("The toll rises.", organisation="The").entities == ()


def test_technique_in_the_own_voice_is_not_flagged_without_slant():
    document = decode_text("A devastating storm hit.", loaded=".+", technique_span="devastating")
    assert not document.sentences[0].is_flagged
    assert document.sentences[0].loaded == pytest.approx(0.9)
    assert document.spans == ()


def test_mixed_sentence_has_a_span_in_each_voice():
    text = "The hare-brained mayor called it “a shameless robbery of us all”."
    document = decode_text(
        text,
        Thresholds(naming={"Loaded Language": 0.6}),
        slanted=".+",
        slant_span="brained",
        content="“.+”",
        technique_span="shameless robbery",
        **{"Loaded Language": "shameless robbery"},
    )
    assert [(text[span.start : span.end], span.voice, span.is_named) for span in document.spans] == [
        ("hare-brained", Voice.OWN, False),
        ("shameless robbery", Voice.QUOTED, True),
    ]


def test_surnames_and_acronyms_resolve_to_the_fullest_name():
    document = decode_text(
        "Ida Vale left the Port Ellery Union for France. Later the PEU sued Vale.",
        person="Ida Vale|Vale",
        organisation="Port Ellery Union|PEU",
        place="France",
        negative=r"Vale\.",
    )
    assert [(entity.name, entity.type, entity.sentiment) for entity in document.entities] == [
        ("Ida Vale", EntityType.PERSON, 0),
        ("Port Ellery Union", EntityType.ORGANISATION, 0),
        ("France", EntityType.COUNTRY, 0),
        ("Port Ellery Union", EntityType.ORGANISATION, 0),
        ("Ida Vale", EntityType.PERSON, -0.9),
    ]


def test_pronouns_and_titles_resolve_to_speakers_and_unnamed_sources_do_not():
    document = decode_text(
        "Mayor Ida Vale said tolls would rise.\nMr Roe said tolls would fall.\nShe said tolls would help.\n"
        "The mayor said tolls would end.\nAn official said tolls would stay.\nHe said tolls would double.",
        content=r"tolls would \w+",
        source="Mayor Ida Vale|Mr Roe|She|The mayor|An official|He",
        cue="said",
        person="Ida Vale|Roe",
        speaker="Ida Vale|Roe",
    )
    assert [item.speaker for item in document.attributions] == ["Ida Vale", "Roe", "Ida Vale", "Ida Vale", None, None]


def test_calibration_maps_the_threshold_and_keeps_the_ends():
    assert [calibrate_probability(value, 0.2, 0.5) for value in (0, 0.2, 1)] == pytest.approx([0, 0.5, 1])
