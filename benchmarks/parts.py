"""Time the layout and the naming of hanzi. Usage: parts.py PAGES, a folder of transcribed pages."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import seconds

from ipa_yolo import Reader, alphabet
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.reader.find import Found, find_glyphs
from ipa_yolo.reader.ink import Ink
from ipa_yolo.reader.layout import arrange
from ipa_yolo.reader.load import PageImage, load_pages


def layout(found: Found) -> None:
    arrange(found.glyphs, Ink(found.grey, found.em, found.skew, found.glyphs))


def main(root: Path) -> None:
    reader, paths = Reader(), list(transcribed_pages(root))
    images = [next(load_pages(path)) for path in paths]
    found = [find_glyphs(reader.recogniser, image.grey) for image in images]
    reading = seconds(lambda: [reader.read(path) for path in paths])
    arranging = seconds(lambda: list(map(layout, found)))
    print(f"Layout: {arranging:.2f} s of {reading:.2f} s, or {arranging / reading:.0%}, one page at a time")

    fullest = max(found, key=lambda page: len(page.glyphs))
    for across, down in ((1, 1), (2, 2), (5, 2)):
        tiled = find_glyphs(reader.recogniser, np.tile(fullest.grey, (down, across)))
        time = seconds(partial(layout, tiled))
        share = time / seconds(partial(reader.read_page, PageImage(1, tiled.grey)), 1)
        count = len(tiled.glyphs)
        print(f"{count} glyphs: {time * 1000:.0f} ms, {time / count * 1e6:.1f} µs each, {share:.0%}")

    chinese = max(found, key=lambda page: page.glyphs.where(alphabet.is_hanzi).sum())
    glyphs = reader.recogniser.find(chinese.grey, np.array([0, 0, *chinese.grey.shape[::-1]]), chinese.em, 0)
    thousand = glyphs[np.resize(np.flatnonzero(glyphs.where(alphabet.HANZI.__eq__)), 1000)]
    print(f"Naming 1,000 hanzi: {seconds(partial(reader.recogniser.named, chinese.grey, thousand, 0), 9):.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
