"""Evidence, signals and explanations of constructed `Document`s. No model is involved."""

from dataclasses import replace

import pytest

from nlp.document import Annotations, Attribution, Document, DocumentScores, Genre, Sentence, Span, Voice, VoiceRun
from scoring.text.evidence import collect_evidence
from scoring.text.explanation import explain_score
from scoring.text.features.passage import build_own_passage
from scoring.text.maxent import SIGNAL_FAMILIES
from scoring.text.signals import compute_document_signals

NO_EFFECTS = dict.fromkeys(SIGNAL_FAMILIES.values(), 0.0)


def build_document(*voices, score=0.9, **fields):
    """One sentence of 100 characters for each of `voices`."""
    extents = [(100 * index, 100 * (index + 1), voice) for index, voice in enumerate(voices)]
    return Document(
        version="test",
        sentences=tuple(Sentence(start, end, False, voice, *[score] * 4) for start, end, voice in extents),
        spans=tuple(Span(start, start + 5, "Doubt", 0.7, voice, False) for start, _, voice in extents),
        voice_runs=tuple(VoiceRun(*extent) for extent in extents if extent[2] is not Voice.OWN),
        attributions=tuple(
            Attribution(start, end, voice is Voice.QUOTED, None, "Lena Vale")
            for start, end, voice in extents
            if voice in (Voice.QUOTED, Voice.ATTRIBUTED)
        ),
        **{"genre": Genre.NEWS, "scores": DocumentScores(public_matter=1), **fields},
    )


def test_evidence_names_speakers_and_weights_only_own_sentences():
    evidence = collect_evidence(build_document(Voice.OWN, Voice.QUOTED, Voice.ATTRIBUTED, Voice.UNCLEAR, Voice.OWN))
    assert [span.speaker for span in evidence.spans] == [None, "Lena Vale", "Lena Vale", None, None]
    assert [sentence.weight for sentence in evidence.sentences] == [0.5, 0, 0, 0, 0.5]
    assert evidence.quotes == [(100, 200)]


def test_evidence_excludes_boilerplate():
    document = build_document(Voice.OWN, Voice.OWN)
    document = replace(document, sentences=(replace(document.sentences[0], is_boilerplate=True), document.sentences[1]))
    assert [sentence.start for sentence in collect_evidence(document).sentences] == [100]


@pytest.mark.parametrize("voice", [Voice.QUOTED, Voice.ATTRIBUTED, Voice.UNCLEAR])
def test_other_voices_never_count_as_the_outlets(voice):
    headline = Annotations(sentences=build_document(voice).sentences)
    document = build_document(voice, headline=headline)
    signals = compute_document_signals(document)
    assert [signals[name] for name in ("own_slant", "own_loaded", "own_bias", "headline_slant")] == [0, 0, 0, 0]
    assert build_own_passage(document, "vile " * 20, ()).words == []
    assert not any("a side" in sentence for sentence in explain_score(document, 0.05, NO_EFFECTS))


def test_passage_masks_names_and_drops_reporting_opener():
    text = "That said, Lena Vale's plan is a farce.".ljust(100)
    passage = build_own_passage(build_document(Voice.OWN), text, {"that"})
    assert passage.text == "@ 's plan is a farce ."


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (1, "One sentence in its own voice takes a side."),
        (3, "Three sentences in its own voice take a side."),
        (12, "12 sentences in its own voice take a side."),
    ],
)
def test_explanation_counts_flagged_own_sentences(count, expected):
    assert explain_score(build_document(*[Voice.OWN] * count), 0.6, NO_EFFECTS) == [expected]


def test_explanation_of_plain_article_keeps_quotations_apart():
    assert explain_score(build_document(Voice.QUOTED, Voice.ATTRIBUTED), 0.05, NO_EFFECTS) == [
        "We found little slant.",
        "Two sentences quote or report loaded words, which we do not count as the outlet's own.",
    ]


def test_explanation_mentions_sourcing_only_if_it_raised_the_score():
    document = build_document(Voice.QUOTED, score=0.1, scores=DocumentScores(public_matter=1, by_sourcing=0.8))
    assert explain_score(document, 0.3, NO_EFFECTS | {"sourcing": 0.5}) == [
        "It appears to give only one side, and we found one named source."
    ]
    assert explain_score(document, 0.3, NO_EFFECTS | {"ngrams": 0.5}) == [
        "Its vocabulary resembles that of articles that take a side."
    ]


def test_explanation_reports_headline_opinion_and_private_matter():
    headline = Annotations(sentences=build_document(Voice.OWN).sentences)
    document = build_document(Voice.OWN, score=0.1, headline=headline, genre=Genre.OPINION, scores=DocumentScores())
    assert explain_score(document, 0.3, NO_EFFECTS) == [
        "The headline takes a side.",
        "It reads as opinion, not as a news report.",
        "It does not appear to be about a contested public matter.",
    ]
