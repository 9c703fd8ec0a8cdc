"""Pages set by Pillow, not by our renderer, in font families that training never saw."""

from functools import cache
from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rapidfuzz.distance import Levenshtein

from ipa_yolo.alphabet import CHINESE_PUNCTUATION, decompose, is_hanzi
from ipa_yolo.synth.catalogue import installed_fonts

SAMPLE = Path(__file__).parents[1] / "examples" / "sample.png"
SAMPLE_TEXT = SAMPLE.with_suffix(".gt.txt").read_text(encoding="utf-8")
SERIF, TYPEWRITER, HEI = "LinLibertine_R.otf", "NotoSansMono-Regular.ttf", "wqy-zenhei.ttc"
PROSE = [
    "the people of the upper valley keep",
    "bees and grow barley on terraces that",
    "their grandparents built from stone",
    "most words have one syllable and each",
    "carries one of four tones that change",
    "when they meet inside a longer phrase",
    "older speakers still keep apart three",
    "series of stops that the young merge",
    "we recorded nine speakers over two",
    "summers and checked each form twice",
]


@cache
def font(name, em):
    return ImageFont.truetype(installed_fonts()[name], em)


class Sheet:
    """Places are in ems; y is the baseline."""

    def __init__(self, width, height, em=32, paper=255):
        self.em, self.image = em, Image.new("L", (round(width * em), round(height * em)), paper)
        self.pen = ImageDraw.Draw(self.image)

    def write(self, x, y, text, face=SERIF, size=1.0, ink=0):
        x *= self.em
        for chinese, symbols in groupby(text, lambda c: is_hanzi(c) or c in CHINESE_PUNCTUATION + "□①②③"):
            run, type_ = "".join(symbols), font(HEI if chinese else face, round(size * self.em))
            self.pen.text((x, y * self.em), run, ink, type_, "ls")
            x += type_.getlength(run)
        return self

    def column(self, x, y, lines, leading=1.4, **style):
        for number, line in enumerate(lines):
            self.write(x, y + number * leading * style.get("size", 1), line, **style)
        return self

    def rule(self, x0, y0, x1, y1):
        self.pen.line([value * self.em for value in (x0, y0, x1, y1)], 0, 2)
        return self

    def patch(self, x0, y0, x1, y1, grey):
        self.pen.rectangle([value * self.em for value in (x0, y0, x1, y1)], grey)
        return self


def page_of(lines, em=32, **style):
    return Sheet(30, 1.4 * len(lines) + 4, em).column(2, 2.5, lines, **style).image


def error_rate(truth, text):
    truth, text = ("".join(decompose(side).replace("ɡ", "g").split()) for side in (truth, text))
    return Levenshtein.distance(truth, text) / len(truth)


def assert_lines(lines, truths, tolerance=0.12):
    """The same lines in the same order, allowing for a few misread symbols."""
    texts = [getattr(line, "text", line) for line in lines]
    assert len(texts) == len(truths), texts
    assert all(error_rate(truth, text) <= tolerance for truth, text in zip(truths, texts, strict=True)), texts
