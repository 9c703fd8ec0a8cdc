"""What the camera caught beside the page: the desk, the edge of the facing page, and blots that passed for type."""

import cv2
import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.document import Glyphs
from ipa_yolo.reader.ink import Ink
from ipa_yolo.reader.layout.lines import Phrases
from ipa_yolo.reader.neighbours import points_in_boxes

_STANDS_ALONE = frozenset('-–—~～=+*/"…∅√×→←•▪?' + alphabet.UNKNOWN_HANZI + alphabet.SHAPES + alphabet.TONE_LETTERS)


def _on_the_desk(ink: Ink, boxes: np.ndarray) -> np.ndarray:
    """Outside the bright paper that holds most of the text, unless that surround is one printed colour."""
    ground = ink.ground
    size = np.array(ground.shape[::-1])
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2 / ink.page_size * size).astype(int).clip(0, size - 1).T
    labels = cv2.connectedComponents((ground > 0.55 * np.median(ground[y, x])).view(np.uint8), connectivity=4)[1]
    shares = np.bincount(labels[y, x], boxes[:, 2] - boxes[:, 0])
    paper = np.isin(labels, 1 + np.flatnonzero(shares[1:] > 0.15 * shares.sum())).view(np.uint8)
    if not paper.any():
        return np.zeros(len(boxes), bool)
    outside = cv2.fillConvexPoly(np.zeros_like(paper), cv2.convexHull(cv2.findNonZero(paper)), (1,)) == 0
    if not outside[y, x].any() or np.ptp(np.percentile(ground[outside], (20, 80))) < 6:
        return np.zeros(len(boxes), bool)
    strays = outside[y, x]
    return strays & (boxes[strays, 2].sum() - boxes[strays, 0].sum() < 0.2 * shares.sum())


def _on_the_facing_page(ink: Ink, boxes: np.ndarray, mirrored: bool) -> np.ndarray:
    """A narrow strip whose lines run off the left of the picture, beyond the shading of a spine."""
    width, em, ground = ink.page_size[0], ink.em, ink.ground[:, ::-1] if mirrored else ink.ground
    left, right = (width - boxes[:, 2], width - boxes[:, 0]) if mirrored else (boxes[:, 0], boxes[:, 2])
    order = left.argsort()
    reached = np.maximum.accumulate(right[order])
    strays = np.zeros(len(boxes), bool)
    for gap in np.flatnonzero(left[order][1:] - reached[:-1] > 1.5 * em):
        strip, start, end = order[: gap + 1], reached[gap], left[order[gap + 1]]
        if start > 0.45 * (reached[-1] - end):
            break
        columns = (np.array([start, end]) / width * ground.shape[1]).astype(int).clip(0)
        between = np.median(ground[:, columns[0] : columns[1] + 1], axis=0)
        small = ink.small[:, ::-1] if mirrored else ink.small
        rim = small[:, : max(2, round(0.25 * em * ink.scale))]
        rows = (boxes[strip][:, [1, 3]] * ink.scale).astype(int).clip(0, len(rim) - 1).tolist()
        cut = sum(np.ptp(rim[top : bottom + 1]) > 0.2 * between.max() for top, bottom in rows)
        if np.ptp(between) > 0.06 * between.max() and min(cut, (left[strip] < 1.2 * em).sum()) >= 0.2 * len(strip):
            strays[strip] = True
    return strays


def _is_among(phrases: Phrases, text: Phrases, sideways: float, up_and_down: float) -> np.ndarray:
    reach = np.stack([text.left - sideways, text.y - up_and_down, text.right + sideways, text.y + up_and_down], 1)
    middles = np.stack([(phrases.left + phrases.right) / 2, phrases.y], 1)
    return np.isin(np.arange(len(phrases)), points_in_boxes(middles, reach)[1])


def find_strays(glyphs: Glyphs, phrases: Phrases, ink: Ink, inverted: bool) -> np.ndarray:
    """Which of the level phrases are no text of this page."""
    em, confidence = ink.em, phrases.mean(glyphs.confidence)
    numeric = phrases.mean(glyphs.where(str.isnumeric)) > 0
    lettered = numeric | (phrases.mean(glyphs.where(alphabet.is_letter)) > 0)
    lettered |= phrases.sum(glyphs.where(alphabet.UNREAD_LETTER.__eq__)) > 1  # one alone is a blot
    short = phrases.right - phrases.left < 2 * em
    sure = lettered & (confidence > np.where(short, 0.75, 0.5))
    strays = np.zeros(len(phrases), bool)
    if sure.sum() < 4:
        return strays
    boxes = ink.to_page(phrases.boxes)
    if not inverted:
        strays |= _on_the_desk(ink, boxes)
    beside = np.flatnonzero(~strays & lettered & (confidence > 0.4))
    for mirrored in (False, True) if len(beside) else ():
        strays[beside] |= _on_the_facing_page(ink, boxes[beside], mirrored)
    # A doubtful scrap counts as text only in the company of text: on its line, or under it in its column.
    single = (phrases.counts == 1) & ~numeric & (confidence < 0.95)
    if (others := sure & ~single & ~strays).sum() > 8:
        strays |= single & ~_is_among(phrases, phrases[others], 30 * em, 4.5 * em)
    text = phrases[sure & ~strays]
    sign = phrases.mean(glyphs.where(_STANDS_ALONE.__contains__)) > 0
    solid = (lettered | sign) & (phrases.mean(glyphs.presence) > 0.6)
    in_company = _is_among(phrases, text, 1.6 * em, 0.3 * em) | (solid & _is_among(phrases, text, 0.5 * em, 2.6 * em))
    in_a_row = solid & _is_among(phrases, text, 8 * em, 0.3 * em) & (confidence > 0.3)
    # A short heading says little of its size, and so of its letters' case; but it is certainly type.
    printed = lettered & (phrases.counts > 1) & (phrases.mean(glyphs.presence) > 0.92) & (confidence > 0.4)
    alone = printed | (solid & (confidence > np.where(numeric, 0.25, np.where(short, 0.85, 0.35))))
    return strays | ~(sure | in_company | in_a_row | alone)
