from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.paragraphs import Extent
from nlp.tokens import merge_names, tokenize

COMMON_WORDS = frozenset({"the", "thugs", "crooked", "storm", "senator", "who", "it", "is", "over"})


def mask_sentence(text):
    return " ".join(token.text for token in merge_names(tokenize(text, Extent(0, len(text)), COMMON_WORDS)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The plan suits Ida J. Vale-Okoro’s party.", "the plan suits @ 's party ."),
        ("Senator Vale met 12 liberals and the far-right", "senator @ met 0 @ and the @"),
        ("Democrat Thugs Storm Port Ellery", "@ thugs storm @"),
        ("He mocked “Crooked Ida”", '@ mocked " crooked @ "'),
        ("The WHO and @vale", "the @ and @"),
        ("IT IS OVER", "it is over"),
    ],
)
def test_names_are_masked_and_loaded_labels_are_not(text, expected):
    assert mask_sentence(text) == expected


@given(st.text(st.sampled_from("Ab c.-'’“@1\n\u200b") | st.characters()))
def test_tokens_are_nonempty_ordered_and_within_the_sentence(text):
    tokens = tokenize(f"x {text} x", Extent(2, len(text) + 2), COMMON_WORDS)
    assert all(2 <= token.start < token.end <= len(text) + 2 and token.text for token in tokens)
    assert all(left.end <= right.start for left, right in pairwise(tokens))
