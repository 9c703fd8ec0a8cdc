"""The faces at hand, and the style in which one line is set from them."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from ipa_yolo import alphabet as abc
from ipa_yolo.synth import shapes
from ipa_yolo.synth.fonts import EM, Face, Sort, draw, load_family

# Fonts draw these better under another code point, or have them only there.
DRAWN_AS = {"ʻ": "‘", "ʼ": "’", "ǃ": "!"} | abc.LIGATURES
# In italic type a is printed like ɑ, and f like ƒ.
NOT_IN_ITALIC = frozenset("ɑƒʋ")
improvised = lru_cache(maxsize=20_000)(shapes.improvised)


class TypeCase:
    def __init__(self, families: Sequence[str]) -> None:
        self.latin: dict[Face, float] = {}
        self.hanzi: dict[Face, float] = {}
        self.relatives: dict[Face, list[Face]] = {}
        for family, faces in map(load_family, families):
            shares = [(0.22 if face.bold else 1) * (0.22 if face.italic else 1) for face in faces]
            for face, share in zip(faces, shares, strict=True):
                (self.hanzi if family.hanzi else self.latin)[face] = family.weight * share / sum(shares)
                self.relatives[face] = faces
        self._lenders: dict[tuple[Face, str], list[Face]] = {}

    def pick(self, rng: Random, hanzi: bool = False) -> Face:
        faces = self.hanzi if hanzi and self.hanzi else self.latin
        return rng.choices(list(faces), list(faces.values()))[0]

    def lenders(self, face: Face, character: str) -> list[Face]:
        """The faces most like this one that have the character."""
        if (face, character) not in self._lenders:
            unlike = {
                other: 3 * (other.italic != face.italic) + (other.bold != face.bold) + (other.mono != face.mono)
                for other in (self.hanzi if abc.is_hanzi(character) else self.latin | self.hanzi)
                if character in other.characters
            }
            unlike = {other: cost + 9 * (other in self.hanzi) for other, cost in unlike.items()}
            least = min(unlike.values(), default=0)
            self._lenders[face, character] = [other for other, cost in unlike.items() if cost == least]
        return self._lenders[face, character]

    def sort(self, rng: Random, face: Face, symbol: str) -> Sort | None:
        """Type for a symbol: the face's own, cut by the printer, or borrowed from another face."""
        first = symbol[0]
        if first in abc.TONE_LETTERS or first in abc.SANDHI_LETTERS:
            own = draw(face, symbol) if len(symbol) == 1 and not face.italic and rng.random() < 0.5 else None
            return own or shapes.tone_letter(symbol, rng)
        if first in abc.CORNER_MARKS and rng.random() < 0.45:
            return shapes.corner_mark(symbol, rng)
        if symbol == abc.UNKNOWN_HANZI and rng.random() < 0.6:
            return shapes.square(rng)
        if face.italic and symbol in NOT_IN_ITALIC:
            return None
        if symbol == shapes.DOTLESS_BARRED_I:
            return improvised(face, symbol, rng.randrange(6))
        character = DRAWN_AS.get(symbol, symbol)
        own = draw(face, character)
        if rng.random() < (0.15 if own else 0.7) and (made := improvised(face, symbol, rng.randrange(6))):
            return made
        if own or not (lenders := self.lenders(face, character)):
            return own
        return draw(rng.choice(lenders), character)


class Style:
    """The choices of one printer. Lengths are in pixels at the size `EM`."""

    def __init__(self, rng: Random, case: TypeCase) -> None:
        def sometimes(chance: float, low: float, high: float, otherwise: float = 0.0) -> float:
            return rng.uniform(low, high) if rng.random() < chance else otherwise

        self.phonetic = case.pick(rng)
        self.prose = self.phonetic if self.phonetic.mono or rng.random() < 0.7 else case.pick(rng)
        self.chinese = case.pick(rng, hanzi=True)
        if rng.random() < 0.05 and self.chinese in case.hanzi:  # Chinese books set Latin in the hanzi's own fount
            self.prose = self.chinese
        # Phonetic letters often come from another fount than the plain ones around them.
        self.extra_letters = case.pick(rng) if rng.random() < 0.15 else self.phonetic
        if self.extra_letters.italic != self.phonetic.italic:
            self.extra_letters = self.phonetic
        self.extra_size = sometimes(0.25, 0.88, 1.1, 1), sometimes(0.25, 0.9, 1.08, 1)
        if self.phonetic.mono and rng.random() < 0.15:  # letters added to a typewriter are often too large
            self.extra_size = rng.uniform(1, 1.15), rng.uniform(1.05, 1.22)
        self.stretch = sometimes(0.7, 0.87, 1.15, 1)
        self.slant = 0.0 if self.phonetic.italic or self.prose.italic else sometimes(0.04, 0.15, 0.28)
        typewriter = self.phonetic.mono or rng.random() < 0.05
        self.pitch = EM * rng.triangular(0.55, 0.86, 0.62) if typewriter else 0.0
        self.tracking = EM * (sometimes(0.09, 0.03, 0.11) or sometimes(0.7, -0.045, 0.03))
        self.space = max(0, self.tracking) + EM * sometimes(0.2, 0.4, 0.8, rng.uniform(0.19, 0.4))
        self.jitter = EM * sometimes(0.7 if typewriter else 0.25, 0.005, 0.025)
        self.hanzi_size = rng.uniform(0.92, 1.22)
        self.hanzi_width = sometimes(0.1, 0.75, 1.2, (1 + self.stretch) / 2)
        self.hanzi_tracking = EM * (sometimes(0.06, 0.2, 0.7) or sometimes(0.4, -0.06, 0.2))
        self.hanzi_drop = EM * rng.uniform(-0.04, 0.07)
        self.script_size = sometimes(0.4 * typewriter, 0.7, 0.9, rng.uniform(0.5, 0.74))
        self.script_stretch = rng.uniform(0.85, 1.2)
        self.script_top = EM * rng.uniform(0.68, 0.95)
        self.script_drop = EM * rng.uniform(0.06, 0.24)
        self.script_gap = EM * sometimes(0.4, 0, 0.1)
        self.small_capital_size = rng.uniform(0.7, 0.82)
        self.stacked = rng.random() < 0.85
        self.stack_size = rng.uniform(0.43, 0.6)
        self.stack_gap = EM * rng.uniform(0.01, 0.12)
        self.mark_size = sometimes(0.7, 0.68, 1.25, 1), sometimes(0.7, 0.8, 1.4, 1)
        # A dead key strikes its accent at one height, often into the letter.
        self.mark_gap = EM * sometimes(0.45 if typewriter else 0.15, -0.035, 0.04, rng.uniform(0.04, 0.13))
        self.stacked_mark_gap = self.mark_gap + EM * sometimes(0.25, 0, 0.16)
        self.mark_shift = EM * sometimes(0.3, -0.08, 0.08)
        self.comma_size = sometimes(0.5, 0.6, 1.1, 1)
        self.comma_kerning = sometimes(0.4, 0.15, 0.9, 1)
        self.glottal_size = sometimes(0.3, 0.72, 1, 1)
        self.corner_size = sometimes(0.6, 0.7, 1.15, 1)
        # Many typewriters have no key for 1, and a cedilla is often a comma.
        self.substitutes = {"1": "l"} if typewriter and rng.random() < 0.3 else {}
        self.substitutes |= {"\u0327": "\u0326"} if rng.random() < 0.25 else {}
        self.ligatures = not typewriter and self.tracking < 0.03 * EM and rng.random() < 0.6
        self.underlined = sometimes(0.12, 0.1, 0.4)
        self.underline_drop = EM * rng.uniform(0.1, 0.24)
        self.underline_weight = rng.randint(2, 4)
