"""Running heads and page numbers."""

import re
from collections.abc import Callable

import numpy as np

from ipa_yolo.reader.layout.lines import TEXT, Phrases
from ipa_yolo.reader.layout.tables import Rules

PAGE_NUMBER = re.compile(r"[-–—·•.(\[第 ]*([0-9 ]{1,7}|[ivxl]{1,6}|[一二三四五六七八九十〇○ ]{2,7})[-–—·•.)\]页頁 ]*")
_MIN_LINES = 4  # in fewer, nothing can be told to stand apart


def _leading(phrases: Phrases, em: float) -> float:
    """The usual step from a phrase down to the next one that starts near it."""
    order = np.lexsort((phrases.y, phrases.left // (4 * em)))
    steps = np.diff(phrases.y[order])
    steps = steps[(steps > 0.8 * em) & (steps < 4 * em)]
    return float(np.median(steps)) if len(steps) else 1.5 * em


def furniture(phrases: Phrases, rules: Rules, spell: Callable[[Phrases], str], em: float) -> np.ndarray:
    """For each phrase 'head', 'foot', 'page_number' or ''."""
    kinds, y = np.full(len(phrases), "", object), phrases.y
    if np.ptp(y) < _MIN_LINES * em or not (phrases.stands_for == TEXT).any():
        return kinds
    text = phrases.stands_for == TEXT
    leading, width = _leading(phrases[text], em), phrases.right.max() - phrases.left.min()
    for kind, depth in (("head", y - y.min()), ("foot", y.max() - y)):
        line = np.flatnonzero(depth < 0.7 * em)
        if not text[line].all() or len(line) > 6:
            continue
        own, next_y = phrases[line], y[np.where(depth < 0.7 * em, np.inf, depth).argmin()]
        gap = float(np.abs(own.y - next_y).min()) / leading
        outermost = {int(line[own.left.argmin()]), int(line[own.left.argmax()])}
        numbers = [index for index in outermost if PAGE_NUMBER.fullmatch(spell(phrases[[index]]))]
        # A head has one long rule on its inner side, where a table has another on the outer.
        inwards = (rules.lying[rules.lying[:, 2] - rules.lying[:, 0] > 0.5 * width, 1] - own.y.mean()) / (
            next_y - own.y.mean()
        )
        ruled = ((inwards > 0) & (inwards < 1)).any() and not ((inwards < 0) & (inwards > -1)).any()
        small = np.median(own.em) < 1.25 * em and (own.right - own.left).sum() < 0.75 * width
        if numbers:
            apart = gap > (1.1 if len(line) == 1 else 1.45) or (ruled and gap > 1.1)
        else:
            apart = kind == "head" and small and gap > (1.1 if ruled else 2.2)
        if apart and (small or len(line) == 1):
            kinds[line], kinds[numbers] = kind, "page_number"
    return kinds
