"""Compiles search text to an FTS5 or tsquery expression. Only word characters are kept, preventing injection."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqlalchemy import ColumnElement, Select, false, func, literal_column, select
from sqlalchemy.orm import Session

from app.db.models import SEARCH

MIN_PREFIX_CHARS = 3

_TERM = re.compile(r'(?P<minus>(?<!\S)-)?(?:["“”](?P<phrase>[^"“”]*)["“”]|(?P<word>[^\s"“”]+))')
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


class Term(NamedTuple):
    words: tuple[str, ...]
    is_prefix: bool


@dataclass(frozen=True)
class SearchQuery:
    required: list[list[Term]]
    """Conjunctive normal form: an article must match one term of each inner list."""
    excluded: list[Term]

    @classmethod
    def parse(cls, text: str) -> Self:
        required, excluded, after_or = list[list[Term]](), [], False
        for match in _TERM.finditer(text):
            words = tuple(_split_normalized_words(match["phrase"] or match["word"] or ""))
            if match[0] in ("OR", "AND") and required:
                after_or = match[0] == "OR"
            elif words:
                term = Term(words, match[0].endswith("*") and len(words[-1]) >= MIN_PREFIX_CHARS)
                if match["minus"]:
                    excluded.append(term)
                elif after_or:
                    required[-1].append(term)
                else:
                    required.append([term])
                after_or = False
        return cls(required, excluded)

    def select_article_ids(self, session: Session) -> Select[int]:
        """Select the ids of matching public articles. A search with no required term matches nothing."""
        return select(SEARCH.c.rowid).where(self._build_match_condition(session) if self.required else false())

    def find_matches(self, text: str) -> list[tuple[int, int]]:
        """Return the (start, end) offsets of the required terms in `text`."""
        words = [(_normalize_text(word[0]), *word.span()) for word in _WORD.finditer(text)]
        return sorted(
            (words[first][1], words[first + len(term.words) - 1][2])
            for alternatives in self.required
            for term in alternatives
            for first in range(len(words) - len(term.words) + 1)
            if _matches_term(term, [word for word, _, _ in words[first : first + len(term.words)]])
        )

    def _build_match_condition(self, session: Session) -> ColumnElement[bool]:
        if session.get_bind().dialect.name == "sqlite":
            quoted = {term: _format_fts5_term(term) for term in self._list_terms()}
            return SEARCH.c.search.bool_op("MATCH")(self._join_terms(quoted, " OR ", " AND ", " NOT "))
        # For a common word the planner picks a sequential scan, since it ignores the cost of TOASTed vectors.
        session.execute(select(*(func.set_config(name, "off", True) for name in ("enable_seqscan", "jit"))))
        chained = {term: _format_tsquery_term(term) for term in self._list_terms()}
        query = func.to_tsquery(literal_column("'simple'"), self._join_terms(chained, " | ", " & ", " & !"))
        return SEARCH.c.search.bool_op("@@")(query)

    def _list_terms(self) -> list[Term]:
        return [*(term for alternatives in self.required for term in alternatives), *self.excluded]

    def _join_terms(self, formatted: dict[Term, str], or_operator: str, and_operator: str, not_operator: str) -> str:
        required = and_operator.join(
            f"({or_operator.join(formatted[term] for term in alternatives)})" for alternatives in self.required
        )
        return not_operator.join([f"({required})", *(formatted[term] for term in self.excluded)])


def _format_fts5_term(term: Term) -> str:
    phrase = f'"{" ".join(term.words)}"'
    return f"{phrase} *" if term.is_prefix else phrase


def _format_tsquery_term(term: Term) -> str:
    phrase = " <-> ".join(term.words)
    return f"({phrase}:*)" if term.is_prefix else f"({phrase})"


def _split_normalized_words(text: str) -> list[str]:
    return _WORD.findall(_normalize_text(text))


def _normalize_text(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))


def _matches_term(term: Term, words: list[str]) -> bool:
    last = words[-1][: len(term.words[-1])] if term.is_prefix else words[-1]
    return (*words[:-1], last) == term.words
