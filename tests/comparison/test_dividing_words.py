from hypothesis import given
from hypothesis import strategies as st

from comparison.dividing_words import find_dividing_words
from tests.support.news import FORTNIGHT

WIRE, TRIMMED, RECAST, STATE = (story["text"] for story in FORTNIGHT[:4])


def find_term_counts(*texts):
    sides = [[(line, True) for line in text.splitlines()] for text in texts]
    return [
        {side[term.sentence][0][term.start : term.end]: term.counts for term in phrases}
        for side, phrases in zip(sides, find_dividing_words(sides), strict=True)
    ]


def test_word_inserted_in_one_version_is_found():
    assert find_term_counts(WIRE, TRIMMED)[0]["pro-democracy protesters"] == [2, 0]


def test_word_substituted_once_is_found():
    assert find_term_counts(WIRE, RECAST) == [{"government": [1, 0]}, {"regime": [0, 1]}]


def test_terms_repeated_in_independent_reports_are_found():
    wire, state = find_term_counts(WIRE, STATE)
    assert "pro-democracy protesters" in wire
    assert {"agitators", "illegal encampment", "public order operation"} <= state.keys()


def test_house_style_and_speaker_names_are_ignored():
    british = "The defence centre opened.\nThe defence centre is large, Ada Vell said.\nAda Vell said so."
    assert find_term_counts(british, "The defense center opened.\nThe defense centers are large.") == [{}, {}]


NOISE = st.text("ab Z-'.,’é")
SENTENCES = st.lists(st.tuples(NOISE, st.booleans()), max_size=4)


@st.composite
def generate_outlet_sentences(draw, label):
    """Return arbitrary sentences mixed with six that use `label`, enough to make it a dividing term."""
    labelled = [(f"{draw(NOISE)}; the {label}; {draw(NOISE)}", True) for _ in range(6)]
    return draw(st.permutations(labelled + draw(SENTENCES)))


@given(generate_outlet_sentences("rioters"), generate_outlet_sentences("protesters"))
def test_term_offsets_locate_the_term_in_its_sentence(first_sentences, second_sentences):
    sides = [first_sentences, second_sentences]
    first_terms, second_terms = find_dividing_words(sides)
    for sentences, terms, label, expected_counts in [
        (first_sentences, first_terms, "rioters", [6, 0]),
        (second_sentences, second_terms, "protesters", [0, 6]),
    ]:
        counts_by_text = {sentences[term.sentence][0][term.start : term.end]: term.counts for term in terms}
        assert counts_by_text[label] == expected_counts
        assert all(0 <= term.start < term.end <= len(sentences[term.sentence][0]) for term in terms)


@given(st.lists(SENTENCES, max_size=3))
def test_arbitrary_input_gives_one_result_per_outlet(sides):
    assert len(find_dividing_words(sides)) == len(sides)
