"""Set runs of text as one line of type, with a label for every piece."""

import re
from random import Random
from typing import NamedTuple

import numpy as np

from ipa_yolo import alphabet as abc
from ipa_yolo.synth.fonts import EM, Face, Sort, draw
from ipa_yolo.synth.foreign import LIKE_OURS_IN_ITALIC
from ipa_yolo.synth.shapes import DOTLESS_BARRED_I, slanted
from ipa_yolo.synth.text import Run, Runs, Voice
from ipa_yolo.synth.typecase import Style, TypeCase

DOTLESS = {"i": "ı", "j": "ȷ", "ɨ": DOTLESS_BARRED_I}
JOINED_BELOW = "\u0327\u0328"  # cedilla and ogonek
RIGHT_OF_BASE = {"\u031a": 0.5, "\u0328": 0.22}  # in widths of the base
_LIGATURE = re.compile(f"({'|'.join(sorted(abc.LIGATURES, key=len, reverse=True))})(?![\u0300-\u036f])")
_STACK = re.compile(f"[{abc.RAISED_DIGITS}][{abc.LOWERED_DIGITS}]")
_MAX_IDLE_RUNS = 200
_OURS = frozenset(abc.SYMBOLS)


class Piece(NamedTuple):
    """Set type; x counts from the start of the line and y from its baseline."""

    symbol: str
    ink: np.ndarray
    x: float
    y: float
    size: float  # as a share of the usual size
    starts_word: bool = False


class LineFullError(Exception):
    pass


class Compositor:
    """Sets one line, from left to right."""

    def __init__(self, rng: Random, case: TypeCase, style: Style, symbols: frozenset[str], width: float) -> None:
        self.rng, self.case, self.style, self.symbols, self.width = rng, case, style, symbols, width
        self.pieces: list[Piece] = []
        self.pen = 0.0
        self.after_space = True
        self.base: Piece | None = None
        self.top = self.bottom = 0.0  # of the base with the marks that it has so far
        self.stack_start = self.stack_end = 0.0
        self.previous = ""
        self.size = 1.0

    def set_line(self, runs: Runs) -> list[Piece]:
        try:
            # The bound ends a line whose alphabet has none of the text's symbols.
            for _, run in zip(range(_MAX_IDLE_RUNS), runs, strict=False):
                self._set_run(run)
        except LineFullError:
            pass
        return self.pieces

    def _set_run(self, run: Run) -> None:
        style, rng = self.style, self.rng
        face = {Voice.PHONETIC: style.phonetic, Voice.CHINESE: style.chinese}.get(run.voice, style.prose)
        if run.voice is not Voice.CHINESE and not style.slant and rng.random() < 0.08:
            face = rng.choice(self.case.relatives[face])
        if run.voice is Voice.FOREIGN and (lacking := set(run.text) - face.characters):
            face = rng.choice(self.case.lenders(face, max(lacking)) or [face])
        # Headwords are set larger than the text around them, and Chinese notes smaller.
        sizes = (0.6, 0.85) if run.voice is Voice.CHINESE else (0.85, 1.3)
        self.size = rng.uniform(*sizes) if not style.pitch and rng.random() < 0.05 else 1.0
        parts = _LIGATURE.split(run.text) if style.ligatures and run.voice is Voice.PROSE else [run.text]
        symbols = [symbol for i, part in enumerate(parts) for symbol in ([part] if i % 2 else abc.split(part))]
        stacked = style.stacked and bool(_STACK.search(run.text))
        underline = rng.choice(abc.UNDERLINES) if rng.random() < style.underlined else ""
        for index, symbol in enumerate(symbols):
            if symbol.isspace():
                self._space(wide=symbol == "\t")
            elif run.voice is Voice.FOREIGN and symbol not in _OURS:
                self._foreign(face, symbol)
            elif abc.class_of(symbol) not in self.symbols:
                self.base = None
            elif symbol in abc.MARKS:
                self._mark(face, symbol)
            else:
                accented = any(mark in abc.MARKS_ABOVE for mark in symbols[index + 1 : index + 2])
                self._letter(face, symbol, run.voice, accented, stacked, underline)

    def _space(self, wide: bool) -> None:
        if self.after_space:
            return
        self.pen = max(self.pen, self.stack_end) + (self.style.pitch or self.style.space)
        self.pen += EM * self.rng.uniform(0.4, 1.6) if wide else 0
        self.after_space, self.base, self.previous = True, None, ""

    def _foreign(self, face: Face, letter: str) -> None:
        """Set solid, so that the letters of a joined script meet."""
        self.base, sort = None, draw(face, letter)
        if not sort or abc.UNREAD_LETTER not in self.symbols or (face.italic and letter in LIKE_OURS_IN_ITALIC):
            return
        sort = sort.scaled(self.style.stretch, 1)
        if self.pen + sort.left + sort.width > self.width:
            raise LineFullError
        self.pieces.append(Piece(abc.UNREAD_LETTER, sort.ink, self.pen + sort.left, sort.top, 1, self.after_space))
        self.pen += sort.advance
        self.after_space, self.previous = False, letter

    def _shape(self, face: Face, symbol: str, voice: Voice, accented: bool, stacked: bool) -> Sort | None:
        style, rng = self.style, self.rng
        drawn = abc.RAISED.get(symbol) or abc.LOWERED.get(symbol) or style.substitutes.get(symbol, symbol)
        if accented and symbol in DOTLESS and (symbol != "ɨ" or rng.random() < 0.6):
            drawn = DOTLESS[symbol]
        x, y = style.stretch, 1.0
        if voice is Voice.CHINESE:
            sort = self.case.sort(rng, face, symbol)
            sort = sort and sort.scaled(style.hanzi_size * style.hanzi_width, style.hanzi_size)
            if sort and symbol in abc.CIRCLED_NUMBERS and rng.random() < 0.2:  # a footnote's mark
                return sort.scaled(0.55, 0.55)._replace(top=sort.top)
            return sort and sort._replace(top=sort.top + style.hanzi_drop)
        if not drawn.isascii() and drawn.isalpha():
            face = style.extra_letters if face is style.phonetic else face
            x, y = x * style.extra_size[0], style.extra_size[1]
        if (sort := self.case.sort(rng, face, drawn)) is None:
            return None
        if symbol in abc.RAISED or symbol in abc.LOWERED:
            return self._script(sort, symbol, stacked)
        if symbol in "ʻʼ":
            small = sort.scaled(x * style.comma_size, style.comma_size)
            advance = small.advance * style.comma_kerning
            return Sort(small.ink, (advance - small.width) / 2, sort.top, advance)
        if symbol in abc.CORNER_MARKS:
            return sort.scaled(x * style.corner_size, style.corner_size)._replace(top=sort.top)
        if voice is Voice.SMALL_CAPITALS:
            x, y = x * 0.84, style.small_capital_size
        elif symbol == "ʔ":
            y *= style.glottal_size
        return sort.scaled(x, y) if (x, y) != (1, 1) else sort

    def _script(self, sort: Sort, symbol: str, stacked: bool) -> Sort:
        style = self.style
        stacked = stacked and not symbol.isalpha()
        size = style.stack_size if stacked else style.script_size
        digit_height = 0.68 * EM * size
        drop = style.script_drop * (0.8 if stacked else 1)
        if symbol in abc.LOWERED:
            shift = drop
        elif stacked:
            shift = drop - digit_height - style.stack_gap
        else:
            shift = digit_height - style.script_top
        sort = sort.scaled(size * style.script_stretch * style.stretch, size)
        # Small type is cut heavier than large type scaled down.
        return sort._replace(ink=_HEAVIER[sort.ink], top=sort.top + shift)

    def _letter(self, face: Face, symbol: str, voice: Voice, accented: bool, stacked: bool, underline: str) -> None:
        style = self.style
        self.base = None
        if (sort := self._shape(face, symbol, voice, accented, stacked)) is None:
            return
        if self.size != 1:
            sort = sort.scaled(self.size, self.size)
        if style.slant and voice is not Voice.CHINESE:
            sort = slanted(sort, style.slant)
        small = symbol in abc.RAISED or symbol in abc.LOWERED
        if voice is Voice.CHINESE:
            sort = sort._replace(advance=sort.advance + style.hanzi_tracking)
        elif style.pitch and not (small and (stacked or symbol.isdigit())):
            if sort.width > style.pitch * 1.02:
                sort = sort.scaled(style.pitch * 1.02 / sort.width, 1)
            sort = sort._replace(left=(style.pitch - sort.width) / 2, advance=style.pitch)
        else:
            sort = sort._replace(advance=sort.advance + style.tracking * (0.5 if small else 1))
        self._move_pen(symbol, small, stacked)
        x = self.pen + sort.left + self.rng.gauss(0, style.jitter)
        y = sort.top + self.rng.gauss(0, style.jitter * (0.4 if stacked else 1))
        if x + sort.width > self.width:
            raise LineFullError
        self.base = Piece(symbol, sort.ink, x, y, self.size, self.after_space)
        self.pieces.append(self.base)
        self.top, self.bottom = y, y + sort.height
        if underline in self.symbols and not small and (symbol.isalnum() or symbol == abc.UNKNOWN_HANZI):
            self._underline(underline, sort.advance, voice)
        self.pen += sort.advance
        self.after_space, self.previous = False, symbol

    def _move_pen(self, symbol: str, small: bool, stacked: bool) -> None:
        """Go back for the lower row of a stack of digits, and on past the whole stack after it."""
        after_raised, after_lowered = self.previous in abc.RAISED, self.previous in abc.LOWERED
        if small and not (after_raised or after_lowered):
            self.pen += self.style.script_gap / 2
            self.stack_start = self.pen
        elif stacked and after_raised and symbol in abc.LOWERED:
            self.stack_end, self.pen = self.pen, self.stack_start
        elif not small and (after_raised or after_lowered):
            self.pen = max(self.pen, self.stack_end) + self.style.script_gap

    def _underline(self, underline: str, advance: float, voice: Voice) -> None:
        weight = self.style.underline_weight
        ink = np.full((weight, max(2, round(advance) + 1)), 255, np.uint8)
        if underline == abc.UNDERLINES[1]:
            ink = np.vstack([ink[:3], np.zeros((4, ink.shape[1]), np.uint8), ink[:3]])
        drop = self.style.underline_drop
        if voice is Voice.CHINESE:
            drop = 0.11 * EM + self.style.hanzi_drop + drop / 2
        self.pieces.append(Piece(underline, ink, self.pen, drop, self.size))

    def _mark(self, face: Face, mark: str) -> None:
        style, base = self.style, self.base
        if base is None or (sort := self.case.sort(self.rng, face, style.substitutes.get(mark, mark))) is None:
            return
        sort = sort.scaled(*style.mark_size)
        height, width = base.ink.shape
        x = base.x + width * (0.5 + RIGHT_OF_BASE.get(mark, 0)) + self.rng.gauss(style.mark_shift, 1)
        if mark in abc.TIES:
            x = self.pen
            y = -0.72 * EM - style.mark_gap / 2 - sort.height if mark == abc.TIES[0] else 0.1 * EM + style.mark_gap
        elif mark == abc.OVERLAY:
            y = base.y + (height - sort.height) / 2
        elif mark in abc.MARKS_ABOVE:
            first = self.top == base.y
            y = self.top - sort.height - (style.mark_gap if first else style.stacked_mark_gap)
            if not first and self.pieces[-1].symbol == "\u0302" and self.rng.random() < 0.5:
                x, y = x + 0.2 * EM, self.top - 0.6 * sort.height  # Vietnamese sets the tone beside the hat
            self.top = y
        else:
            y = self.bottom + (-2 if mark in JOINED_BELOW else max(2, style.mark_gap * 0.8))
            self.bottom = y + sort.height
        x -= (style.slant or 0.2 * face.italic) * (y + sort.height / 2 - base.y - height / 2)
        self.pieces.append(Piece(mark, sort.ink, x - sort.width / 2, y, self.size))


_HEAVIER = np.minimum(255, np.arange(256) * 1.35).astype(np.uint8)
