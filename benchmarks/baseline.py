"""The plain stack that the papers describe. `python -m benchmarks.baseline PAGE...` extracts pages."""

import gzip
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

import newspaper
import tldextract

BERT_MODEL = "google-bert/bert-base-uncased"
BATCH_SIZE = 32
DOWNLOAD_THREAD_COUNT = 16

# Prevent newspaper from downloading the public suffix list.
tldextract.extract = tldextract.TLDExtract(suffix_list_urls=())  # type: ignore[assignment]


def extract_text(page: bytes, url: str = "http://news.example/story") -> str:
    article = newspaper.Article(url, fetch_images=False)
    article.download(input_html=page.decode(errors="replace"))
    return str(article.parse().text)


def download_and_extract(urls: Sequence[str]) -> list[str]:
    with ThreadPoolExecutor(DOWNLOAD_THREAD_COUNT) as executor:
        return list(executor.map(lambda url: extract_text(build_opener(ProxyHandler({})).open(url).read(), url), urls))


def split_sentences(texts: Sequence[str]) -> list[str]:
    return [part for text in texts for part in re.split(r"(?<=[.!?])\s+(?=[A-Z\"“])|\n", text) if part.strip()]


def compute_character_ngrams(texts: Sequence[str]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(texts)


def cluster_texts(texts: Sequence[str]) -> Any:
    from sklearn.cluster import DBSCAN
    from sklearn.feature_extraction.text import TfidfVectorizer

    return DBSCAN(0.55, min_samples=2, metric="cosine").fit_predict(TfidfVectorizer().fit_transform(texts))


@cache
def load_bert() -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer, logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(BERT_MODEL)
    return tokenizer, AutoModelForSequenceClassification.from_pretrained(BERT_MODEL).eval()


def build_batches(sentences: Sequence[str]) -> list[list[str]]:
    sorted_sentences = sorted(sentences, key=len)
    return [sorted_sentences[start : start + BATCH_SIZE] for start in range(0, len(sorted_sentences), BATCH_SIZE)]


def classify_batches(sentence_batches: Sequence[list[str]]) -> None:
    import torch

    tokenizer, model = load_bert()
    with torch.inference_mode():
        for batch in sentence_batches:
            model(**tokenizer(batch, padding=True, truncation=True, max_length=128, return_tensors="pt"))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(len(extract_text(gzip.decompress(Path(name).read_bytes()))))
