"""Compares the selected outlets' coverage of one event."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from sqlalchemy.orm import Session

from app.queries.articles import ScoredRevision, load_current_revisions
from app.queries.conditions import find_outlet_ids
from app.queries.events import find_event
from app.queries.excerpt import build_public_sentences, get_public_extents, get_sentence_extents
from app.schemas.comparison import Comparison, DividingPhrase, FlaggedSentence, OutletCoverage
from app.schemas.filters import ComparisonFilters, InvalidParameterError
from app.schemas.responses import ArticleItem, EventItem
from comparison.dividing_words import DividingTerm, find_dividing_words
from nlp.document import FLAG_THRESHOLD, Voice

MAX_COMPARED_OUTLETS = 6
MAX_TOP_SENTENCES = 3


class _ComparedSentence(NamedTuple):
    article_id: int
    text: str
    unquoted: str
    is_public: bool


def compare_outlets(session: Session, event_id: int, filters: ComparisonFilters, full_text: bool) -> Comparison | None:
    if not (event := find_event(session, event_id)):
        return None
    by_outlet = defaultdict(list)
    for article in event.articles:
        by_outlet[article.outlet_id].append(article)
    requested_ids = {name: by_outlet.keys() & find_outlet_ids(session, [name]) for name in filters.outlet}
    ranked = sorted(by_outlet.values(), key=lambda articles: ((mean := _compute_mean_score(articles)) is None, mean))
    if requested_ids:
        sides = [articles for articles in ranked if any(articles[0].outlet_id in ids for ids in requested_ids.values())]
    else:
        scored = [articles for articles in ranked if articles[0].score is not None] or ranked
        sides = scored[:1] + scored[1:][-1:]
    if len(sides) > MAX_COMPARED_OUTLETS:
        raise InvalidParameterError("outlet", f"matches {len(sides)} outlets; the limit is {MAX_COMPARED_OUTLETS}")
    revisions = load_current_revisions(session, [article.id for side in sides for article in side])
    sentences = [
        [sentence for article in side for sentence in _iter_sentences(article.id, revisions[article.id], full_text)]
        for side in sides
    ]
    dividing = find_dividing_words(
        [[(sentence.unquoted, sentence.is_public) for sentence in side] for side in sentences]
    )
    names = [side[0].outlet for side in sides]
    return Comparison(
        event=EventItem(**dict(event)),
        outlets=sorted({article.outlet for article in event.articles}, key=str.casefold),
        tellings=[
            OutletCoverage(
                outlet=side[0].outlet,
                outlet_id=side[0].outlet_id,
                mean_score=_compute_mean_score(side),
                word_count=sum(len(sentence.text.split()) for sentence in side_sentences),
                articles=side,
                sharpest=_select_top_sentences({article.id: revisions[article.id] for article in side}, full_text),
                dividing_words=[_build_phrase(phrase, side_sentences[phrase.sentence], names) for phrase in phrases],
            )
            for side, side_sentences, phrases in zip(sides, sentences, dividing, strict=True)
        ],
        not_found=[name for name, ids in requested_ids.items() if not ids],
    )


def _compute_mean_score(articles: list[ArticleItem]) -> float | None:
    scores = [article.score for article in articles if article.score is not None]
    return round(fmean(scores), 4) if scores else None


def _iter_sentences(article_id: int, revision: ScoredRevision, full_text: bool) -> Iterator[_ComparedSentence]:
    title, text, assessment = revision
    public, unquoted = set(get_public_extents(text, assessment, full_text)), list(text)
    for start, end in assessment.quotes:
        unquoted[start:end] = " ".join("·" * (end - start))[: end - start]
    for extent in get_sentence_extents(text, assessment):
        yield _ComparedSentence(
            article_id, extent.of(text), "".join(unquoted[extent.start : extent.end]), extent in public
        )
    yield _ComparedSentence(article_id, title, title, True)  # last, since a headline may be in title case


def _build_phrase(phrase: DividingTerm, sentence: _ComparedSentence, outlets: list[str]) -> DividingPhrase:
    return DividingPhrase(
        text=sentence.text[phrase.start : phrase.end],
        counts=dict(zip(outlets, phrase.counts, strict=True)),
        article_id=sentence.article_id,
        sentence=sentence.text if sentence.is_public else None,
    )


def _select_top_sentences(revisions: dict[int, ScoredRevision], full_text: bool) -> list[FlaggedSentence]:
    flagged = {
        sentence.text: FlaggedSentence(**dict(sentence), article_id=article_id)
        for article_id, (_, text, assessment) in revisions.items()
        for sentence in build_public_sentences(text, assessment, full_text)
        if (sentence.score or 0) >= FLAG_THRESHOLD
    }
    ranked = sorted(flagged.values(), key=lambda sentence: (sentence.voice is not Voice.OWN, -(sentence.score or 0)))
    return ranked[:MAX_TOP_SENTENCES]
