import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageOps, ImageStat

from clustering.images import ImageSignature, group_similar_images
from ingest.images import ImageError, compute_fingerprint, create_thumbnail, decode_image
from tests.support.images import encode_image, load_drawing

FERRY = load_drawing("ferry")


def encode_rotated_image():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encode_image(FERRY.rotate(90, expand=True), exif=exif)


@pytest.mark.parametrize(
    "file",
    [
        encode_image(FERRY.convert("CMYK")),
        encode_rotated_image(),
        encode_image(FERRY.convert("RGBA"), "PNG"),
        encode_image(Image.new("RGB", FERRY.size), "GIF", save_all=True, append_images=[FERRY]),
        encode_image(FERRY, "AVIF"),
    ],
    ids=["CMYK", "rotated", "with alpha", "fading in", "AVIF"],
)
def test_each_encoding_decodes_to_the_original_rgb_image(file):
    image = decode_image(file)
    assert image.mode == "RGB"
    assert image.size == FERRY.size
    assert max(ImageStat.Stat(ImageChops.difference(image, FERRY)).mean) < 4


def test_transparency_is_white_and_sixteen_bits_are_not_clipped():
    assert decode_image(encode_image(Image.new("RGBA", (60, 60)), "PNG")).getpixel((0, 0)) == (255, 255, 255)
    assert decode_image(encode_image(Image.new("I;16", (60, 60), 0x8000), "PNG")).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        (encode_image(FERRY)[:2000], "corrupt"),
        (b"<svg xmlns='http://www.w3.org/2000/svg'/>", "unsupported"),
        (b"", "unsupported"),
        (encode_image(Image.new("1", (8000, 5001)), "PNG"), "too_large"),
        (encode_image(Image.new("1", (20000, 20000)), "PNG"), "too_large"),
        (encode_image(FERRY) + bytes(15_000_000), "too_large"),
        (encode_image(Image.new("RGB", (1, 1)), "GIF"), "too_small"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_gets_a_reason(file, reason):
    with pytest.raises(ImageError) as raised:
        decode_image(file)
    assert raised.value.reason == reason


SMALL_FILES = [encode_image(FERRY.resize((90, 60)), image_format) for image_format in ("JPEG", "PNG", "GIF", "WEBP")]


@given(st.sampled_from(SMALL_FILES), st.integers(0, 600), st.binary(min_size=1, max_size=8))
def test_corrupt_file_decodes_or_raises_image_error(file, offset, noise):
    try:
        outcome = decode_image(file[:offset] + noise + file[offset + len(noise) :]).mode
    except ImageError as error:
        outcome = error.reason
    assert outcome in ("RGB", "corrupt", "unsupported", "too_large", "too_small")


def test_a_thumbnail_is_small_and_carries_no_metadata():
    thumbnail = Image.open(io.BytesIO(create_thumbnail(decode_image(encode_rotated_image()))))
    assert thumbnail.format == "WEBP"
    assert thumbnail.size == (480, 320)
    assert dict(thumbnail.getexif()) == {}


def test_images_match_after_resize_or_crop_but_not_with_different_ocr_text():
    files = [FERRY, load_drawing("flood"), FERRY.resize((300, 200)), ImageOps.fit(FERRY, (400, 400)), FERRY]
    signatures = [
        ImageSignature(compute_fingerprint(decode_image(encode_image(image, quality=50))), "") for image in files
    ]
    signatures[-1] = signatures[-1]._replace(ocr_text="THE FERRY IS A DISGRACE")
    assert group_similar_images(signatures) == [[0, 2, 3], [1], [4]]
