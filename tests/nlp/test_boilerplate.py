import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.boilerplate import is_boilerplate, strip_boilerplate


@pytest.mark.parametrize(
    "line",
    [
        "Advertisement",
        "- Advertisement -",
        "ADVERTISEMENT ADVERTISEMENT",
        "Story continues below this advertisement",
        "READ: Council to vote on bridge toll",
        "Also Read | Five things about the toll",
        "RELATED: Ferry crews call strike",
        "Sign up for our morning newsletter.",
        "Get the best of the Courier in your inbox every day.",
        "CLICK HERE TO GET THE APP",
        "Follow us on Twitter and Instagram.",
        "Copyright 2025 Meridian Wire. All rights reserved.",
        "Photograph: Meridian Wire",
        "Got a story? Email the newsdesk.",
        "We use cookies to improve your visit.",
        "___",
        "Published 17 November 2025, 08:10",
        "Write to the city desk at desk@courier.example",
        "You must log in to post a comment.",
    ],
)
def test_boilerplate_is_recognised(line):
    assert is_boilerplate(line)


@pytest.mark.parametrize(
    "line",
    [
        "Advertising revenue fell by a third.",
        "Read aloud in court, the letter ran to six pages.",
        "More than 900 people left their homes.",
        "Related charges were dropped in May.",
        "The union announced the strike in its newsletter.",
        "“Sign up for our free newsletter,” the scam message said.",
        "Watch makers reported lower sales.",
        "Copyright law has not kept up, the judge found.",
        "No.",
    ],
)
def test_an_articles_own_sentences_are_kept(line):
    assert not is_boilerplate(line)


def test_paragraphs_and_block_quotations_are_preserved():
    text = "First.\r\n\r\nAdvertisement\r\n\r\n> Quoted  words.\r\nLast\x00 one."
    assert strip_boilerplate(text) == "First.\n> Quoted words.\nLast one."


def test_hard_wrapped_lines_are_joined():
    text = (
        "The city council voted on Monday to charge a toll on the bridge, which\n"
        "will close one lane for two years of repairs from April, according to\nthe mayor.\n\nDrivers will pay."
    )
    assert [len(line.split()) for line in strip_boilerplate(text).split("\n")] == [29, 3]


@given(st.text())
def test_stripped_text_can_be_stored(text):
    stripped = strip_boilerplate(text)
    assert "\x00" not in stripped
    assert all(line == line.strip() for line in stripped.encode().decode().split("\n"))
