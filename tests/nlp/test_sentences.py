import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.paragraphs import split_paragraphs
from nlp.sentences import split_sentences


def split_text(text):
    return [sentence.of(text) for sentence in split_sentences(text, split_paragraphs(text))]


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Vale met U.S. officials on Nov. 17.", "They talked."],
        ["“It is over.", "We lost,” she said.", "“Go home.”"],
        ['"Stop!" he said.', "Nobody did."],
        ["‘We won’t pay.’", "That was the drivers’ answer."],
        ["It rained 😀 all day.", "Then it stopped."],
    ],
)
def test_sentence_boundaries_around_abbreviations_and_quotations(expected):
    assert split_text(" ".join(expected)) == expected


def test_a_block_quotations_mark_is_no_part_of_its_sentence():
    assert split_text("He wrote:\n> Never again.") == ["He wrote:", "Never again."]


@given(st.text(st.sampled_from("Ab c.!? \n\r\t\"'“”‘’😀é\u2028\xa0") | st.characters(exclude_characters=">")))
def test_sentences_cover_every_visible_character_once_and_in_order(text):
    assert "".join("".join(split_text(text)).split()) == "".join(text.split())
    assert all(sentence == sentence.strip() != "" for sentence in split_text(text))
