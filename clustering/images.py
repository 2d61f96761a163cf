"""Groups near-duplicate images: resized, centre-cropped or recompressed."""

from collections.abc import Sequence
from typing import NamedTuple

from nlp.words import split_lowercase_words

MAX_JACCARD_DISTANCE = 0.25
"""The Jaccard distance between the set bits of two fingerprints below which they match."""


class ImageSignature(NamedTuple):
    fingerprint: bytes
    ocr_text: str


def group_similar_images(signatures: Sequence[ImageSignature]) -> list[list[int]]:
    """Return groups of indices into `signatures`. Each image joins the first group whose first image it matches."""
    groups: list[list[int]] = []
    for index, signature in enumerate(signatures):
        if group := next((group for group in groups if _is_near_duplicate(signature, signatures[group[0]])), None):
            group.append(index)
        else:
            groups.append([index])
    return groups


def _is_near_duplicate(first: ImageSignature, second: ImageSignature) -> bool:
    middle = len(first.fingerprint) // 2
    parts = (
        (int.from_bytes(signature.fingerprint[part]) for signature in (first, second))
        for part in (slice(middle), slice(middle, None))
    )
    if not any(
        (first_bits ^ second_bits).bit_count() < MAX_JACCARD_DISTANCE * (first_bits | second_bits).bit_count()
        for first_bits, second_bits in parts
    ):
        return first == second
    # The same template with different captions counts as two images.
    words, other_words = (set(split_lowercase_words(signature.ocr_text)) for signature in (first, second))
    return len(words ^ other_words) <= len(words | other_words) / 2
