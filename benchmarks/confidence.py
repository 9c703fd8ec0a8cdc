"""How many of the errors on the real pages lie among the least sure glyphs. Usage: confidence.py SHARED [MODEL ...].

slips.txt lists the places where a transcription differs from the print: a page, then offsets into its text as the
scorer counts it. They are model-labelled, from crops of the print.
A missed glyph has no confidence, and takes the lower one of its two neighbours.
"""

import runpy
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from ipa_yolo import Reader
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.evaluate.spots import Spots, page_spots

LEAST_SURE = 0.05
LONGEST = 3  # a longer run that is only missing or surplus is text in another order, or a head that was not typed
OUT_OF_ORDER = ("kako",)  # transcribed column by column


class Error(NamedTuple):
    place: int  # in the truth
    row: int  # of the spots
    confidence: float
    printed: str
    read: str


def errors_of(truth: str, spots: Spots, look_alikes: dict[int, int]) -> Iterator[Error]:
    truth, text = "".join(unicodedata.normalize("NFD", truth).split()), spots.text
    for block in Levenshtein.opcodes(truth.translate(look_alikes), text.translate(look_alikes)):
        true, read = range(block.src_start, block.src_end), range(block.dest_start, block.dest_end)
        is_furniture = block.tag != "replace" and (true.start == 0 or true.stop == len(truth))  # a page number
        if block.tag == "equal" or is_furniture or (block.tag != "replace" and len(true) + len(read) > LONGEST):
            continue
        for step in range(max(len(true), len(read))):
            place, row = true.start + step * bool(true), min(read.start + step * bool(read), len(text) - 1)
            confidence = spots.confidence[row if read else max(0, row - 1) : row + 1].min()
            yield Error(place, row, float(confidence), truth[place] if true else "", text[row] if read else "")


def main(shared: Path, models: list[str]) -> None:
    look_alikes, reader = runpy.run_path(str(shared / "tools/score"))["LOOK_ALIKES"], Reader(models)
    listed = (line.split() for line in Path(__file__).with_name("slips.txt").read_text().splitlines())
    slips = {page: set(map(int, places)) for page, *places in listed}
    glyphs, errors, slipped = [], [], 0
    for page, truth in transcribed_pages(shared / "real").items():
        if page.stem not in OUT_OF_ORDER:
            glyphs += (spots := page_spots(reader.read(page).pages)).confidence.tolist()
            found = list(errors_of(truth.read_text(encoding="utf-8-sig"), spots, look_alikes))
            errors += (own := [error.confidence for error in found if error.place not in slips.get(page.stem, ())])
            slipped += len(found) - len(own)
    limit = np.quantile(glyphs, LEAST_SURE)
    held = sum(confidence <= limit for confidence in errors)
    print(f"The least sure {LEAST_SURE:.0%} of {len(glyphs)} glyphs lie below {limit:.2f}.")
    print(f"They hold {held} of {len(errors)} errors ({held / len(errors):.0%}), leaving out {slipped} slips.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
