"""Image decoding, thumbnails and perceptual fingerprints."""

import io
import warnings

from PIL import Image, ImageChops, ImageOps, ImageStat, UnidentifiedImageError

from ingest.http.limits import MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS
from ingest.reasons import ImageReason

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
MIN_SIDE = 48
MAX_DECODED_SIDE = 960
"""The largest input size of any model. Larger images are downscaled during decoding."""
THUMBNAIL_SIDE = 480
_FINGERPRINT_SIDE = 16
_SAMPLED_FRAME_COUNT = 10


class ImageError(ValueError):
    def __init__(self, reason: ImageReason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason

    def __str__(self) -> str:
        return str(self.args[1])


def decode_image(file: bytes) -> Image.Image:
    """Return an RGB image with EXIF rotation applied, on a white background. Raises ImageError."""
    if len(file) > MAX_IMAGE_BYTES:
        raise ImageError(ImageReason.TOO_LARGE, f"larger than the limit of {MAX_IMAGE_BYTES / 1e6:g} MB")
    too_large = ImageError(ImageReason.TOO_LARGE, f"over the limit of {MAX_IMAGE_PIXELS / 1e6:g} megapixels")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(file), formats=FORMATS) as image:
            if image.width * image.height > MAX_IMAGE_PIXELS:
                raise too_large
            if min(image.size) < MIN_SIDE:
                raise ImageError(ImageReason.TOO_SMALL, f"under {MIN_SIDE} pixels on a side")
            return _find_first_nonblank_frame(image)
    except ImageError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        detail = "an SVG file, which is not read" if b"<svg" in file[:2000] else f"not one of {', '.join(FORMATS)}"
        raise ImageError(ImageReason.UNSUPPORTED, detail) from None
    except Exception as error:  # each Pillow decoder raises its own exception types
        raise ImageError(ImageReason.CORRUPT, f"the file is damaged: {error}") from error


def create_thumbnail(image: Image.Image) -> bytes:
    """Return a WebP thumbnail without the original's metadata."""
    thumbnail, file = image.copy(), io.BytesIO()
    thumbnail.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    thumbnail.save(file, "WEBP", quality=65, method=1)
    return file.getvalue()


def compute_fingerprint(image: Image.Image) -> bytes:
    """Concatenate the difference hashes of the central square and of a central 2:1 band.

    The square is invariant to a crop in width, and the band to a crop in height. `clustering.images` compares them.
    """
    grey = image.convert("L")
    return b"".join(
        _compute_difference_hash(ImageOps.fit(grey, shape, Image.Resampling.BOX)) for shape in ((128, 128), (256, 128))
    )


def _compute_difference_hash(grey: Image.Image) -> bytes:
    """Return one bit for each grid cell: whether it is brighter than the cell to its right."""
    side = _FINGERPRINT_SIDE
    grid = grey.resize((side + 1, side), Image.Resampling.BILINEAR)
    differences = ImageChops.subtract(grid.crop((0, 0, side, side)), grid.crop((1, 0, side + 1, side)))
    return differences.point(lambda difference: 255 if difference > 1 else 0, "1").tobytes()


def _find_first_nonblank_frame(source: Image.Image) -> Image.Image:
    """Return the first sampled frame that is not blank, since an animation may fade in."""
    source.draft(None, (MAX_DECODED_SIDE, MAX_DECODED_SIDE))
    image = _convert_to_rgb(source)
    frame_count = getattr(source, "n_frames", 1)
    for frame_index in range(1, frame_count, max(1, frame_count // _SAMPLED_FRAME_COUNT)):
        if max(ImageStat.Stat(image).stddev) > 8:
            break
        source.seek(frame_index)
        image = _convert_to_rgb(source)
    return image


def _convert_to_rgb(source: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(source)
    if image.mode.startswith("I"):  # 16-bit grey, which conversion would clip to white
        image = image.convert("I").point(lambda level: level / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    image = image.convert("RGB")
    image.thumbnail((MAX_DECODED_SIDE, MAX_DECODED_SIDE))
    image.info.clear()
    return image
