"""Computes and stores what pages display of an event: its headline, counts and range of scores."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date
from statistics import fmean

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from app.db.models import IS_PUBLIC, Article, Event, EventDay, Kind
from clustering.coverage import Authorship, count_independent_reports
from clustering.headlines import Candidate, select_headline
from ingest.article import Genre, Via
from ingest.extraction.credits import find_agency_by_name


def summarize_events(session: Session, event_ids: Collection[int]) -> None:
    members = defaultdict(list)
    articles = select(Article).where(Article.event_id.in_(event_ids), IS_PUBLIC).options(selectinload(Article.outlet))
    for article in session.scalars(articles.order_by(Article.published, Article.id)):
        members[article.event_id].append(article)
    for event in session.scalars(select(Event).where(Event.id.in_(event_ids)).options(selectinload(Event.days))).all():
        if members[event.id]:
            _summarize_coverage(event, members[event.id])
            _summarize_scores(event, members[event.id])
        else:
            event.article_count, event.days = 0, []


def _summarize_coverage(event: Event, members: Sequence[Article]) -> None:
    candidates = [
        Candidate(article.title, article.centrality, article.score, _rank_headline(article)) for article in members
    ]
    headline_article = members[select_headline(candidates)]
    event.headline, event.headline_article_id = headline_article.title, headline_article.id
    event.first_published, event.last_published = members[0].published, members[-1].published
    event.article_count = len(members)
    event.outlet_count = len({article.outlet_id for article in members})
    event.report_count = _count_reports(members)
    event.is_leisure = sum(article.is_leisure for article in members) * 2 > len(members)
    event.breadth = _compute_breadth(members)
    by_day: defaultdict[date, list[Article]] = defaultdict(list)
    for article in members:
        by_day[article.published.date()].append(article)
    event.days = [EventDay(day=day, breadth=_compute_breadth(articles)) for day, articles in by_day.items()]


def _summarize_scores(event: Event, members: Sequence[Article]) -> None:
    scores = [article.score for article in members if article.score is not None]
    event.lowest_score, event.highest_score = min(scores, default=None), max(scores, default=None)
    event.mean_score = round(fmean(scores), 4) if scores else None
    outlet_means = _average_by_outlet(members).values()
    event.disagreement = round(max(outlet_means) - min(outlet_means), 4) if len(outlet_means) > 1 else None
    own_news_means = _average_by_outlet([article for article in members if article.kind is Kind.OWN])
    for article in members:
        peer_means = [mean for outlet_id, mean in own_news_means.items() if outlet_id != article.outlet_id]
        article.peer_score = round(fmean(peer_means), 4) if peer_means else None


def _average_by_outlet(members: Sequence[Article]) -> dict[int, float]:
    scores = defaultdict(list)
    for article in members:
        if article.score is not None:
            scores[article.outlet_id].append(article.score)
    return {outlet_id: fmean(values) for outlet_id, values in scores.items()}


def _rank_headline(article: Article) -> int:
    if not article.title:
        return 3
    if article.genre is Genre.LIVE_OR_DIGEST:
        return 2
    return int(article.kind is Kind.OPINION or article.title_via is Via.DOC)  # the DOC API corrupts titles


def _count_reports(members: Sequence[Article]) -> int:
    return count_independent_reports(
        [
            Authorship(
                article.copy_of_id or article.id,
                bool(article.copy_of_id),
                find_agency_by_name(article.outlet.name) or str(article.outlet_id),
                article.agency,
            )
            for article in members
        ]
    )


def _compute_breadth(members: Sequence[Article]) -> int:
    """Pack the counts of independent reports, outlets and articles, in that priority, into a 32-bit sort key."""
    counts = _count_reports(members), len({article.outlet_id for article in members}), len(members)
    return sum(min(count, 999) * scale for count, scale in zip(counts, (1_000_000, 1000, 1), strict=True))
