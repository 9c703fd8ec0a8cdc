import numpy as np
import pytest
from pages import PROSE, page_of
from samples import drawn

from ipa_yolo import alphabet
from ipa_yolo.data.alignment import retyped
from ipa_yolo.data.cutting import Cutter
from ipa_yolo.data.lines import labelled_lines, read_lines
from ipa_yolo.data.transcribed import align_page
from ipa_yolo.reader.neighbours import around, overlap
from ipa_yolo.sample import boxes_of, spelled


def without_one(word):
    return word[:1] + word[2:]


def two_as_one(word):
    return [word[0]._replace(symbol="m").at(around(boxes_of(word[:2])).tolist()), *word[2:]]


def one_as_two(word):
    left, top, right, bottom = word[0].box
    halves = [(left, top, (left + right) / 2, bottom), ((left + right) / 2, top, right, bottom)]
    return [*(word[0]._replace(symbol="|").at(half) for half in halves), *word[1:]]


def without_marks(word):
    return [label for label in word if not alphabet.is_mark(label.symbol)]


@pytest.mark.parametrize(
    ("misread", "least"),
    [(without_one, 0.9), (two_as_one, 0.9), (one_as_two, 0.95), (without_marks, 0.8), (lambda _: [], 0.6)],
)
def test_a_retyped_word_gets_the_boxes_that_were_printed(misread, least):
    hits = []
    for sample in map(drawn, range(14)):
        for word in (word for line in labelled_lines(sample) for word in line if 3 <= len(word) <= 8):
            if len(without_marks(word[:3])) < 3 if misread is not without_marks else word == without_marks(word):
                continue
            found = misread(word)
            known = [label for label in sample.labels if label not in word] + found
            labels = (
                retyped(
                    Cutter(sample.image, boxes_of(known), sample.text_size),
                    around(boxes_of(word)),
                    found,
                    spelled(word),
                )
                or []
            )
            assert not labels or spelled(labels) == spelled(word)
            for true in (label for label in word if label not in found):
                same = boxes_of([label for label in labels if label.symbol == true.symbol])
                hits.append(overlap(same, boxes_of([true])).max(initial=0) > 0.5)
    assert len(hits) > 20
    assert np.mean(hits) >= least


def test_lines_are_found_in_any_order_and_the_rest_is_painted_over(reader):
    reading = read_lines(reader, np.asarray(page_of(PROSE)))
    text = (
        "\r\n".join([*PROSE[5:], "a line that is not on the page: 1234567", *PROSE[1:5]])
        .replace("barley", "bɑrley")
        .replace("twice", "twace")
    )
    sample, characters, aligned = align_page(reading, text)
    lines = [" ".join(map(spelled, line)) for line in labelled_lines(sample)]
    assert lines == [line.replace("barley", "bɑrley") for line in PROSE[1:-1]] + [lines[-1]]
    assert lines[-1].replace(" ", "") == PROSE[-1].replace(" ", "").replace("twice", "twce")  # the typist's slip
    assert characters - aligned == len("alinethatisnotonthepage:1234567") + 1
    assert sample.image[:88].min() > 240
