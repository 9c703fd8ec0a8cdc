"""Words in scripts that the detector only has to tell from ours."""

import unicodedata
from collections.abc import Callable
from random import Random

# Letters that print like ours are written as ours: only their company tells them apart.
_CYRILLIC = "aaaooooeeepppccyxиииинннтттвввлллккммддппяяыыььггззббчжшюцщэфъ"
_CYRILLIC_CAPITALS = "ABEKMHOPCTXБГДЖИЛПФЦЧШЭЮЯ"
_GREEK = "ɑɑɛɛooɩɩvɣβθχλδδζηηκκμμξππρρσσςςτττψωω"
_DEVANAGARI_VOWELS = ("", "", "", "ा", "ा", "ी", "े", "ु", "ो", "ं", "ै", "ू", "्")
LIKE_OURS_IN_ITALIC = frozenset("типдг")


def _span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


def _arabic_forms(position: str) -> list[str]:
    return [form for form in _span("\ufe8d", "\ufefc") if unicodedata.decomposition(form).startswith(f"<{position}>")]


_FINAL, _MEDIAL, _INITIAL, _ISOLATED = map(_arabic_forms, ("final", "medial", "initial", "isolated"))


def _from(letters: str, longest: int = 8) -> Callable[[Random], str]:
    return lambda rng: "".join(rng.choices(letters, k=rng.randint(2, longest)))


def _cyrillic(rng: Random) -> str:
    if rng.random() < 0.06:
        return _from(_CYRILLIC_CAPITALS)(rng)
    return rng.choice(_CYRILLIC_CAPITALS) * (rng.random() < 0.15) + _from(_CYRILLIC)(rng)


def _arabic(rng: Random) -> str:
    """From left to right, in the forms that join."""
    joined = rng.choice(_FINAL) + "".join(rng.choices(_MEDIAL, k=rng.randint(0, 3))) + rng.choice(_INITIAL)
    return rng.choice(_ISOLATED) * (rng.random() < 0.4) + joined + rng.choice(_ISOLATED) * (rng.random() < 0.4)


def _devanagari(rng: Random) -> str:
    consonants = rng.choices(_span("क", "ह") + "अइउए", k=rng.randint(1, 4))
    return "".join("ि" * (rng.random() < 0.12) + letter + rng.choice(_DEVANAGARI_VOWELS) for letter in consonants)


# How a word of each script is made, and how often the script comes up.
SCRIPTS: dict[Callable[[Random], str], float] = {
    _cyrillic: 5,
    _arabic: 2.5,
    _devanagari: 2.5,
    _from(_GREEK): 1,
    _from(_span("א", "ת").translate(dict.fromkeys(map(ord, "ויןס"))), 6): 0.6,
    _from(_span("ก", "ฮ")): 0.6,
    _from(_span("あ", "ん").replace("く", ""), 5): 0.6,
    _from(_span("가", "힣")[::13], 4): 0.6,
}
