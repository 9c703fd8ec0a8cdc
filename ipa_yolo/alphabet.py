"""The symbols that the detector knows, and how they compose into text."""

import re
import unicodedata
from functools import lru_cache
from itertools import product
from string import ascii_lowercase, ascii_uppercase, digits

HANZI = "hanzi"
UNREAD_HANZI = "〓"
UNREAD_LETTER = "\ufffd"  # of a script that we do not read

VOWELS = "aeiouyɑɐɒæɛɜɞəɘɚɝɤɨɪɯɵøœɶɔʉʊʌʏ" + "ɿʅʮʯᴀᴇɩɷ" + "ơưıᵻᵿ"
CONSONANTS = (
    "bcdfghjklmnpqrstvwxz"
    "ʈɖɟɡɢʔɱɳɲŋɴʙʀⱱɾɽɸβθðʃʒʂʐʝɣχʁħʕɦɬɮʋɹɻɰɭʎʟ"  # pulmonic
    "ʘǀǃǂǁɓɗʄɠʛʍɥʜʢʡɕʑɺɧɫ"  # the rest of the chart
    "ȵȶȡȴ"  # Sinological
    "ƛλłƚ"  # Americanist
    "đƙƴƒƥƭþß"  # orthographies
    "ʦʣʧʤʨʥ"
)
SPECIAL_CAPITALS = "ƁƊƐƏƆŊƝƗɄƲƔƘƳĐƠƯÆŒØŁƩƷɅ"
LIGATURES = {"ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ffi": "ﬃ", "ffl": "ﬄ"}

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LOWERED_DIGITS = "₀₁₂₃₄₅₆₇₈₉"
RAISED_LETTERS = "ʰʱʲʷˠˤⁿˡᵐᵑʳˢˣʸᵃᵉⁱᵒᵘᵊᵇᵈᵍᵏᵖᵗᶠᵛᶻᶿˀᶣᶮ"
# The full-size symbol of which each raised or lowered one is a small copy.
RAISED = dict(
    zip(
        RAISED_DIGITS + RAISED_LETTERS + "⁻⁺⁽⁾",
        digits + "hɦjwɣʕnlmŋrsxyaeiouəbdgkptfvzθʔɥɲ" + "-+()",
        strict=True,
    )
)
LOWERED = dict(zip(LOWERED_DIGITS + "₋", digits + "-", strict=True))

TONE_LETTERS = "˩˨˧˦˥"
SANDHI_LETTERS = "꜖꜕꜔꜓꜒"
CORNER_MARKS = "꜀꜁꜂꜃꜄꜅꜆꜇"
MODIFIERS = "ʻʼˈˌːˑ˞‿ꜛꜜ↗↘↑↓‖ˊˋˇˉ˖˗"
PUNCTUATION = ".,;:!?'\"“”„«»‹›()[]{}<>⟨⟩/\\|-–—_~=+*#%&@$§¶†‡°·•▪…→←×∅√"
CHINESE_PUNCTUATION = "，。、；：！？（）《》【】〔〕「」『』～"
UNKNOWN_HANZI = "□"
CIRCLED_NUMBERS = "".join(map(chr, range(ord("①"), ord("⑳") + 1)))
SHAPES = "○●◎△▲◇◆■☆★※"

MARKS_ABOVE = (
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u030d\u030f"
    "\u0311\u0313\u031a\u033d\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
)
MARKS_BELOW = (
    "\u0318\u0319\u031c\u031d\u031e\u031f\u0320\u0323\u0324\u0325\u0327\u0328\u0329\u032a"
    "\u032c\u032d\u032e\u032f\u0330\u0331\u0339\u033a\u033b\u033c"
)
OVERLAY = "\u0334"
TIES = "\u0361\u035c"
UNDERLINES = "\u0332\u0333"
UNDERLINE_NAMES = (None, "single", "double")
MARKS = MARKS_ABOVE + MARKS_BELOW + OVERLAY + TIES + UNDERLINES


def _contours(levels: str) -> list[str]:
    """Runs of two or three tone letters that print as a shape of their own."""
    pairs = [a + b for a, b in product(levels, repeat=2) if a != b]
    bent = [(a, b, c) for a, b, c in product(range(5), repeat=3) if a + c != 2 * b]
    return pairs + ["".join(levels[level] for level in triple) for triple in bent]


# Three levels in a straight line print like their two ends, and so read as those.
CONTOURS = _contours(TONE_LETTERS) + _contours(SANDHI_LETTERS)

SYMBOLS: tuple[str, ...] = tuple(
    dict.fromkeys(
        [
            HANZI,
            *ascii_lowercase + ascii_uppercase + digits + VOWELS + CONSONANTS + SPECIAL_CAPITALS,
            *LIGATURES,
            *RAISED,
            *LOWERED,
            *TONE_LETTERS + SANDHI_LETTERS + CORNER_MARKS + MODIFIERS + MARKS,
            *CONTOURS,
            *PUNCTUATION + CHINESE_PUNCTUATION + UNKNOWN_HANZI + CIRCLED_NUMBERS + SHAPES,
            UNREAD_LETTER,
        ]
    )
)

TONE_SIGNS = RAISED_DIGITS + LOWERED_DIGITS + TONE_LETTERS + SANDHI_LETTERS + CORNER_MARKS
HANZI_RANGES = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff〓"
_HANZI = re.compile(f"[{HANZI_RANGES}]")
_SYMBOL = re.compile(f"[{TONE_LETTERS}]{{1,3}}|[{SANDHI_LETTERS}]{{1,3}}|.", re.DOTALL)
_HORNED = re.compile("[ouOU]\u031b")
_DOTTED = {"ı": "i", "ȷ": "j"}


def is_hanzi(symbol: str) -> bool:
    return bool(_HANZI.fullmatch(symbol))


def is_chinese(symbol: str) -> bool:
    return class_of(symbol) == HANZI or (len(symbol) == 1 and symbol in CHINESE_PUNCTUATION + UNKNOWN_HANZI)


def is_letter(symbol: str) -> bool:
    """Python takes signs such as ˌ for letters too."""
    return symbol.isalpha() and symbol not in MODIFIERS


def is_tone(character: str) -> bool:
    return character in TONE_SIGNS


def mask_hanzi(text: str) -> str:
    return _HANZI.sub(UNREAD_HANZI, text)


def comparable(truth: str, reading: str) -> tuple[str, str]:
    """Where labels do not say which hanzi they are, all hanzi count as one."""
    return (mask_hanzi(truth), mask_hanzi(reading)) if UNREAD_HANZI in truth else (truth, reading)


def is_mark(symbol: str) -> bool:
    return len(symbol) == 1 and unicodedata.combining(symbol) > 0


def side_of(mark: str) -> int:
    """-1 above the base, 1 below it, 0 across it."""
    position = unicodedata.combining(mark)
    return 0 if position == 1 else -1 if position in (214, 216, 228, 230, 232, 234) else 1


def shown(symbol: str) -> str:
    """A combining mark is shown on a dotted circle."""
    return "◌" + symbol if is_mark(symbol) else symbol


def class_of(symbol: str) -> str:
    """The detector's class for a symbol: all hanzi share one."""
    return HANZI if is_hanzi(symbol) else symbol


def decompose(text: str) -> str:
    """Take the marks off their bases. The horn of ơ and ư is part of the letter, as printers cut it."""
    return _HORNED.sub(lambda match: compose(match[0]), unicodedata.normalize("NFD", text))


def split(text: str) -> list[str]:
    """Cut text into symbols without decomposing it; tone letters join into contours."""
    return _SYMBOL.findall(text)


@lru_cache(maxsize=20_000)
def compose(base: str, marks: str = "") -> str:
    """The NFC text of a glyph with its marks, which are given from the base outwards."""
    if any(side_of(mark) < 0 and mark not in TIES for mark in marks):
        base = _DOTTED.get(base, base)  # the mark stands in place of the dot
    return unicodedata.normalize("NFC", (UNREAD_HANZI if base == HANZI else base) + marks)
