"""Type that printers cut for themselves: tone letters, corner marks, squares, turned letters."""

from random import Random

import cv2
import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.synth.fonts import EM, Face, Sort, draw

# Letters that a printer or typist makes by turning another one upside down.
TURNED = dict(zip("ɔəɐɯʌɹʍʎɥɒɜƆɅ", "ceamvrwyhɑɛCV", strict=True))
DOTLESS_BARRED_I = "ı\u0335"  # has no code point, so it is always improvised
BARRED = dict(zip("ɨʉɵƗɄƚ", "iuoIUl", strict=True)) | {DOTLESS_BARRED_I: "ı"}
SMALL_CAPITALS = dict(zip("ᴀᴇɪʏɴʀɢʙʜʟ", "AEIYNRGBHL", strict=True))
SPACING_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`´ˆ˜¯˘˙¨˚˝ˇ", strict=True)
)


def strokes(paths: list[np.ndarray], weight: float, bearing: float) -> Sort:
    """Draw polylines, given in pixels from the pen, with a pen of the given width."""
    fine = 3  # OpenCV's line widths are whole numbers
    points = np.concatenate(paths)
    origin = points.min(0) - weight / 2
    width, height = np.ceil(points.max(0) + weight / 2 - origin).astype(int)
    ink = np.zeros((height * fine, width * fine), np.uint8)
    lines = [((path - origin) * fine).round().astype(np.int32) for path in paths]
    cv2.polylines(ink, lines, False, 255, round(weight * fine))
    small = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA)
    return Sort(small, bearing, origin[1], width + 2 * bearing)


def tone_letter(symbol: str, rng: Random) -> Sort:
    sandhi = symbol[0] in alphabet.SANDHI_LETTERS
    levels = [(alphabet.SANDHI_LETTERS if sandhi else alphabet.TONE_LETTERS).index(c) for c in symbol]
    levels *= 2 if len(levels) == 1 else 1
    bottom = EM * (rng.uniform(0, 0.14) if rng.random() < 0.25 else -0.02)
    top = -EM * rng.uniform(0.62, 0.76)
    width = EM * (rng.uniform(0.19, 0.33) + 0.045 * (len(symbol) - 1))
    contour = np.stack([np.linspace(0, width, len(levels)), np.interp(levels, (0, 4), (bottom, top))], 1)
    stem_x = 0 if sandhi else width
    stem = np.array([(stem_x, bottom), (stem_x, top)])
    return strokes([contour, stem], EM * rng.uniform(0.035, 0.08), EM * rng.uniform(0.03, 0.08))


def corner_mark(symbol: str, rng: Random) -> Sort:
    corner, yang = divmod(alphabet.CORNER_MARKS.index(symbol), 2)
    radius = EM * rng.uniform(0.07, 0.13)
    opening = rng.uniform(0.75, 1.5)
    angles = np.linspace(opening, 2 * np.pi - opening, 12)
    x, y = radius * np.cos(angles), radius * np.sin(angles)
    if opening > 1.25:  # the half ring has straight arms
        x[[0, -1]] += radius * rng.uniform(0.3, 0.9)
    centre = -EM * (rng.uniform(0.52, 0.7) if corner in (1, 2) else rng.uniform(-0.1, 0.08))
    paths = [np.stack([x if corner < 2 else -x, y + centre], 1)]
    if yang:
        bar = centre + radius + EM * rng.uniform(0.07, 0.11)
        paths.append(np.array([(paths[0][:, 0].min(), bar), (paths[0][:, 0].max(), bar)]))
    return strokes(paths, EM * rng.uniform(0.03, 0.05), EM * rng.uniform(0.01, 0.05))


def square(rng: Random) -> Sort:
    side = EM * rng.uniform(0.65, 0.9)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * side - (0, side / 2 + 0.36 * EM)
    return strokes([corners], EM * rng.uniform(0.025, 0.055), (EM - side) / 2)


def improvised(face: Face, symbol: str, variant: int) -> Sort | None:
    """A symbol made from the face's plain letters, which keeps to the style of that face."""
    if symbol in SPACING_ACCENTS:
        return draw(face, SPACING_ACCENTS[symbol])
    if symbol in SMALL_CAPITALS and (capital := draw(face, SMALL_CAPITALS[symbol])):
        return capital.scaled(0.8, 0.72)
    if symbol in TURNED and not face.italic and (letter := draw(face, TURNED[symbol])):
        top = -0.47 * EM if symbol == "ɥ" else -letter.height
        return letter._replace(ink=letter.ink[::-1, ::-1].copy(), top=top)
    if symbol in BARRED and (letter := draw(face, BARRED[symbol])):
        rng = Random(variant)
        margin = 0 if symbol == "ɵ" else 3 + max(0, rng.randint(12, 26) - letter.width) // 2
        ink = np.pad(letter.ink, ((0, 0), (margin, margin)))
        row = round(-letter.top - (0.35 if symbol in "ƗɄƚ" else 0.23) * EM * rng.uniform(0.85, 1.2))
        ink[row - 2 : row + 2] = 255
        return Sort(ink, letter.left - margin / 2, letter.top, letter.advance + margin)
    if symbol == "ʔ" and (question := draw(face, "?")):
        hook = question.ink[: round(question.height * 0.68)]
        stem = np.repeat(hook[-3:-2], question.height - len(hook) + 2, axis=0)
        return question._replace(ink=np.vstack([hook[:-2], stem]))
    return None


def slanted(sort: Sort, slant: float) -> Sort:
    shift = slant * sort.height
    matrix = np.array([[1, -slant, shift], [0, 1, 0]])
    ink = cv2.warpAffine(sort.ink, matrix, (sort.width + int(shift) + 1, sort.height))
    x, _, width, _ = cv2.boundingRect(ink)
    return sort._replace(ink=ink[:, x : x + width], left=sort.left + x - slant * (sort.top + sort.height))
