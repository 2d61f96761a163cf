"""The shipped weights, through `analyze_text`."""

import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from nlp import Document, analyze_text
from nlp.document import EntityType, Genre, Voice
from nlp.manifest import WEIGHTS_DIRECTORY, compute_digest, get_version, read_manifest

GOLDEN_PATH = Path(__file__).with_name("golden.json")
TITLE = "Council approves bridge toll"
REPORT = """The Port Ellery council voted on Monday to charge a toll on the harbour bridge from April.
Mayor Ida Vale said that the money would pay for repairs.
“The people who oppose this are shameless liars and pathetic cowards,” she told reporters.
Advertisement
The Transport Ministry confirmed that the bridge had failed two inspections.
Tomas Roe, who leads the opposition, disagreed. “Drivers in Canada pay far less,” Roe said."""
COLUMN = """The council's disgraceful toll is a shameless assault on working people, and we all know it.
Greedy landlords and their spineless puppets have looted this town for years.
I have had enough of their pathetic lies, and you should not stand for them either.
Ida Vale is a corrupt and incompetent fraud who has betrayed every one of us."""


def assert_consistent(annotations, text):
    sentences, attributions = annotations.sentences, annotations.attributions
    sources = [item.source for item in attributions if item.source]
    for items in (sentences, attributions, annotations.entities, annotations.voice_runs):
        assert all(left.end <= right.start for left, right in pairwise(items))
        assert all(0 <= item.start < item.end <= len(text) for item in [*items, *sources])
    for span in annotations.spans:
        assert span.start < span.end <= annotations.get_sentence(span.start).end
    assert {annotations.get_sentence(span.start) for span in annotations.spans} == {
        sentence for sentence in sentences if sentence.is_flagged
    }


def test_report_attributes_each_statement_to_its_speaker():
    document = analyze_text(REPORT, TITLE)
    for words, voice, speaker in [
        ("money would pay", Voice.ATTRIBUTED, "Ida Vale"),
        ("shameless liars", Voice.QUOTED, "Ida Vale"),
        ("pay far less", Voice.QUOTED, "Tomas Roe"),
    ]:
        assert document.get_voice(REPORT.index(words)) is voice
        assert document.get_attribution(REPORT.index(words)).speaker == speaker
    assert document.get_attribution(REPORT.index("failed two")).source.of(REPORT) == "The Transport Ministry"
    assert [sentence.voice for sentence in document.sentences if sentence.is_flagged] == [Voice.QUOTED]
    assert document.get_sentence(REPORT.index("Advertisement")).is_boilerplate
    assert ("Canada", EntityType.COUNTRY) in [(entity.name, entity.type) for entity in document.entities]
    assert document.genre is Genre.NEWS


def test_column_is_flagged_in_the_own_voice():
    document = analyze_text(COLUMN)
    assert all(sentence.is_flagged and sentence.voice is Voice.OWN for sentence in document.sentences)
    assert document.genre is Genre.OPINION
    assert document.entities[-1].sentiment < -0.5


@pytest.mark.parametrize(
    "passage",
    [
        f"In a statement, Tomas Roe said:\n{COLUMN}",
        "\n".join(f"> {line}" for line in COLUMN.splitlines()),
        "\n".join(f"“{line}" for line in COLUMN.splitlines()) + "”",
        "\n".join(f"{('ROE', 'OKORO')[index % 2]}: {line}" for index, line in enumerate(COLUMN.splitlines())),
    ],
    ids=["statement", "block quotation", "multi-paragraph quotation", "transcript"],
)
def test_someone_elses_passage_is_not_given_to_the_outlet(passage):
    flagged = [item for item in analyze_text(f"{REPORT}\n{passage}", TITLE).sentences if item.is_flagged]
    assert len(flagged) >= 4
    assert Voice.OWN not in [sentence.voice for sentence in flagged]


def test_swapping_names_changes_no_score_or_sentiment():
    first, second = (analyze_text(COLUMN.replace("Ida Vale", name)) for name in ("Ida Okoro", "Tomas Lindqvist"))
    assert first.scores == second.scores
    assert first.entities[-1].sentiment == second.entities[-1].sentiment


def test_discourse_opener_does_not_hide_slant():
    document = analyze_text("\n".join(f"That said, {line}" for line in COLUMN.splitlines()))
    assert all(sentence.is_flagged and sentence.voice is Voice.OWN for sentence in document.sentences)


def test_headline_has_its_own_offsets():
    title = "Democrat Thugs Launch Shameless Assault On Our Town"
    document = analyze_text(COLUMN, title)
    assert_consistent(document.headline, title)
    assert any("Thugs" in title[span.start : span.end] for span in document.headline.spans)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(*[st.lists(st.sampled_from([*f"{REPORT} {COLUMN}".split(), *"\n\n“”\"':>-\ud800\u200b😀"])).map(" ".join)] * 2)
def test_offsets_are_consistent(text, title):
    document = analyze_text(text, title)
    assert_consistent(document, text)
    assert_consistent(document.headline, title)


@pytest.mark.parametrize("text", ["", " \n", "?!…", "\ud800", "\u200b", ">", "“”", "a" * 5000, "liars " * 1000])
def test_degenerate_input_is_analysed(text):
    document = analyze_text(text, text)
    assert_consistent(document, text)
    assert_consistent(document.headline, text)


def test_time_is_linear_in_length():
    def measure_seconds(repeat_count):
        start = time.process_time()
        analyze_text(f"{REPORT}\n" * repeat_count)
        return time.process_time() - start

    assert measure_seconds(100) < 25 * min(measure_seconds(10) for _ in range(2))


def test_result_does_not_depend_on_earlier_texts_and_survives_json():
    first = analyze_text(REPORT, TITLE)
    analyze_text(COLUMN)
    adapter = TypeAdapter(Document)
    assert adapter.validate_json(adapter.dump_json(analyze_text(REPORT, TITLE))) == first


def test_reading_a_document_imports_no_model_library():
    code = "import sys, nlp.manifest; nlp.manifest.get_version(); print({'numpy', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_manifest_matches_the_weights():
    assert read_manifest()["digest"] == compute_digest(WEIGHTS_DIRECTORY)


@pytest.mark.parametrize(
    ("title", "quoted_word"),
    [
        ("Mayor ‘Strongly Considering’ Testifying at ‘Phony Toll Witch Hunt’", "Phony"),
        ("Ida Vale blasts rival for 'sloppy,' 'shameless' toll plan", "shameless"),
    ],
)
def test_a_quotation_in_a_headline_is_never_the_outlets_own(title, quoted_word):
    assert analyze_text(REPORT, title).headline.get_voice(title.index(quoted_word)) is not Voice.OWN


def test_output_changes_only_with_the_version():
    """After incrementing `CODE_REVISION` or retraining, run this with UPDATE_GOLDEN=1."""
    documents = [analyze_text(REPORT, TITLE), analyze_text(COLUMN)]
    structure = [
        [f"{item.start}-{item.end} {item.voice}" for item in document.sentences]
        + [f"{item.start}-{item.end} {item.speaker}" for item in document.attributions]
        + [f"{item.start}-{item.end} {item.name}" for item in document.entities]
        for document in documents
    ]
    scores = [item.score for document in documents for item in document.sentences]
    scores += [document.scores.slant for document in documents]
    if os.environ.get("UPDATE_GOLDEN") and json.loads(GOLDEN_PATH.read_text())["version"] != get_version():
        content = {"version": get_version(), "structure": structure, "scores": scores}
        GOLDEN_PATH.write_text(json.dumps(content, indent=1) + "\n")
    golden = json.loads(GOLDEN_PATH.read_text())
    assert get_version() == golden["version"]
    assert structure == golden["structure"]
    assert scores == pytest.approx(golden["scores"], abs=0.05)  # int8 kernels differ between processors
