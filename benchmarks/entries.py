"""Count the entries that begin and end in the right place. Usage: entries.py PAGES, a folder of sets of pages.

Each entry read is matched to the run of transcribed lines that it is most like. A true entry counts as
right if its own first and last line are those of such a run.
"""

import sys
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from ipa_yolo import Reader
from ipa_yolo.alphabet import decompose, is_tone
from ipa_yolo.data.transcribed import transcribed_pages
from ipa_yolo.lists.entries import Passage, contents
from ipa_yolo.lists.text import joined

# Model-labelled from the images: the lines, from 1, that start at the margin. Negative ones are headings.
DICTIONARY_STARTS = {
    "canala-12": "2 6 8 11 14 16 17 18 20 23 26 27 28 30 31 32 35 37 39 41 54 57 59 61 67 70 71 74 75 76 78 80 "
    "82 83 85",
    "canala-30": "2 4 6 8 14 15 20 22 -24 25 27 28 31 35 37 45 46 47 50 52 56 62 69 70 71 72 75 81 83",
    "canala-64": "2 5 6 13 15 17 19 21 24 26 28 30 31 32 34 37 39 43 46 48 -62 63 66 68 75 78 81 83 85",
}
LONGEST = 20  # lines


def true_entries(name: str, lines: list[str]) -> set[tuple[int, int]]:
    """In the word lists, a line with a tone opens an entry, and one like 二、地理 is a heading."""
    if name in DICTIONARY_STARTS:
        starts = list(map(int, DICTIONARY_STARTS[name].split()))
    else:
        kinds = [1 if any(map(is_tone, line)) else -("、" in line[:4]) for line in lines]
        starts = [kind * number for number, kind in enumerate(kinds, 1) if kind]
    return {(start - 1, abs(end) - 1) for start, end in pairwise([*starts, len(lines) + 1]) if start > 0}


def likest_run(text: str, lines: list[str]) -> tuple[int, int]:
    runs = (
        (start, end) for start in range(len(lines)) for end in range(start + 1, min(start + LONGEST, len(lines)) + 1)
    )
    return min(runs, key=lambda run: Levenshtein.distance(text, "".join(lines[slice(*run)])))


def bare(text: str) -> str:
    return "".join(decompose(text).split())


def main(root: Path) -> None:
    reader = Reader()
    for name in ("dialect-photos", "stacked-tones", "dictionaries"):
        right = total = surplus = 0
        for page, transcription in transcribed_pages(root / name).items():
            lines = [bare(line) for line in transcription.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
            entries = [
                part for part in contents(reader.read(page)) if isinstance(part, Passage) and part.kind == "entry"
            ]
            truth = true_entries(page.stem, lines)
            found = {likest_run(bare(joined(entry.signs).text), lines) for entry in entries}
            right, total, surplus = right + len(truth & found), total + len(truth), surplus + len(found - truth)
        print(f"{name}: {right} of {total} right ({right / total:.1%}), {surplus} others")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
