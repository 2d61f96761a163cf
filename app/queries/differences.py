"""Diffs a copy against its original. Only the two articles' public sentences are included."""

from collections.abc import Sequence

from app.queries.excerpt import get_public_extents, get_sentence_extents
from app.schemas.responses import DifferenceItem, DiffSegment
from comparison.differences import Change, compare_headlines, compare_texts
from nlp.paragraphs import Extent
from scoring.text.assessment import Assessment


def diff_headlines(ours: str, theirs: str) -> list[DiffSegment]:
    """Return an empty list if the headlines differ only in house style."""
    changes = compare_headlines(ours, theirs)
    return _interleave_changes(ours, Extent(0, len(ours)), theirs, changes) if changes else []


def diff_revisions(
    ours: tuple[str, str, Assessment], theirs: tuple[str, str, Assessment], full_text: bool
) -> DifferenceItem:
    """`ours` and `theirs` are each (title, text, assessment)."""
    (our_title, our_text, our_assessment), (their_title, their_text, their_assessment) = ours, theirs
    our_public = get_public_extents(our_text, our_assessment, full_text)
    their_public = get_public_extents(their_text, their_assessment, full_text)
    differences = compare_texts(
        our_text,
        get_sentence_extents(our_text, our_assessment),
        their_text,
        get_sentence_extents(their_text, their_assessment),
    )
    return DifferenceItem(
        headline=diff_headlines(our_title, their_title),
        reworded_count=len(differences.reworded),
        only_here_count=len(differences.only_ours),
        only_there_count=len(differences.only_theirs),
        sentences=[
            *(
                _interleave_changes(our_text, pair.ours, their_text, pair.changes)
                for pair in differences.reworded
                if pair.ours in our_public and pair.theirs in their_public
            ),
            *(
                [DiffSegment(text=part.of(our_text), side="here")]
                for part in differences.only_ours
                if part in our_public
            ),
            *(
                [DiffSegment(text=part.of(their_text), side="there")]
                for part in differences.only_theirs
                if part in their_public
            ),
        ],
    )


def _interleave_changes(ours: str, sentence: Extent, theirs: str, changes: Sequence[Change]) -> list[DiffSegment]:
    parts, position = [], sentence.start
    for change in changes:
        parts += [
            DiffSegment(text=ours[position : change.ours.start], side="both"),
            DiffSegment(text=change.theirs.of(theirs), side="there"),
            DiffSegment(text=change.ours.of(ours), side="here"),
        ]
        position = change.ours.end
    parts.append(DiffSegment(text=ours[position : sentence.end], side="both"))
    return [part for part in parts if part.text]
