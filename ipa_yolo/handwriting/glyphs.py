"""The pictures that a generator takes and gives: one character each, black on white, filling a square."""

import cv2
import numpy as np

from ipa_yolo.data.dataset import Split
from ipa_yolo.errors import UsageError
from ipa_yolo.reader.crops import ink_crop
from ipa_yolo.synth.fonts import Face, draw, load_family


def source_face(font: str) -> Face:
    """By the name of its family, or by its path."""
    return load_family(font)[1][0]


def lacking(face: Face, text: str) -> str:
    """A list of the characters that the face cannot draw."""
    missing = [c for c in dict.fromkeys(text) if not c.isspace() and draw(face, c) is None]
    return ", ".join(f"{c} (U+{ord(c):04X})" for c in missing[:20]) + f" and {len(missing) - 20} more" * (
        len(missing) > 20
    )


def _crop(glyph: np.ndarray, size: int) -> np.ndarray:
    if glyph.min() < 255:
        glyph = cv2.convertScaleAbs(255 - glyph, alpha=255 / np.percentile(255 - glyph[glyph < 255], 90))
        return ink_crop(255 - glyph, size)
    return np.full((size, size), 255, np.uint8)


def font_glyphs(face: Face, characters: str, size: int) -> np.ndarray:
    if missing := lacking(face, characters):
        raise UsageError(f"The source font lacks {missing}")
    sorts = (draw(face, character) for character in characters)
    return np.stack([_crop(255 - sort.ink, size) for sort in sorts if sort])


def hand_glyphs(split: Split, size: int, most: int) -> np.ndarray:
    """The first boxes of a split, without what lies around them."""
    glyphs: list[np.ndarray] = []
    for sample in map(split.__getitem__, range(len(split))):
        for left, top, right, bottom in sample.boxes.round().clip(0).astype(int).tolist():
            if (part := sample.image[top:bottom, left:right]).size and len(glyphs) < most:
                glyphs.append(_crop(cv2.convertScaleAbs(part, alpha=255 / max(1, np.percentile(part, 90))), size))
        if len(glyphs) == most:
            break
    if len(glyphs) < 2:
        raise UsageError("A split of the hand has fewer than two pictures")
    return np.stack(glyphs)
