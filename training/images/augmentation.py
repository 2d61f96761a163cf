"""Label-preserving image augmentations.

Corpus photos are small and wide, and memes are square and contain text. Augmenting both prevents shortcut learning.
"""

import io
import textwrap
from enum import StrEnum
from functools import cache
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw, ImageFont, ImageOps

from ingest.images import decode_image
from training.corpora import LabelledImage

_ASPECT_RATIOS = (16 / 9, 16 / 9, 3 / 2, 1, 1, 4 / 5)
_COLOURS = ("white", "black", "#b3121b", "#0b2a5b", "#f5c518", "#1467c4", "#222222")
_LIGHT_COLOURS = ("white", "#f5c518")
_LOGO_TEXTS = (
    "NEWS",
    "LIVE",
    "24",
    "World",
    "Daily Post",
    "TV7",
    "OPINION",
    "Herald",
    "EXCLUSIVE",
    "The Wire",
    "Sport",
)


class Augmentation(StrEnum):
    NONE = "as they are"
    RESHAPED = "reshaped"
    LOGO = "with a logo"
    CAPTION = "with their headline as a caption"


def augment_image(source: LabelledImage, augmentation: Augmentation) -> Image.Image:
    """Deterministic for a given filename and `augmentation`."""
    image, rng = decode_image(source.path.read_bytes()), Random(f"{source.path.name} {augmentation}")
    if augmentation is Augmentation.NONE:
        return image
    image = _reshape_image(image, rng)
    if augmentation is Augmentation.LOGO:
        return _add_logo(image, rng)
    return _add_caption(image, source.text, rng) if augmentation is Augmentation.CAPTION else image


def _reshape_image(image: Image.Image, rng: Random) -> Image.Image:
    """Crop, stretch or pad `image` to a random aspect ratio, resolution and JPEG quality."""
    width = rng.choice((300, 460, 460, 640, 900))
    size = width, round(width / rng.choice(_ASPECT_RATIOS))
    method = rng.choice(("stretch", "pad", "crop", "crop"))
    if method == "pad":
        image = ImageOps.pad(image, size, color=rng.choice(("black", "white")))
    else:
        image = ImageOps.fit(image, size) if method == "crop" else image.resize(size)
    file = io.BytesIO()
    image.save(file, "JPEG", quality=rng.randint(35, 92))
    return Image.open(file).convert("RGB")


def _add_logo(image: Image.Image, rng: Random) -> Image.Image:
    """Draw a fictional outlet's logo in a corner."""
    image, logo_text, colour = image.copy(), rng.choice(_LOGO_TEXTS), rng.choice(_COLOURS)
    draw, font = ImageDraw.Draw(image), _choose_font(rng, image.height * rng.uniform(0.06, 0.13))
    margin = round(image.height * 0.05)
    _, _, width, height = draw.textbbox((0, 0), logo_text, font)
    x, y = rng.choice((margin, image.width - width - margin)), rng.choice((margin, image.height - height - margin))
    draw.rectangle((x - margin / 2, y - margin / 4, x + width + margin / 2, y + height + margin / 2), colour)
    draw.text((x, y), logo_text, _get_text_colour(colour), font)
    return image


def _add_caption(image: Image.Image, caption: str, rng: Random) -> Image.Image:
    """Draw `caption` on a banner or as outlined text, like a lower third, a share card or a meme."""
    image, colour = image.copy(), rng.choice(_COLOURS)
    line_length = rng.randint(24, 60)
    text = textwrap.fill(caption.upper() if rng.random() < 0.4 else caption, line_length, max_lines=4, placeholder="")
    draw, font = ImageDraw.Draw(image), _choose_font(rng, 1.4 * image.width / line_length)
    _, _, width, height = draw.multiline_textbbox((0, 0), text, font)
    margin = round(image.height * 0.03)
    x = rng.choice((margin, max(0, (image.width - width) / 2)))
    y = margin if rng.random() < 0.25 else image.height - height - margin * rng.choice((1, 3))
    if rng.random() < 0.65:
        draw.rectangle((0, y - margin, image.width, y + height + margin), colour)
        draw.multiline_text((x, y), text, _get_text_colour(colour), font)
    else:
        draw.multiline_text((x, y), text, "white", font, stroke_width=rng.randint(1, 2), stroke_fill="black")
    return image


def _get_text_colour(background: str) -> str:
    return "black" if background in _LIGHT_COLOURS else "white"


def _choose_font(rng: Random, size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.truetype(rng.choice(fonts), size) if (fonts := _find_fonts()) else ImageFont.load_default(size)


@cache
def _find_fonts() -> list[Path]:
    """Find fonts-liberation and fonts-dejavu. Several typefaces keep the font from predicting the label."""
    paths = (path for name in ("LiberationS", "DejaVuSans") for path in Path("/usr/share/fonts").rglob(f"{name}*.ttf"))
    return sorted(path for path in paths if not any(style in path.name for style in ("Italic", "Oblique", "Mono")))
