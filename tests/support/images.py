"""Loads the demo's images and encodes them in any format."""

import io

from PIL import Image

from tests.support.news import DEMO_FILE


def load_drawing(name):
    return Image.open(DEMO_FILE.with_name(f"{name}.webp")).convert("RGB")


def encode_image(image, image_format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, image_format, **options)
    return file.getvalue()
