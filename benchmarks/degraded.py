"""Errors on a born-digital book that is made to look scanned. Usage: degraded.py PDF [MODEL ...].

The wear is none of the renderer's. The truth is the book's text layer, compared in any order and without case,
since it has small letters for small capitals.
"""

import io
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter

from ipa_yolo import Reader
from ipa_yolo.alphabet import LIGATURES
from ipa_yolo.reader.load import PageFile, PageImage

PAGES = range(40, 440, 50)
# The text layer has other code points for what prints alike.
ALIKE = str.maketrans({"‘": "ʻ", "’": "ʼ", "ɡ": "g"} | {ligature: letters for letters, ligature in LIGATURES.items()})
rng = np.random.default_rng(0)


def grainy(page: Image.Image, grain: float) -> Image.Image:
    return Image.fromarray((np.asarray(page) + rng.normal(0, grain, page.size[::-1])).clip(0, 255).astype(np.uint8))


def office_scan(page: Image.Image) -> Image.Image:
    """150 dpi, a little askew, as a poor JPEG."""
    small = page.rotate(1.3, Image.Resampling.BICUBIC, fillcolor=255).reduce(2).point(lambda level: 35 + 0.78 * level)
    grainy(small, 5).save(file := io.BytesIO(), "JPEG", quality=35)
    return Image.open(file)


def photocopy(page: Image.Image) -> Image.Image:
    """200 dpi in black and white, with spread ink."""
    soft = page.filter(ImageFilter.GaussianBlur(1)).resize((page.width * 2 // 3, page.height * 2 // 3))
    return grainy(soft, 14).point(lambda level: 255 * (level > 165))


WEAR: dict[str, Callable[[Image.Image], Image.Image]] = {"clean": Image.Image.copy}
WEAR |= {"office scan": office_scan, "photocopy": photocopy}


def characters(text: str) -> Counter[str]:
    return Counter(
        c for c in unicodedata.normalize("NFD", text.translate(ALIKE).lower()) if c.isprintable() and c != " "
    )


def main(path: Path, models: list[str]) -> None:
    reader, pdf, file = Reader(models), pypdfium2.PdfDocument(path), PageFile(path)
    truths = [characters(pdf[number - 1].get_textpage().get_text_range().replace("\ufffe", "-")) for number in PAGES]
    for name, wear in WEAR.items():
        errors, missed, surplus = 0, Counter(), Counter()
        for number, truth in zip(PAGES, truths, strict=True):
            page = reader.read_page(PageImage(number, np.asarray(wear(file.picture(number, colour=False)))))
            found = characters("".join(line.text for block in page.blocks for line in block.lines))
            errors += max((truth - found).total(), (found - truth).total())
            missed, surplus = missed + (truth - found), surplus + (found - truth)
        print(f"{name}: bag {errors / sum(truth.total() for truth in truths):.2%}")
        print(f"  missed {dict(missed.most_common(12))}\n  surplus {dict(surplus.most_common(12))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
