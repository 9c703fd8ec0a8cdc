"""Set sample.gt.txt as sample.png, in two font families that the shipped weights never saw."""

from itertools import groupby
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ipa_yolo.alphabet import CHINESE_PUNCTUATION, is_hanzi
from ipa_yolo.synth.catalogue import installed_fonts

EM = 38


def main() -> None:
    here = Path(__file__).parent
    latin, chinese = (
        ImageFont.truetype(installed_fonts()[name], EM) for name in ("LinLibertine_R.otf", "wqy-zenhei.ttc")
    )
    lines = (here / "sample.gt.txt").read_text(encoding="utf-8").splitlines()
    page = Image.new("L", (25 * EM, round((len(lines) + 1.5) * 1.6 * EM)), 243)
    pen = ImageDraw.Draw(page)
    for number, line in enumerate(lines):
        x = 1.5 * EM
        for is_chinese, run in groupby(line, lambda symbol: is_hanzi(symbol) or symbol in CHINESE_PUNCTUATION):
            text, font = "".join(run).replace(" ", "  "), chinese if is_chinese else latin
            pen.text((x, (number + 1.4) * 1.6 * EM), text, 35, font, "ls")
            x += font.getlength(text)
    worn = page.rotate(0.8, Image.Resampling.BICUBIC, fillcolor=243).filter(ImageFilter.GaussianBlur(0.6))
    worn.save(here / "sample.png", optimize=True)


if __name__ == "__main__":
    main()
