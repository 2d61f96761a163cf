"""Converts each labelled corpus into one format: values for output channels over ranges of characters."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from nlp.channels import SLANT_CAUSES
from nlp.document import Genre
from nlp.techniques import TECHNIQUES
from training.corpora import read_jsonl, read_ptc_articles
from training.labels.reader import read_model_labelled

MAX_SLANT = 4
Row = dict[str, Any]


class Label(NamedTuple):
    """A later label overwrites an earlier one. A `value` of None removes it."""

    channel: str
    start: int
    end: int
    value: float | None


@dataclass
class Example:
    """Offsets index the body, so those of the title, which ends at -1, are negative."""

    corpus: str
    title: str
    text: str
    labels: list[Label] = field(default_factory=list)
    document_labels: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.title = self.title.replace("\n", " ")

    def add_labels(self, channel: str, extents: Iterable[Iterable[int]], value: float | None = 1) -> None:
        self.labels += [Label(channel, start, end, value) for start, end in extents]

    def add_exhaustive_labels(self, channel: str, extents: Iterable[Iterable[int]]) -> None:
        """Label `extents` positive and the rest of the body negative."""
        self.add_labels(channel, [(0, len(self.text))], 0)
        self.add_labels(channel, extents)


def read_examples(corpus_directory: Path, split: str, seed: int = 0) -> list[Example]:
    def read_rows(name: str) -> list[Row]:
        return read_jsonl(corpus_directory / f"{name}.jsonl.gz")

    rng = random.Random(seed)
    examples = [
        *(convert_rated(row, "rated") for row in read_rows(f"rated/{split}")),
        *(convert_rated(row, "rated_extra") for row in read_model_labelled(corpus_directory, split)),
        *(_convert_polnear(row, rng) for row in read_rows(f"polnear/{split}")),
        *map(_convert_tone, read_rows(f"tone/{split}")),
        *(_convert_sentence(row, "babe", "biased") for row in read_rows(f"babe/{split}")),
        *_read_ptc(corpus_directory, split, rng),
    ]
    if split == "train":
        examples += [_convert_sentence(row, "anno_lexical", "lexical_bias") for row in read_rows("babe/anno-lexical")]
    return examples


def convert_rated(row: Row, corpus: str) -> Example:
    example = Example(corpus, row["title"] or "", row["text"])
    title_start = -len(example.title) - 1
    headline = (title_start, -1)
    sentences = [headline, *row["sentences"]]
    example.add_labels("slanted", sentences, 0)
    example.add_labels("slanted", (sentences[number] for number in row["slanted"]))
    example.add_labels("slanted", (sentences[number] for number in row.get("disputed", [])), None)
    example.add_exhaustive_labels("speaker", _find_speaker_mentions(example.text, row["speakers"]))
    if "spans" in row:
        spans = [*row["spans"], *((start + title_start, end + title_start) for start, end in row["headline_spans"])]
        example.add_labels("slant_span", sentences, 0)
        example.add_labels("slant_span", spans)
        example.add_exhaustive_labels("boilerplate", (sentences[number] for number in row["furniture"]))
        example.add_labels("content", (sentences[number] for number in row["unmarked"]))
        # Slanted words are the outlet's own by definition, which is the only supervision for scare quotes.
        example.add_labels("content", spans, 0)
    example.document_labels = {
        "slant": row["slant"] / MAX_SLANT,
        **{cause: cause.removeprefix("by_") in row["by"] for cause in SLANT_CAUSES},
        **{genre.value: genre == row["genre"] for genre in Genre},
    }
    # The rubric gives slant only to public matters.
    if "is_public_matter" in row or row["slant"] >= 1.5:
        example.document_labels["public_matter"] = row.get("is_public_matter", True)
    return example


def _find_speaker_mentions(text: str, speakers: list[str]) -> Iterator[tuple[int, int]]:
    for name in filter(str.strip, speakers):
        words = name.split()
        forms = [name, words[-1]] if len(words) <= 3 and name.istitle() else [name]
        for match in re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, forms))})(?!\w)", text):
            yield match.span()


def _convert_polnear(row: Row, rng: random.Random) -> Example:
    example = Example("polnear", rng.choice(["", row["title"] or ""]), row["text"])
    for role in ("content", "source", "cue"):
        example.add_exhaustive_labels(role, (extent for item in row["attributions"] for extent in item[role]))
    return example


def _convert_tone(row: Row) -> Example:
    example = Example("tone", "", row["text"])
    for target in row["targets"]:
        example.add_labels("negative", [(target["start"], target["end"])], target["tone"] < 0)
        example.add_labels("positive", [(target["start"], target["end"])], target["tone"] > 0)
    return example


def _convert_sentence(row: Row, corpus: str, channel: str) -> Example:
    return Example(corpus, "", row["text"], [Label(channel, 0, len(row["text"]), row["label"])])


def _read_ptc(corpus_directory: Path, split: str, rng: random.Random) -> Iterator[Example]:
    for article in read_ptc_articles(corpus_directory, split):
        # PTC has one sentence a line. Joining some lines keeps the layout from identifying the corpus.
        text = re.sub(r"(?<=[.!?”\"])\n(?=\S)", lambda _: rng.choice(" \n"), article.text)
        example = Example("ptc", "", text)
        extents = [extent for extent, _ in article.spans]
        example.add_exhaustive_labels("loaded", extents)
        example.add_exhaustive_labels("technique_span", extents)
        for technique in TECHNIQUES:
            example.add_labels(technique, extents, 0)
        for extent, technique in article.spans:
            example.add_labels(technique, [extent])
        yield example
