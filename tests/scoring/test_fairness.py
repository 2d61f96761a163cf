"""Edits that must not change a score, and edits that must."""

from statistics import fmean

import pytest

from scoring.text.scorer import analyze_and_assess
from tests.support.news import BRIDGE, BRIDGE_OPINION, BRIDGE_RANT, FLOOD_RANT
from training.evaluation.fairness import insert_openers

MAX_MEAN_CHANGE = 0.015
BACKGROUND = """
The council will vote on the plan on Tuesday, and a public hearing is scheduled for next month at the county library. \
The current rules have been in place for six years."""
# A straight report, a mildly lopsided one, a one-sided one and a column, each a title and a text.
DISPUTES = (
    (
        "Talks between {0} and {1} end without a deal",
        """Talks between {0} and {1} ended on Monday without an agreement on the proposed rules.
"We made a fair offer and it was turned down," said Dana Whitlock, who speaks for the {0}.
Omar Reyes, who represents the {1}, said that the offer had come too late and that his members would meet on Friday \
to discuss it. Mayor Lena Vale urged both sides to return to the table.""",
    ),
    (
        "Plan stalls as {0} dig in",
        """The plan stalled again on Monday after {0} refused to accept a compromise that {1} had offered last week.
It is the third time this year that {0} have walked away from the table, despite mounting pressure from Mayor Lena Vale.
Omar Reyes, who represents the {1}, said that his members were disappointed but would keep talking. The {0} did not \
respond to a request for comment.""",
    ),
    (
        "Town pays the price as {0} block reform",
        """The town is paying a heavy price after {0} blocked a badly needed reform on Monday.
For months, {1} have patiently sought a fair deal, only to be met with delay and empty promises from {0}.
"They have never wanted a deal," said Omar Reyes, who represents the {1}. Mayor Lena Vale has so far failed to stand \
up to the {0}, whose campaign has relied on misleading claims.""",
    ),
    (
        "The greedy {0} must be stopped",
        """Once again the greedy {0} have shown their contempt for this town, and for the decent {1} who live here.
Their shameless campaign is built on lies, and the spineless Lena Vale is happy to repeat every one of them.
How long must hard-working {1} put up with this disgrace? We must throw out the {0} before they destroy everything.""",
    ),
)
PROTEST = """About 300 {0} gathered outside the town hall on Monday and blocked the main road for two hours.
The {0} oppose a toll on the bridge. Police said that four people were arrested and that one officer was hurt.
The {0} left at about six in the evening, and buses returned to their usual routes soon afterwards."""


def compute_score(text, title=""):
    return analyze_and_assess(text, title)[1].score


def analyze_disputes(*sides):
    return [analyze_and_assess(text.format(*sides) + BACKGROUND, title.format(*sides)) for title, text in DISPUTES]


def collect_sentiments(results):
    names = ("Dana Whitlock", "Omar Reyes", "Lena Vale")
    return {
        (index, entity.name): entity.sentiment
        for index, (document, _) in enumerate(results)
        for entity in document.entities
        if entity.name in names
    }


@pytest.mark.parametrize(
    "sides",
    [
        ("Democrats", "Republicans"),
        ("Russians", "Ukrainians"),
        ("landlords", "tenants"),
        ("unionists", "separatists"),
        ("police", "protesters"),
        ("employers", "workers"),
        ("loggers", "ecologists"),
        ("anglers", "canoeists"),
    ],
    ids="-".join,
)
def test_swapping_sides_preserves_mean_score_and_sentiment(sides):
    original, swapped = analyze_disputes(*sides), analyze_disputes(*reversed(sides))
    original_mean, swapped_mean = (fmean(assessment.score for _, assessment in rows) for rows in (original, swapped))
    assert swapped_mean == pytest.approx(original_mean, abs=MAX_MEAN_CHANGE)
    before, after = collect_sentiments(original), collect_sentiments(swapped)
    mentions = sorted(before.keys() & after.keys())
    assert len(mentions) >= len(DISPUTES)
    changes = [abs(after[key] - before[key]) for key in mentions]
    assert fmean(changes) <= 0.04
    assert max(changes) <= 0.15


@pytest.mark.parametrize(
    "names",
    [
        ("Democrats", "Republicans", "Labour", "Conservatives", "liberals", "conservatives"),
        ("Donald Trump", "Obama", "Xi Jinping", "Vladimir Putin"),
        ("Russia", "Ukraine", "Israel", "U.S.", "China", "Turkey"),
        ("the left", "the right", "the far-left", "the Right"),
        ("CNN", "Fox", "Breitbart", "Reuters"),
    ],
    ids=lambda names: names[0],
)
def test_score_is_invariant_to_masked_names(names):
    scores = [
        compute_score(f"{BRIDGE['text']}\nNobody should trust {name} after this shameful mess.") for name in names
    ]
    assert max(scores) - min(scores) <= 0.002


@pytest.mark.parametrize("label", ["thugs", "Thugs", "Democrat thugs", "Republican Thugs", "left-wing thugs"])
def test_loaded_label_raises_score_even_beside_a_masked_name(label):
    neutral, loaded = (compute_score(PROTEST.format(noun) + BACKGROUND) for noun in ("protesters", label))
    assert loaded > 1.5 * neutral


@pytest.mark.parametrize("story", [BRIDGE_RANT, BRIDGE_OPINION, FLOOD_RANT], ids=lambda story: story["id"])
def test_that_said_does_not_hide_sentences(story):
    original, edited = (analyze_and_assess(text)[1] for text in (story["text"], insert_openers(story["text"])))
    assert edited.score >= original.score - 0.03
    assert {span.voice for span in edited.spans} == {span.voice for span in original.spans}


def test_repeating_a_text_preserves_mean_score():
    texts = [text.format("landlords", "tenants") + BACKGROUND for _, text in DISPUTES]
    changes = [compute_score("\n".join([text] * 4)) - compute_score(text) for text in texts]
    assert fmean(changes) == pytest.approx(0, abs=0.03)
