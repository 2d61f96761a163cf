"""Runs the whole of training on a tiny corpus, with tiny base models that have random weights."""

import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertForTokenClassification, BertTokenizer

from nlp.analyzer import load_analyzer
from nlp.document import Genre, Voice
from nlp.encoder import Encoder
from nlp.manifest import read_manifest
from nlp.parsing import parse_text
from nlp.pieces import VOCABULARY_FILE, MaskedVocabulary
from tests.training.test_text_data import write_jsonl
from training.evaluation.analysis import build_analysis_report
from training.text.batches import BatchBuilder
from training.text.config import STUDENT_SCHEDULE, SUPERVISED_SCHEDULE, TEACHER_SCHEDULE, TrainingConfig
from training.text.examples import Example
from training.text.export import export_student
from training.text.fitting import predict_examples
from training.text.model import MultiTaskModel
from training.text.train import train_analyzer

NEWS = "Vale said the toll will rise.\nRoe said the toll will fall.\nThe bridge is old."
COLUMN = "The toll is a shameless robbery.\nThe bridge is old."


def find_extents(pattern, text):
    return [match.span() for match in re.finditer(pattern, text)]


def create_rated_row(text):
    is_column = text == COLUMN
    return {
        "title": "The toll",
        "text": text,
        "sentences": find_extents(".+", text),
        "slant": 3 if is_column else 0,
        "by": [],
        "genre": "opinion" if is_column else "news",
        "slanted": [1] if is_column else [],
        "spans": find_extents("shameless robbery", text),
        "headline_spans": [],
        "unmarked": [],
        "furniture": [],
        "speakers": [] if is_column else ["Vale", "Roe"],
    }


@pytest.fixture
def tiny_corpus(tmp_path):
    attributions = [
        {role: [match.span(role)] for role in ("source", "cue", "content")}
        for match in re.finditer(r"(?P<source>\w+) (?P<cue>said) (?P<content>[\w ]+)", NEWS)
    ]
    corpora = {
        "rated": [create_rated_row(NEWS), create_rated_row(COLUMN)],
        "polnear": [
            {"title": "The toll", "text": NEWS, "attributions": attributions},
            {"title": "The toll", "text": COLUMN, "attributions": []},
        ],
        "tone": [{"text": NEWS, "targets": [{"start": 0, "end": 4, "tone": 0}]}],
        "babe": [{"text": NEWS, "label": 0}, {"text": COLUMN, "label": 1}],
        "ptc": [{"text": COLUMN, "spans": [{"start": 14, "end": 31, "technique": "Loaded_Language"}]}],
    }
    for name, rows in corpora.items():
        for split in ("train", "dev"):
            write_jsonl(tmp_path / f"corpus/{name}/{split}.jsonl.gz", rows * 8)
    write_jsonl(tmp_path / "corpus/babe/anno-lexical.jsonl.gz", corpora["babe"])
    pool_text = "The bridge is old and the toll will rise and the toll will fall. " * 6
    write_jsonl(tmp_path / "corpus/events/tiny.jsonl.gz", [{"title": "The bridge", "text": pool_text}])
    return tmp_path / "corpus"


@pytest.fixture
def tiny_model(tmp_path):
    words = sorted(set(re.findall(r"\w+|\.", f"{NEWS} {COLUMN}".lower())))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"unused{index}" for index in range(50))]
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        id2label=dict(enumerate(["O", "B-PER", "I-PER"])),
    )
    torch.manual_seed(0)
    BertForTokenClassification(config).save_pretrained(tmp_path / "model")
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(tmp_path / "model")
    (tmp_path / "model" / VOCABULARY_FILE).write_text("\n".join(pieces))
    return tmp_path / "model"


@pytest.mark.parametrize("uses_teacher", [True, False])
def test_trained_weights_reproduce_the_corpus_labels(tiny_corpus, tiny_model, tmp_path, uses_teacher):
    schedules = (
        replace(schedule, epoch_count=10, batch_pieces=250, learning_rate=3e-3)
        for schedule in (TEACHER_SCHEDULE, STUDENT_SCHEDULE, SUPERVISED_SCHEDULE)
    )
    config = TrainingConfig(*[str(tiny_model)] * 3, *schedules, uses_teacher=uses_teacher, worker_count=0)
    version = train_analyzer(tiny_corpus, tmp_path / "weights", config)

    news, column = (load_analyzer(tmp_path / "weights").analyze_text(text, "The toll") for text in (NEWS, COLUMN))
    assert news.version == version
    assert read_manifest(tmp_path / "weights")["example_counts"].get("pool", 0) == int(uses_teacher)
    assert [item.source.of(NEWS) for item in news.attributions] == ["Vale", "Roe"]
    assert column.genre is Genre.OPINION
    assert [(sentence.is_flagged, sentence.voice) for sentence in column.sentences] == [
        (True, Voice.OWN),
        (False, Voice.OWN),
    ]
    report = build_analysis_report(tiny_corpus, tmp_path / "weights", ptc_split="dev")
    assert report.rows["PolNeAR dev: right source, of all attributions"][0].value == 1


def test_exported_graphs_agree_with_the_torch_model(tiny_model):
    model = MultiTaskModel(str(tiny_model), dropout=0, has_entity_head=True)
    for parameter in (model.flags.weight, model.head.context_output.weight, model.head.local_output.weight):
        torch.nn.init.normal_(parameter, std=0.1)
    export_student(model, tiny_model)
    builder = BatchBuilder(MaskedVocabulary(tiny_model / VOCABULARY_FILE), (), (128, 128))
    examples = [Example("rated", "The toll", text) for text in (NEWS, COLUMN)]
    for index, expected in predict_examples(model, builder, examples, worker_count=0):
        actual = Encoder(tiny_model).predict(parse_text(examples[index].text, "The toll", ()))
        for actual_level, expected_level in zip(actual, expected, strict=True):
            np.testing.assert_allclose(actual_level, expected_level.squeeze(), atol=0.03)
