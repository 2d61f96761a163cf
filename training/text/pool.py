"""The unlabelled articles that the teacher labels for the student."""

import re
from collections.abc import Iterable
from pathlib import Path

from training.corpora import RESTRICTED_CORPORA, read_jsonl
from training.text.examples import Example

POOL_PATTERNS = ("days/2019-11-18", "days/2026-revisions", "events/*", "articles/outlets.train")
HELD_OUT_PATTERNS = ("*/dev", "*/test", "articles/outlets.dev", "articles/outlets.test", "articles/hyperpartisan")
MIN_CHARS, MAX_CHARS = 300, 5000
MAX_HELD_OUT_SHARE = 0.25
MAX_DUPLICATE_SHARE = 0.8

# Runs of letters and spaces between punctuation marks survive changes of typography and layout.
_CLAUSE = re.compile(r"[a-z][a-z ]{34,}[a-z]")


def read_pool(corpus_directory: Path, labelled: Iterable[Example], held_out: Iterable[Example]) -> list[Example]:
    """Return the articles that are no near-copy of a dev or test text, of a labelled example, or of each other."""
    held_out_texts = [example.text for example in held_out]
    held_out_texts += [
        row["text"] for path in _find_files(corpus_directory, HELD_OUT_PATTERNS) for row in read_jsonl(path)
    ]
    held_out_clauses = {clause for text in held_out_texts for clause in hash_clauses(text)}
    seen_clauses = {clause for example in labelled for clause in hash_clauses(example.text)}
    pool = []
    for path in _find_files(corpus_directory, POOL_PATTERNS):
        for row in read_jsonl(path):
            text = _truncate_text(row["text"])
            if row.get("corpus") in RESTRICTED_CORPORA or len(text) < MIN_CHARS:
                continue
            clauses = hash_clauses(text)
            if len(clauses & held_out_clauses) < MAX_HELD_OUT_SHARE * len(clauses) and len(
                clauses & seen_clauses
            ) < MAX_DUPLICATE_SHARE * len(clauses):
                seen_clauses |= clauses
                pool.append(Example("pool", row["title"] or "", text))
    return pool


def hash_clauses(text: str) -> set[int]:
    return set(map(hash, _CLAUSE.findall(text.lower())))


def _find_files(corpus_directory: Path, patterns: Iterable[str]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(corpus_directory.glob(f"{pattern}.jsonl.gz"))]


def _truncate_text(text: str) -> str:
    if len(text) <= MAX_CHARS:
        return text
    return text[: max(text.rfind("\n", 0, MAX_CHARS), text.rfind(". ", 0, MAX_CHARS) + 1, MIN_CHARS)]
