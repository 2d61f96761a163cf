"""Groups an event's articles for display: by original, by tied score and by outlet."""

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from app.queries.differences import diff_headlines
from app.schemas.responses import ArticleItem, DiffSegment

TIE_WIDTH = 0.05
"""Score differences up to this value are not significant, and are shown as ties."""


class CopyGroup(NamedTuple):
    article: ArticleItem
    copies: list[tuple[ArticleItem, list[DiffSegment]]]
    """Each copy with its headline diff."""


def group_copies(articles: list[ArticleItem]) -> list[CopyGroup]:
    """Preserve the input order. A copy forms its own group if its original is in another event or band."""
    bands = {article.id: article.band for article in articles}
    grouped_ids = {article.id for article in articles if bands.get(article.copy_of or 0, "") == article.band}
    copies = defaultdict(list)
    for article in sorted(articles, key=lambda article: article.published):
        if article.id in grouped_ids:
            copies[article.copy_of].append(article)
    return [
        CopyGroup(article, [(copy, diff_headlines(copy.title, article.title)) for copy in copies[article.id]])
        for article in articles
        if article.id not in grouped_ids
    ]


def group_ties(copy_groups: list[CopyGroup]) -> list[list[CopyGroup]]:
    """`copy_groups` must be in ascending score order. Ties are sorted by outlet name, to imply no ranking."""
    groups: list[list[CopyGroup]] = []
    for copy_group in copy_groups:
        if groups and (copy_group.article.score or 0) - (groups[-1][0].article.score or 0) <= TIE_WIDTH:
            groups[-1].append(copy_group)
        else:
            groups.append([copy_group])
    return [sorted(group, key=lambda copy_group: copy_group.article.outlet.casefold()) for group in groups]


def group_scores_by_outlet(articles: list[ArticleItem]) -> list[tuple[str, list[float]]]:
    """Sort outlets by ascending mean score, ties by name, and outlets with no score last."""
    scores: defaultdict[str, list[float]] = defaultdict(list)
    for article in articles:
        scores[article.outlet] += [] if article.score is None else [article.score]
    return sorted(scores.items(), key=lambda row: (fmean(row[1] or [2]) // TIE_WIDTH, row[0].casefold()))
