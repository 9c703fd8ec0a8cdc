"""The pages of an image file."""

import sys
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from ipa_yolo.errors import InputError

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".tif", ".tiff", ".bmp", ".webp", ".gif"),
    *(".jp2", ".j2k", ".jpx", ".jpf", ".heic", ".heif", ".pbm", ".pgm", ".ppm", ".pnm"),
)
BROWSER_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp")
MAX_PIXELS, MAX_FRAMES = 250_000_000, 20_000
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF", "JPEG2000", "PPM")
_THUMBNAIL_OR_MASK = 0b101  # in a TIFF's NewSubfileType
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# Ultralytics wraps Pillow's function in one that tries to install a decoder for any damaged file.
_open_image = getattr(sys.modules.get("ultralytics.utils.patches"), "_image_open", Image.open)
# Pillow's own limit lies below ours, and can be raised only for the whole process.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)


def _too_large() -> InputError:
    return InputError(f"a page has more than {MAX_PIXELS // 10**6} million pixels")


class ImageFrames:
    def __init__(self, path: Path, start: bytes) -> None:
        formats: tuple[str, ...] = _FORMATS
        if start[4:8] == b"ftyp":
            from pillow_heif import register_heif_opener

            register_heif_opener(thumbnails=False)
            formats = ("HEIF",)
        Image.preinit()  # otherwise even a JPEG has Pillow import all its plugins
        try:
            self.image: Any = _open_image(path, formats=formats)
        except UnidentifiedImageError as error:
            raise InputError("not a PDF or an image of a known kind, or a damaged one") from error
        except Image.DecompressionBombError as error:
            raise _too_large() from error
        # A JPEG's further frames are previews and depth maps.
        total = 1 if self.image.format == "MPO" else getattr(self.image, "n_frames", 1)
        if total > MAX_FRAMES:
            raise InputError(f"the file has more than {MAX_FRAMES:,} pages")
        self.frames = self._tiff_pages() if self.image.format == "TIFF" else list(range(total))
        self.count = len(self.frames)

    def _tiff_pages(self) -> list[int]:
        frames = []
        for frame in count():
            try:
                self.image.seek(frame)
            except EOFError:
                break
            if not self.image.tag_v2.get(Tag.NewSubfileType, 0) & _THUMBNAIL_OR_MASK:
                frames.append(frame)
        return frames or [0]

    def close(self) -> None:
        self.image.close()

    def _stretch(self) -> tuple[float, float]:
        """What makes the pixels square. A fax has half as many rows to an inch as columns."""
        tags = self.image.tag_v2 if self.image.format == "TIFF" else {}
        x, y = (float(tags.get(tag, 0)) for tag in (Tag.XResolution, Tag.YResolution))
        if not (x > 0 and y > 0 and 1.05 < max(x, y) / min(x, y) <= 8):
            return 1, 1
        factors = max(1, y / x), max(1, x / y)
        return factors[::-1] if tags.get(Tag.Orientation) in (5, 6, 7, 8) else factors

    def picture(self, index: int, colour: bool) -> Image.Image:
        (image := self.image).seek(self.frames[index])
        wider, higher = self._stretch()
        if image.width * wider * image.height * higher > MAX_PIXELS:
            raise _too_large()
        if not colour:
            image.draft("L", None)  # a JPEG then decodes no colour
        picture = as_shown(image, colour)
        if image.mode.startswith("I;16") and image.format == "TIFF" and not image.tag_v2.get(262, 1):
            picture = picture.point(range(255, -1, -1))  # Pillow honours white-is-zero only up to 8 bits
        if wider * higher > 1:
            picture = picture.resize((round(picture.width * wider), round(picture.height * higher)))
        picture.info = {"dpi": (max(image.info.get("dpi", (0,))),) * 2}
        return picture


def _on_paper(image: Image.Image, colour: bool) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these at 255
        levels = np.array(image, np.float32)
        levels *= 255 / max(float(levels.max()), 1e-6)
        return Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))
    if image.mode == "LAB":
        return image.getchannel("L")
    mode = "RGB" if colour and image.mode not in ("1", "L", "LA") else "L"
    if not image.has_transparency_data:
        return image.convert(mode)
    image = image.convert("RGBA")
    (paper := Image.new(mode, image.size, "white")).paste(image.convert(mode), mask=image)
    if paper.convert("L").getextrema() == (255, 255) and not image.getchannel("A").getextrema()[0]:
        paper.paste("black", mask=image)  # white ink over nothing
    return paper


def as_shown(image: Image.Image, colour: bool = False) -> Image.Image:
    """A copy in eight bits, turned as its EXIF data say, with paper behind what is transparent."""
    picture = _on_paper(image, colour)
    # Asked only now, because Pillow itself turns a TIFF as it loads, and then drops the tag.
    with suppress(SyntaxError, KeyError):  # damaged EXIF data, or no turn
        return picture.transpose(_TURNS[image.getexif()[Tag.Orientation]])
    return picture
