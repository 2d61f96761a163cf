"""Locates the files of pretrained base models, at pinned revisions. Imports no model library."""

from collections.abc import Sequence
from pathlib import Path

EMBEDDING_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
VISION_REPOSITORY = "google/siglip-base-patch16-224"
REVISIONS = {
    EMBEDDING_REPOSITORY: "751bff37182d3f1213fa05d7196b954e230abad9",
    VISION_REPOSITORY: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    # Used only in training.
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
EMBEDDING_MODEL = f"{EMBEDDING_REPOSITORY}@{REVISIONS[EMBEDDING_REPOSITORY][:8]}"
"""Stored with each embedding, because vectors from different models are not comparable."""


class ModelUnavailableError(OSError):
    pass


def get_hub_files(repository: str, filenames: Sequence[str], models_directory: Path | None) -> list[Path]:
    """Return the paths of `filenames` in `models_directory`, whose revision is not verified.

    If `models_directory` is None, use the pinned revision in the Hugging Face cache, downloading it on first use.
    """
    if models_directory:
        paths = [models_directory / repository / filename for filename in filenames]
        if missing := [path for path in paths if not path.is_file()]:
            raise ModelUnavailableError(f"{missing[0]} does not exist")
        return paths
    return [_get_cached_file(repository, filename, REVISIONS[repository]) for filename in filenames]


def _get_cached_file(repository: str, filename: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(repository, filename, revision=revision)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # huggingface_hub raises both its own exceptions and its HTTP library's.
        raise ModelUnavailableError(
            f"cannot download {repository} from huggingface.co ({type(error).__name__})"
        ) from error
