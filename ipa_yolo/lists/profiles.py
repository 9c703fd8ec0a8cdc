"""Named ways of spelling pronunciations for other programs. Reading itself never normalises."""

import unicodedata
from collections.abc import Callable

_IPA = {"ʻ": "ʰ", ":": "ː", "g": "ɡ", "ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ", "ʨ": "tɕ", "ʥ": "dʑ"}


def _profile(changes: dict[str, str], decomposed: bool = False) -> Callable[[str], str]:
    table = str.maketrans(changes)
    return lambda text: unicodedata.normalize(
        "NFD" if decomposed else "NFC", unicodedata.normalize("NFD", text).translate(table)
    )


PROFILES: dict[str, Callable[[str], str]] = {
    "printed": str,
    "ipa": _profile(_IPA),
    "clts": _profile(_IPA | {"g": "g", "ɡ": "g"}),  # pyclts would take ʻ for an ejective, and wants the plain g
    "panphon": _profile(_IPA, decomposed=True),
}
