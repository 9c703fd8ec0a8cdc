"""Pages with a transcription in NAME.gt.txt, and the boxes that it gets from a reading."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import partial_ratio_alignment

from ipa_yolo import alphabet
from ipa_yolo.data.alignment import Aligner, Character, Span, Unit, bases_of, characters_of, spans, units_of
from ipa_yolo.data.blanking import blanked, covered
from ipa_yolo.data.cutting import Cutter
from ipa_yolo.data.lines import Reading, flat, read_lines
from ipa_yolo.errors import UsageError, indispensable
from ipa_yolo.files import read_text
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import PAGE_SUFFIXES, load_pages
from ipa_yolo.reader.neighbours import around
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Label, Sample, boxes_of

TRANSCRIPTION = ".gt.txt"
_AGREEMENT = 0.5  # the share of a line that must have been read right, or it is taken for another line
_LONGEST_MISREADING = 4  # glyphs
_SLACK = 3  # characters that the reading may have missed at the end of a line
_SURE = 0.95
_USED = "\0"


class Aligned(NamedTuple):
    sample: Sample  # with paper in place of all that has no labels
    characters: int  # of the transcription
    aligned: int


def transcribed_pages(location: Path) -> dict[Path, Path]:
    """The pages at or below a path that have a NAME.gt.txt, each with that file."""
    pages = files_in(location) if location.is_dir() else [location] * (location.suffix.lower() in PAGE_SUFFIXES)
    return {page: truth for page in pages if (truth := page.with_suffix(TRANSCRIPTION)).is_file()}


def required_pages(location: str | Path) -> dict[Path, Path]:
    """For data that is no dataset, and so has to be such pages."""
    if not (pages := transcribed_pages(Path(location))):
        raise UsageError(f"{location}: neither a data.yaml nor pages with NAME.gt.txt beside them")
    return pages


def _place(units: list[Unit], truth: list[Character], unused: str) -> range | None:
    """The characters of the transcription that a line of the reading stands for."""
    text = "".join(bases_of(units))
    if not (best := partial_ratio_alignment(text, unused, score_cutoff=100 * _AGREEMENT)):
        return None
    offset = best.dest_start
    anchors = [span for span in spans(units, unused[offset : best.dest_end]) if span.agrees]
    if len(anchors) < _AGREEMENT * len(units):
        return None
    start, stop = offset + anchors[0].true.start, offset + anchors[-1].true.stop
    lead, trail = anchors[0].read.start, len(units) - anchors[-1].read.stop
    free_from, free_to = unused.rfind(_USED, 0, start) + 1, (unused + _USED).find(_USED, stop)
    earlier = range(start, max(free_from, start - lead - _SLACK) - 1, -1)
    later = range(stop, min(free_to, stop + trail + _SLACK) + 1)
    start = next((i for i in earlier if truth[i].starts_line), max(free_from, start - lead))
    stop = next((i for i in later if i == len(truth) or truth[i].starts_line), min(free_to, stop + trail))
    return None if _USED in unused[start:stop] else range(start, stop)


def _known_symbols(reading: Reading, truth: list[Character]) -> set[str]:
    """Those that the reader finds on this page about as often as the transcriber did."""
    read, typed = Counter(label.symbol for label in reading.labels), Counter(character.base for character in truth)
    return {symbol for symbol, count in typed.items() if count >= 3 and read[symbol] >= 0.7 * count}


def _is_credible(span: Span, confidence: list[float], typed: str, known: set[str]) -> bool:
    """Transcribers slip too, and more often than the reader is sure and wrong about symbols that it knows."""
    if not span.true:
        return len(span.read) <= 2 and max(confidence) < 0.9
    is_slip = len(span.read) == len(typed) and min(confidence) > _SURE and known.issuperset(typed)
    return span.agrees or (not is_slip and max(len(span.read), len(span.true)) <= _LONGEST_MISREADING)


def _fitted(
    cutter: Cutter, reading: Reading, units: list[Unit], truth: list[Character], known: set[str]
) -> Iterator[tuple[Span, list[Label] | None]]:
    edges = units[0][0].left - 1.2 * cutter.em, units[-1][0].right + 1.2 * cutter.em
    # Plain text has no underlines, so those that were read stay.
    plain = [[label for label in unit if label.symbol not in alphabet.UNDERLINES] or unit for unit in units]
    truth = [c._replace(marks="".join(mark for mark in c.marks if mark not in alphabet.UNDERLINES)) for c in truth]
    aligner = Aligner(cutter, plain, [truth[0]._replace(starts_word=True), *truth[1:]], edges)
    for span in spans(units, "".join(character.base for character in truth)):
        confidence = [reading.confidence[units[index][0]] for index in span.read]
        typed = "".join(truth[index].base for index in span.true)
        labels = aligner.fit(span) if _is_credible(span, confidence, typed, known) else None
        under = [label for index in span.read for label in units[index][1:] if label.symbol in alphabet.UNDERLINES]
        yield span, labels and labels + under


def align_page(reading: Reading, text: str) -> Aligned:
    """Lines are looked for in the whole text, the longest first, so that their order does not matter."""
    truth, read = characters_of(text), Sample.of(reading.grey, reading.labels)
    cutter, unused = Cutter(reading.grey, read.boxes, read.text_size), "".join(c.base for c in truth)
    lines = [units_of(flat([line])) for line in reading.lines]
    labels: list[list[Label]] = [[] for _ in lines]
    kept: list[Sequence[float]] = []
    doubted, aligned, known = kept.copy(), 0, _known_symbols(reading, truth)
    for index, units in sorted(enumerate(lines), key=lambda item: -len(item[1])):
        if not (place := _place(units, truth, unused)):
            doubted += [label.box for unit in units for label in unit]
            continue
        unused = unused[: place.start] + _USED * len(place) + unused[place.stop :]
        for span, own in _fitted(cutter, reading, units, truth[place.start : place.stop], known):
            near = [label for unit in units[max(0, span.read.start - 1) : span.read.stop + 1] for label in unit]
            (doubted if own is None else kept).append(around(boxes_of(near + (own or []))).tolist())
            labels[index] += own or []
            aligned += len(span.true) * (own is not None)
    every, em = [label for line in labels for label in line], cutter.em
    shown = covered(reading.grey.shape, np.array(kept), (0.7 * em, 0.3 * em))
    shown &= ~covered(shown.shape, np.array(doubted), (0.05 * em, 0.1 * em))
    shown |= covered(shown.shape, boxes_of(every), (1, 1))
    return Aligned(Sample.of(blanked(reading.grey, ~shown, em), every), len(truth), aligned)


def align_file(reader: Reader, page: Path, transcription: Path) -> Iterator[Aligned]:
    """Each page of a file. Form feeds part the transcription into pages."""
    texts = read_text(transcription).split("\f")
    with indispensable():
        for number, grey in load_pages(page):
            whole = len(texts) == 1  # then each page looks for its lines in all of it
            text = texts[0] if whole else "".join(texts[number - 1 : number])
            aligned = align_page(read_lines(reader, grey, upright=True), text)
            yield aligned._replace(characters=0) if whole and number > 1 else aligned
