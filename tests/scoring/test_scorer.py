import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.analyzer import Analyzer
from nlp.document import FLAG_THRESHOLD, Voice
from nlp.manifest import WEIGHTS_DIRECTORY
from scoring.manifest import WEIGHTS
from scoring.text.assessment import Abstention, get_band_index
from scoring.text.scorer import analyze_and_assess, load_scorer
from tests.support.news import BRIDGE, BRIDGE_QUOTING, BRIDGE_RANT, FLOOD

GERMAN = "Der Stadtrat hat am Montag eine Maut für die Brücke beschlossen, was viele ärgert. " * 12
MATCH_REPORT = """Marlow Rovers crushed Easton 5-0 in the cup final on Saturday with a ruthless second-half display.
The striker opened the scoring with a stunning header, and Easton's hapless defence collapsed after their goalkeeper \
was sent off. The captain smashed in a brilliant free kick and a substitute added two goals in stoppage time.
It was a humiliating afternoon for the visitors, who have now lost six games in a row. Rovers are second in the league \
with six games left to play this season, and face the champions away next week."""
RANT = BRIDGE_RANT["text"]


def assess_text(text, title=""):
    return analyze_and_assess(text, title)[1]


def test_neutral_news_is_plain():
    for story in (BRIDGE, FLOOD):
        assessment = assess_text(story["text"], story["title"])
        assert get_band_index(assessment.score) == 0
        assert assessment.explanation[0] == "We found little slant."
        assert not assessment.is_leisure


def test_rant_is_in_highest_band_with_evidence():
    rant = assess_text(RANT)
    assert get_band_index(rant.score) == 4
    assert any("spineless" in RANT[span.start : span.end] for span in rant.spans)
    assert "in its own voice take a side" in rant.explanation[0]
    assert sum(sentence.weight for sentence in rant.sentences) == pytest.approx(1, abs=0.01)
    assert rant.influences[0].effect > 0
    assert sum(influence.share for influence in rant.influences) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("template", ['"{}" the councillor said.', "The councillor said: ‘{}’", "> {}"])
def test_quoted_rant_scores_lower_than_own_voice_rant(template):
    quoted = "\n".join(template.format(paragraph) for paragraph in RANT.splitlines())
    report, own = assess_text(f"{BRIDGE['text']}\n{quoted}"), assess_text(f"{BRIDGE['text']}\n{RANT}")
    assert report.score < own.score / 2
    assert {span.voice for span in report.spans if span.start > len(BRIDGE["text"])} == {"quoted"}


def test_quoted_insult_is_flagged_and_score_stays_low():
    assessment = assess_text(BRIDGE_QUOTING["text"])
    flagged = [sentence.voice for sentence in assessment.sentences if sentence.score >= FLAG_THRESHOLD]
    assert set(flagged) == {"quoted"}
    assert get_band_index(assessment.score) <= 1


def test_vivid_match_report_is_leisure_and_scores_low():
    assessment = assess_text(MATCH_REPORT, "Rovers crush hapless Easton")
    assert assessment.is_leisure
    assert get_band_index(assessment.score) <= 1


def test_score_is_invariant_to_typography_and_boilerplate():
    text = BRIDGE_QUOTING["text"]
    curly = text.replace(' "', " “").replace('"', "”").replace("'", "’").replace("\n", "\r\n\r\n")
    padded = f"Advertisement\n{text}\nSign up for our brilliant, fearless newsletter!"
    assert assess_text(curly).score == assess_text(padded).score == assess_text(text).score


def test_assessing_a_document_runs_no_encoder(monkeypatch):
    document, expected = analyze_and_assess(RANT, BRIDGE_RANT["title"])
    monkeypatch.delattr("nlp.encoder.Encoder.predict")
    assert load_scorer().assess_document(document, RANT, BRIDGE_RANT["title"]) == expected


def test_text_that_is_not_english_is_not_analyzed(monkeypatch):
    monkeypatch.delattr(Analyzer, "analyze_text")
    document, assessment = analyze_and_assess(GERMAN)
    assert document is None
    assert assessment.reason is Abstention.NOT_ENGLISH


def test_short_text_has_document_and_evidence():
    document, assessment = analyze_and_assess("The greedy crooks on the council have betrayed us again.")
    assert len(document.sentences) == 1
    assert assessment.reason is Abstention.TOO_SHORT
    assert [span.voice for span in assessment.spans][:1] == [Voice.OWN]
    assert assessment.explanation == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "too_short"),
        ("Gold futures rise on Friday morning despite a weak market tone. " * 4, "too_short"),
        (GERMAN, "not_english"),
        ("市议会周一投票决定对大桥收费。" * 30, "not_english"),
    ],
)
def test_scorer_abstains_with_reason(text, reason):
    assessment = assess_text(text)
    assert assessment.score is None
    assert assessment.reason == reason


def test_loaded_title_yields_spans_and_raises_score():
    title = "Spineless cronies ram through outrageous toll"
    assert any("outrageous" in title[span.start : span.end] for span in assess_text("", title).headline_spans)
    assert assess_text(BRIDGE["text"], title).score > assess_text(BRIDGE["text"], BRIDGE["title"]).score


@settings(max_examples=20)
@given(st.lists(st.sampled_from([*RANT.split()[:25], "😀", "İ", "\r\n", "“", "”", "\x00", "\ud83d", "é" * 300])))
def test_offsets_index_the_input_text(words):
    # The fixed last paragraph guarantees a span whose offsets depend on the generated prefix.
    text = " ".join(words) + "\n\n" + RANT
    assessment = assess_text(text)
    assert any("spineless" in text[span.start : span.end] for span in assessment.spans)
    for span in assessment.spans:
        assert any(sentence.start <= span.start < span.end <= sentence.end for sentence in assessment.sentences)
        assert text[span.start].isalnum()
    assert all(0 <= sentence.score <= 1 for sentence in assessment.sentences)


def test_weights_are_within_size_limit():
    paths = [*WEIGHTS.rglob("*"), *WEIGHTS_DIRECTORY.rglob("*")]
    assert 0 < sum(path.stat().st_size for path in paths) < 90_000_000
