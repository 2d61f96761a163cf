"""Computes the `Assessment` of a text from its `Document`."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from nlp.boilerplate import split_content_paragraphs
from nlp.document import Document
from nlp.language import is_english
from nlp.tokens import load_common_words
from nlp.words import split_lowercase_words
from scoring.manifest import WEIGHTS, get_analysis_directory
from scoring.text.assessment import MIN_WORDS, Abstention, Assessment, Influence
from scoring.text.evidence import collect_evidence
from scoring.text.explanation import explain_score
from scoring.text.leisure import LeisureModel, build_opening_passage
from scoring.text.maxent import MaxentModel
from scoring.text.signals import compute_signals


class Scorer:
    def __init__(self, directory: Path) -> None:
        self._maxent = MaxentModel.load(directory)
        self._leisure_model = LeisureModel.load(directory)
        self._common_words = load_common_words(get_analysis_directory(directory))

    def assess_document(self, document: Document, text: str, title: str = "") -> Assessment:
        """`document` must be the analysis of `text` and `title`. No encoder is run."""
        reason = get_abstention_reason(text)
        if reason is Abstention.NOT_ENGLISH:
            return Assessment(reason=reason)
        is_leisure = self._leisure_model.is_leisure(build_opening_passage(text, title, self._common_words))
        evidence = replace(collect_evidence(document), is_leisure=is_leisure)
        if reason:
            return replace(evidence, reason=reason)
        signals = compute_signals(document, text, self._maxent.style_model, self._common_words)
        score, effects = round(self._maxent.predict_probability(signals), 4), self._maxent.compute_effects(signals)
        return replace(
            evidence,
            score=score,
            influences=_rank_influences(effects),
            explanation=explain_score(document, score, effects),
        )


def load_scorer(directory: Path = WEIGHTS) -> Scorer:
    return _load_cached_scorer(directory)


_load_cached_scorer = cache(Scorer)  # `cache` would key a default and the same explicit argument separately.


def analyze_and_assess(text: str, title: str = "", weights: Path = WEIGHTS) -> tuple[Document | None, Assessment]:
    """The `Document` is None, and the encoder is not run, if `text` is not English."""
    from nlp.analyzer import load_analyzer  # imports onnxruntime, which `assess_document` does not need

    if get_abstention_reason(text) is Abstention.NOT_ENGLISH:
        return None, Assessment(reason=Abstention.NOT_ENGLISH)
    document = load_analyzer(get_analysis_directory(weights)).analyze_text(text, title)
    return document, load_scorer(weights).assess_document(document, text, title)


def get_abstention_reason(text: str) -> Abstention | None:
    words = [word for paragraph in split_content_paragraphs(text) for word in split_lowercase_words(paragraph.of(text))]
    if not is_english(words):
        return Abstention.NOT_ENGLISH
    return Abstention.TOO_SHORT if len(words) < MIN_WORDS else None


def _rank_influences(effects: dict[str, float]) -> list[Influence]:
    total = sum(map(abs, effects.values())) or 1
    influences = (Influence(name, round(effect, 3), round(abs(effect) / total, 3)) for name, effect in effects.items())
    return sorted(influences, key=lambda influence: -influence.share)
