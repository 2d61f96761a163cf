"""Reason codes for a page without text or an image without a result."""

from enum import StrEnum


class Reason(StrEnum):
    CONSENT_WALL = "consent_wall"
    PAYWALL = "paywall"
    FORBIDDEN = "forbidden"
    ROBOTS = "robots"
    TOO_LARGE = "too_large"
    GONE = "gone"
    NOT_AN_ARTICLE = "not_an_article"
    OTHER_SITE = "other_site"
    PRIVATE_ADDRESS = "private_address"
    BAD_ADDRESS = "bad_address"
    TOO_MANY_REDIRECTS = "too_many_redirects"
    NO_TEXT = "no_text"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    SERVER_ERROR = "server_error"
    RATE_LIMITED = "rate_limited"
    EXTRACTION_FAILED = "extraction_failed"

    @property
    def is_transient(self) -> bool:
        """Whether a retry in a later run may succeed."""
        return self in _TRANSIENT


_TRANSIENT = {
    Reason.TIMEOUT,
    Reason.UNREACHABLE,
    Reason.SERVER_ERROR,
    Reason.RATE_LIMITED,
    Reason.EXTRACTION_FAILED,
}


class ImageReason(StrEnum):
    """Why a downloaded image has no result. A failed download has a `Reason` instead."""

    TOO_LARGE = "too_large"
    TOO_SMALL = "too_small"
    UNSUPPORTED = "unsupported"
    CORRUPT = "corrupt"
    PROCESSING_FAILED = "processing_failed"
    STANDING = "standing"
    """The outlet reuses the image on unrelated stories, as a logo or placeholder."""

    @property
    def is_transient(self) -> bool:
        return self is ImageReason.PROCESSING_FAILED
