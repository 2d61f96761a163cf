import gzip
import json
import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nlp.channels import SENTENCE_COLUMNS, TOKEN_COLUMNS
from nlp.parsing import parse_text
from training.corpora import read_jsonl
from training.labels.reader import LABELS_DIRECTORY, read_model_labelled
from training.text.augmentation import apply_edits, sample_edits
from training.text.examples import Example, convert_rated
from training.text.pool import read_pool
from training.text.statements import build_statement_examples
from training.text.targets import align_targets, build_gold_targets

COMMON_WORDS = frozenset({"the", "greedy", "this"})
SENTENCES = [
    "The greedy landlords won again.",
    "Ida Vale answered at once.",
    "“This decision will empty every street in the old town.”",
]
TEXT = "\n".join(SENTENCES)
RATED_ROW = {
    "title": "A shameful vote",
    "text": TEXT,
    "sentences": [[TEXT.index(sentence), TEXT.index(sentence) + len(sentence)] for sentence in SENTENCES],
    "slant": 2,
    "by": ["wording"],
    "genre": "news",
    "slanted": [0, 1],
    "spans": [[4, 10]],
    "headline_spans": [[2, 10]],
    "unmarked": [3],
    "furniture": [],
    "speakers": ["Ida Vale"],
}


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("".join(f"{json.dumps(row)}\n" for row in rows).encode()))


def get_positive_words(parsed, token_targets, channel):
    indexes = np.flatnonzero(token_targets[:, TOKEN_COLUMNS[channel]] == 1)
    return [parsed.text[parsed.starts[index] : parsed.ends[index]].lower() for index in indexes]


def test_rated_labels_align_with_the_headline_and_body():
    example = convert_rated(RATED_ROW, "rated")
    parsed = parse_text(example.text, example.title, COMMON_WORDS)
    values = build_gold_targets(example, parsed).values
    assert get_positive_words(parsed, values.tokens, "slant_span") == ["shameful", "greedy"]
    assert get_positive_words(parsed, values.tokens, "speaker") == ["ida", "vale"]
    assert values.sentences[:, SENTENCE_COLUMNS["slanted"]].tolist() == [1, 1, 0, 0]
    assert np.isnan(values.sentences[:, SENTENCE_COLUMNS["loaded"]]).all()


def edit_example(example, seed):
    original = f"{example.title}\n{example.text}"
    return apply_edits(original, sample_edits(original, COMMON_WORDS, random.Random(seed)))


@given(st.integers())
def test_labels_follow_their_words_through_edits(seed):
    example = convert_rated(RATED_ROW, "rated")
    targets = build_gold_targets(example, parse_text(example.text, example.title, COMMON_WORDS))
    edited, origins = edit_example(example, seed)
    title, _, body = edited.partition("\n")
    parsed = parse_text(body, title, COMMON_WORDS)
    values = align_targets(targets, parsed, origins)
    assert get_positive_words(parsed, values.tokens, "slant_span") == (["shameful", "greedy"] if title else ["greedy"])
    assert values.sentences[-3:, SENTENCE_COLUMNS["slanted"]].tolist() == [1, 0, 0]


def test_edits_swap_groups_add_openers_and_strip_quotation_marks():
    texts = [edit_example(convert_rated(RATED_ROW, "rated"), seed)[0] for seed in range(200)]
    assert any("landlords" not in text for text in texts)
    assert any("That said, the greedy" in text for text in texts)
    assert any("at once:\nThis decision" in text for text in texts)


def test_inserted_statements_are_labelled_as_content():
    paragraph = "zzz " * 20
    column = Example("rated", "", f"{paragraph}\n" * 5, document_labels={"opinion": True})
    examples = [
        Example("polnear", "", "one\ntwo\nthree\n"),
        convert_rated(RATED_ROW | {"unmarked": []}, "rated"),
        column,
    ]
    statements = build_statement_examples(examples, count=30, seed=0)
    assert len(statements) == 30
    for example in statements:
        parsed = parse_text(example.text, example.title, COMMON_WORDS)
        words = get_positive_words(parsed, build_gold_targets(example, parsed).values.tokens, "content")
        assert words == ["zzz"] * example.text.count("zzz")


def test_pool_excludes_held_out_texts_restricted_corpora_and_duplicates(tmp_path):
    def create_text(topic):
        return " ".join(f"The council discussed the {topic} for a {'very ' * count}long time." for count in range(8))

    write_jsonl(tmp_path / "rated/dev.jsonl.gz", [{"text": create_text("ferry")}])
    rows = [
        {"title": "kept", "text": create_text("bridge")},
        {"title": "duplicate", "text": create_text("bridge")},
        {"title": "near-copy of dev", "text": f"PORT ELLERY — {create_text('ferry')}"},
        {"title": "restricted", "text": create_text("tunnel"), "corpus": "ppn"},
        {"title": "copy of the second dev set", "text": create_text("canal")},
    ]
    write_jsonl(tmp_path / "articles/outlets.train.jsonl.gz", rows)
    pool = read_pool(tmp_path, [], [Example("rated_extra", "", create_text("canal"))])
    assert [example.title for example in pool] == ["kept"]


def test_model_labels_are_joined_to_their_texts(tmp_path):
    labels = [{"corpus": "days/one", "corpus_id": name, "sentences": [[0, 4]]} for name in ("present", "missing")]
    write_jsonl(tmp_path / "rated.train.jsonl.gz", labels)
    write_jsonl(tmp_path / "days/one.jsonl.gz", [{"id": "present", "title": "Title", "text": "One. Two."}])
    assert [(row["title"], row["text"]) for row in read_model_labelled(tmp_path, "train", tmp_path)] == [
        ("Title", "One.")
    ]


def test_shipped_label_splits_share_no_event_and_hold_no_text():
    train, dev = (read_jsonl(LABELS_DIRECTORY / f"rated.{split}.jsonl.gz") for split in ("train", "dev"))
    assert {row["event"] or row["corpus_id"] for row in train}.isdisjoint(
        row["event"] or row["corpus_id"] for row in dev
    )
    assert not any("text" in row or "title" in row for row in train + dev)
