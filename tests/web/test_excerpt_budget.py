"""Checks the excerpt budget against the source texts, without using the product's sentence selection."""

import html
import re
from collections import Counter

from nlp.paragraphs import split_paragraphs
from nlp.sentences import split_sentences
from tests.support.lists import fetch_all_items
from tests.support.news import DEMO, FORTNIGHT

MAX_SENTENCE_COUNT = 8
MAX_TEXT_SHARE = 1 / 3
SHINGLE_WORD_COUNT = 6
# Its sentences are so short that MAX_SENTENCE_COUNT applies before MAX_TEXT_SHARE.
LONG_ARTICLE = {
    "title": "Council criticised",
    "source": "Harbour Post",
    "text": " ".join(
        f"The spineless, greedy cronies of ward {number} rammed through another outrageous toll on {number} families."
        for number in range(40)
    ),
}


def build_shingles(text):
    words = re.findall(r"\w+", text)
    return set(zip(*(words[offset:] for offset in range(SHINGLE_WORD_COUNT)), strict=False))


def fetch_all_output(client):
    """Return the concatenated, unescaped bodies of every route that serves article text."""
    paths = ["/api/v1/spans?format=csv&guesses=true", "/sentences?limit=500", "/api/v1/spans?format=atom&limit=500"]
    for word in ("the", "said", "will", "not", "they", "it", "for"):
        paths += [f"/api/v1/articles?format=csv&q={word}", f"/search?limit=500&q={word}"]
    for resource, subpath in (("articles", "/copies"), ("events", "/compare")):
        items = fetch_all_items(client, f"/api/v1/{resource}")
        assert items
        for prefix in ("", "/api/v1"):
            paths += [f"{prefix}/{resource}/{item['id']}{suffix}" for item in items for suffix in ("", subpath)]
    responses = [client.get(path) for path in paths]
    assert {response.status_code for response in responses} == {200}
    return html.unescape(re.sub(r"<[^>]*>", " ", "\n".join(response.text for response in responses)))


def test_all_routes_together_stay_within_excerpt_budget(fortnight_client, harness):
    harness.import_rows(LONG_ARTICLE)
    output_shingles = build_shingles(fetch_all_output(fortnight_client))
    rows = [*DEMO, *FORTNIGHT, LONG_ARTICLE]
    sentences_by_row = [
        [extent.of(row["text"]) for extent in split_sentences(row["text"], split_paragraphs(row["text"]))]
        for row in rows
    ]
    # Only a shingle that occurs once in all sentences and headlines identifies its source.
    sources = [*(sentence for sentences in sentences_by_row for sentence in sentences), *(row["title"] for row in rows)]
    source_counts = Counter(shingle for source in sources for shingle in build_shingles(source))
    served_shingles = {shingle for shingle in output_shingles if source_counts[shingle] == 1}

    served_counts = []
    for row, sentences in zip(rows, sentences_by_row, strict=True):
        served = [sentence for sentence in sentences if build_shingles(sentence) & served_shingles]
        assert sum(map(len, served)) <= len(row["text"]) * MAX_TEXT_SHARE, row["title"]
        served_counts.append(len(served))
    assert max(served_counts) == MAX_SENTENCE_COUNT
    assert sum(count > 0 for count in served_counts) >= len(DEMO)
