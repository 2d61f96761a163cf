import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.queries.differences import diff_headlines
from comparison.differences import compare_texts
from nlp.paragraphs import split_paragraphs
from nlp.sentences import split_sentences


def diff_texts(ours, theirs):
    return compare_texts(
        ours, split_sentences(ours, split_paragraphs(ours)), theirs, split_sentences(theirs, split_paragraphs(theirs))
    )


def test_a_changed_word_and_a_dropped_sentence_are_found():
    ours = "Police cleared the protesters from the bridge. Nobody was hurt in the clash."
    theirs = (
        "Police cleared the pro-democracy protesters from the bridge. Nobody was hurt in the clash. More are due soon."
    )
    differences = diff_texts(ours, theirs)
    [[change]] = [edit.changes for edit in differences.reworded]
    assert change.ours.of(ours) == ""
    assert change.theirs.of(theirs) == "pro-democracy"
    assert differences.only_ours == []
    assert [part.of(theirs) for part in differences.only_theirs] == ["More are due soon."]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            "AVERLEY (Reuters) - The council met on Monday in the city.",
            "AVERLEY: The council met yesterday in the city.",
        ),
        ("Mr Vale criticised the defence programme’s centre.", "Vale criticized the defense program's center."),
        ("The U.S. harbour lost 5 per cent of 1,200 ships.", "The US harbor lost five percent of 1200 ships."),
        ("Repairs will cost $86 million (RM350 million) in all.", "Repairs will cost $86m in all. ― AFP"),
    ],
)
def test_house_style_differences_are_ignored(ours, theirs):
    differences = diff_texts(ours, theirs)
    assert differences.reworded == differences.only_ours == differences.only_theirs == []


WORDS = st.lists(st.sampled_from(["toll", "Bridge", "rioters", "the", "“fails”", "5%", "😀", "-"])).map(" ".join)


@given(WORDS, WORDS, WORDS)
def test_headline_diff_reconstructs_our_title_and_marks_their_extra_word(ours, their_prefix, their_suffix):
    theirs = f"{their_prefix} ferry {their_suffix}"
    parts = diff_headlines(ours, theirs)
    assert any("ferry" in part.text for part in parts if part.side == "there")
    assert "".join(part.text for part in parts if part.side != "there") == ours
