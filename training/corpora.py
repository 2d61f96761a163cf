"""Readers for a corpus directory. docs/model-card.md documents its layout."""

import gzip
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from nlp.paragraphs import Extent
from nlp.techniques import TECHNIQUES

# These have non-commercial licences, so no shipped model is trained on them.
RESTRICTED_CORPORA = {"recovery", "ppn"}
REAL_DAY = "days/2019-11-18.jsonl.gz"
MAINSTREAM = "mainstream"
SLANTED_CLASSES = ("propaganda", "partisan-left", "partisan-right")
LEISURE = "leisure"

_LEISURE_SECTION = re.compile(
    r"[/.](?:sports?|football|soccer|cricket|rugby[\w-]*|nfl|nba|tennis|boxing|golf|entertainment|showbiz"
    r"|celebrity[\w-]*|tv|movies?|films?|music|gam(?:es|ing)|reviews?|deals|life-?style|food|fashion|travel"
    r"|tv-\w+[\w-]*|soaps?|stage)[/.]|[/-](?:spoilers?|recap|trailer|episode|season-\d)[/-]|(?<!judicial)-review-"
)
_QPROP_COLUMNS, _QPROP_TEXT, _QPROP_SOURCE, _QPROP_LABEL = 15, 0, 10, 14
_PTC_SPELLINGS = """Appeal_to_Authority Appeal_to_fear-prejudice Bandwagon Black-and-White_Fallacy
Causal_Oversimplification Doubt Exaggeration,Minimisation Flag-Waving Loaded_Language Name_Calling,Labeling
Obfuscation,Intentional_Vagueness,Confusion Red_Herring Reductio_ad_hitlerum Repetition Slogans Straw_Men
Thought-terminating_Cliches Whataboutism"""
_PTC_TECHNIQUES = dict(zip(_PTC_SPELLINGS.split(), TECHNIQUES, strict=True))


@dataclass(frozen=True)
class LabelledArticle:
    source: str
    title: str
    text: str
    label: str
    """The outlet's class, or the article's own label in the hyperpartisan corpus."""

    @property
    def is_slanted(self) -> bool:
        return self.label != MAINSTREAM


@dataclass(frozen=True)
class AnnotatedArticle:
    """A PTC article: `text` has the title on the first line and one sentence per line."""

    text: str
    spans: list[tuple[Extent, str]]

    @cached_property
    def lines(self) -> list[Extent]:
        return [Extent(*line.span()) for line in re.finditer(r"\S(?:.*\S)?", self.text)]

    @cached_property
    def line_labels(self) -> list[bool]:
        return [any(line.overlap(span) for span, _ in self.spans) for line in self.lines]

    def get_line_maxima(self, scores: Sequence[tuple[Extent, float]], default: float = 0) -> list[float]:
        """Return, for each line, the maximum of the `scores` that overlap it, or `default`."""
        return [
            max((score for extent, score in scores if extent.overlap(line)), default=default) for line in self.lines
        ]


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    text: str
    """A meme's transcription in the corpus, or the headline of a photo's article."""
    techniques: list[str]


def read_images(corpus: Path, kind: str, split: str) -> list[LabelledImage]:
    """`kind` is `memes` or `photos`."""
    return [
        LabelledImage(corpus / kind / row["image"], row.get("text") or row.get("headline", ""), row.get("labels", []))
        for row in read_jsonl(corpus / kind / f"{split}.jsonl")
    ]


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def read_outlet_articles(corpus: Path, split: str) -> list[LabelledArticle]:
    """Return the mainstream and slanted articles of `split`. `train` excludes `RESTRICTED_CORPORA`."""
    directory = corpus / "articles"
    qprop = [article for path in sorted(directory.glob(f"*.{split}.tsv")) for article in read_qprop(path)]
    outlets = directory / f"outlets.{split}.jsonl.gz"
    return qprop + [
        LabelledArticle(row["source"], row["title"] or "", row["text"], row["outlet_class"])
        for row in (read_jsonl(outlets) if outlets.exists() or not qprop else [])
        if row["outlet_class"] in (MAINSTREAM, *SLANTED_CLASSES)
        and not (split == "train" and row["corpus"] in RESTRICTED_CORPORA)
    ]


def read_qprop(path: Path) -> list[LabelledArticle]:
    articles = []
    with path.open(encoding="utf-8", newline="\n") as lines:
        for line_number, line in enumerate(lines, 1):
            cells = line.rstrip("\r\n").split("\t")
            if len(cells) == _QPROP_COLUMNS:
                label = MAINSTREAM if cells[_QPROP_LABEL].strip() == "-1" else "propaganda"
                articles.append(LabelledArticle(cells[_QPROP_SOURCE], "", cells[_QPROP_TEXT], label))
            elif line.strip():
                raise ValueError(f"{path}, line {line_number}: expected {_QPROP_COLUMNS} columns, got {len(cells)}")
    return articles


def read_hyperpartisan_articles(corpus: Path) -> list[LabelledArticle]:
    return [
        LabelledArticle(
            row["source"] or row["id"],
            row["title"],
            row["text"],
            "hyperpartisan" if row["hyperpartisan"] else MAINSTREAM,
        )
        for row in read_jsonl(corpus / "articles/hyperpartisan.jsonl.gz")
    ]


def read_day_articles(corpus: Path) -> list[LabelledArticle]:
    """Return the articles of `REAL_DAY`, labelled `LEISURE` if the URL indicates sport or entertainment."""
    return [
        LabelledArticle(
            row["source"], row["title"], row["text"], LEISURE if _LEISURE_SECTION.search(row["url"]) else ""
        )
        for row in read_jsonl(corpus / REAL_DAY)
    ]


def read_ptc_articles(corpus: Path, split: str) -> list[AnnotatedArticle]:
    return [
        AnnotatedArticle(
            row["text"],
            [(Extent(span["start"], span["end"]), _PTC_TECHNIQUES[span["technique"]]) for span in row["spans"]],
        )
        for row in read_jsonl(corpus / "ptc" / f"{split}.jsonl.gz")
    ]
