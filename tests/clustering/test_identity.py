from clustering.headlines import Candidate, select_headline
from clustering.identity import match_event_ids


def test_when_two_events_merge_the_larger_keeps_its_id():
    assert match_event_ids([[0, 1, 2, 3, 4]], [7, 7, 9, 9, 9]) == ({0: 9}, {7: 0})


def test_when_an_event_splits_the_larger_part_keeps_its_id():
    assert match_event_ids([[0, 1], [2, 3, 4]], [7] * 5) == ({1: 7}, {})


def test_headline_is_the_lowest_scoring_central_typical_report():
    candidates = [
        Candidate("Council rams through bridge toll", 1.0, 0.9, 0),
        Candidate("Council approves toll on bridge", 0.5, 0.0, 0),
        Candidate("Council approves toll: live", 1.0, 0.0, 2),
        Candidate("Shops fear quiet Saturdays", 1.0, 0.0, 0),
        Candidate("Council approves bridge toll", 1.0, None, 0),
        Candidate("Council approves bridge toll", 0.95, 0.2, 0),
    ]
    assert select_headline(candidates) == 5


def test_lower_scoring_headline_is_selected_even_if_longer():
    plain = Candidate("Wind farm of twelve turbines approved for Gannet Head", 0.9, 0.02, 0)
    assert select_headline([Candidate("Monster turbines to wreck Gannet Head", 0.9, 0.8, 0), plain]) == 1
