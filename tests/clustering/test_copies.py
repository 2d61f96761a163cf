from datetime import UTC, datetime

from clustering.article import Article
from clustering.copies import find_copies
from clustering.coverage import Authorship, count_independent_reports
from tests.support.news import BRIDGE, BRIDGE_COSTS, BRIDGE_RANT, FLOOD, FLOOD_SHELTERS, MOTH


def build_article(hour, text, title="", **options):
    return Article(title, text, datetime(2025, 11, 17, hour, tzinfo=UTC), **options)


def test_edited_and_abridged_copies_map_to_the_earliest_article():
    full_text = BRIDGE["text"]
    edited, abridged = full_text.replace("toll on", "levy on").replace('"', "”"), "\n".join(full_text.splitlines()[:2])
    assert find_copies(
        [
            build_article(3, abridged),
            build_article(1, full_text),
            build_article(2, edited),
            build_article(0, BRIDGE_COSTS["text"]),
        ]
    ) == [1, None, 1, None]


def test_two_reports_that_share_a_long_quotation_are_not_copies():
    speech = "“" + " ".join([BRIDGE_RANT["text"], FLOOD["text"]]).replace("\n", " ") + "”"
    first = f"The opposition leader addressed the council for an hour on Monday night.\n{speech}"
    second = f"{speech}\nThat was how a heated meeting at the town hall came to its end."
    assert find_copies([build_article(0, first), build_article(1, second)]) == [None, None]


def test_digest_does_not_connect_duplicates():
    digest = build_article(0, f"{BRIDGE['text']}\n{FLOOD['text']}", is_roundup=True)
    assert find_copies([digest, build_article(1, BRIDGE["text"]), build_article(2, FLOOD["text"])]) == [None] * 3


def test_appended_story_is_not_a_copy():
    page = "\n".join([BRIDGE["text"], BRIDGE_COSTS["text"], FLOOD["text"]])
    assert find_copies([build_article(0, page), build_article(1, FLOOD["text"])]) == [None, None]


def test_shared_boilerplate_under_unrelated_headlines_is_not_a_copy():
    assert (
        find_copies(
            [build_article(0, MOTH["text"], BRIDGE["title"]), build_article(1, MOTH["text"], FLOOD_SHELTERS["title"])]
        )
        == [None] * 2
    )


def test_copies_agency_stories_and_updates_count_once():
    authorships = [
        Authorship(1, False, "Courier", None),
        Authorship(1, True, "Post", "AFP"),  # this credit also applies to the Courier's original
        Authorship(2, False, "Ledger", "AFP"),
        Authorship(3, False, "Clarion", None),
        Authorship(4, False, "Clarion", None),
        Authorship(4, True, "Voice", None),
    ]
    assert count_independent_reports(authorships) == 2
