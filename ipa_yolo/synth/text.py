"""Invent the lines of dialect surveys, dictionaries and primers.

Syllables are random: the detector must learn shapes, never what a language allows.
"""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from random import Random
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

from ipa_yolo import alphabet as abc
from ipa_yolo.synth.characters import character_set
from ipa_yolo.synth.foreign import SCRIPTS
from ipa_yolo.synth.words import vocabulary


class Voice(Enum):
    """What a run of text is, which decides its type."""

    PHONETIC = auto()
    PROSE = auto()
    CHINESE = auto()
    SMALL_CAPITALS = auto()
    FOREIGN = auto()


class Run(NamedTuple):
    text: str
    voice: Voice = Voice.PHONETIC


Runs = Iterator[Run]
SPACE = Run(" ")
WIDE_SPACE = Run("\t")

USUAL_VOWELS = "aaaeeiiioouuuyyəəɛɛɔɔɑɐɒæøɤɯɨɪʊʌœɿʅᴇ"
USUAL_CONSONANTS = "pptttkkbdgɡmmnnnŋŋŋlllssszfvhhxjwrcʔʔɕɕʑʂʐʃʒȵɲɦɣβ"
USUAL_MARKS = "\u0303\u0303\u0303\u0301\u0301\u0300\u0300\u0302\u0304\u030c\u0308"
ALL_MARKS = abc.MARKS_ABOVE + abc.MARKS_BELOW + abc.OVERLAY
TONE_ACCENTS = "\u0301\u0301\u0300\u0300\u0302\u030c\u0304"
# Hanzi of few or loose strokes are the ones that pass for letters and punctuation.
PLAIN_HANZI = "一一一一一一二二三十丁七人入八儿了几力刀又乙卜口口日曰山川小工上下土士大个丫门么之也子"
PLAIN_HANZI += "巾乂厂匕心以比北外引旧们什化仁"
COMMON_HANZI = character_set("common")
BRACKETS = ("()", "()", "()", "[]", "[]", "//", '""', '""', "“”", "ʻʼ", "''", "«»", "<>", "⟨⟩", "{}", "‹›")
CHINESE_BRACKETS = ("（）", "（）", "（）", "“”", "“”", "《》", "【】", "〔〕", "「」", "『』", "[]", "()")
CONTOURS_BY_STEM = {
    levels: [[c for c in abc.CONTOURS if c[0] in levels and len(c) == length] for length in (2, 3)]
    for levels in (abc.TONE_LETTERS, abc.SANDHI_LETTERS)
}
NOTATIONS = {"raised": 30, "stacked": 17, "letters": 17, "corners": 14, "plain": 6, "lowered": 3, "sandhi": 7}


def maybe(rng: Random, chance: float, choices: Sequence[str]) -> str:
    return rng.choice(choices) if rng.random() < chance else ""


def tone_digits(rng: Random, forms: str) -> str:
    levels = forms if rng.random() < 0.15 else forms[1:6]
    return "".join(rng.choices(levels, k=rng.choice((1, 2, 2, 2, 2, 3))))


def tone_letters(rng: Random, levels: str) -> str:
    pairs, triples = CONTOURS_BY_STEM[levels]
    return rng.choice(rng.choices((levels, pairs, triples), (5, 3.5, 2))[0])


def with_tone(rng: Random, body: str, notation: str) -> str:
    match notation:
        case "raised":
            sandhi = "⁻" + tone_digits(rng, abc.RAISED_DIGITS) if rng.random() < 0.08 else ""
            return body + tone_digits(rng, abc.RAISED_DIGITS) + sandhi
        case "stacked":
            lower = tone_digits(rng, abc.LOWERED_DIGITS) if rng.random() < 0.8 else ""
            return body + tone_digits(rng, abc.RAISED_DIGITS) + lower
        case "lowered":
            return body + maybe(rng, 0.1, "₋") + tone_digits(rng, abc.LOWERED_DIGITS)
        case "plain":
            return body + tone_digits(rng, digits)
        case "letters":
            return body + maybe(rng, 0.03, "#$") + tone_letters(rng, abc.TONE_LETTERS)
        case "sandhi":
            citation = tone_letters(rng, abc.TONE_LETTERS) if rng.random() < 0.6 else ""
            return body + citation + tone_letters(rng, abc.SANDHI_LETTERS)
        case "corners":
            mark = rng.choice(abc.CORNER_MARKS)
            return mark + body if mark in abc.CORNER_MARKS[:4] else body + mark
    return body


def syllable(rng: Random, rare: float, marked: float) -> str:
    """A syllable; `rare` is the share of letters and marks taken from the whole alphabet."""

    def letter(usual: str, every: str, mark_chance: float) -> str:
        text = rng.choice(every if rng.random() < rare else usual)
        if rng.random() < mark_chance:
            marks = USUAL_MARKS if usual is USUAL_VOWELS else "\u0329\u0329\u030d\u0325\u030a\u030c\u032a\u0323"
            text += rng.choice(ALL_MARKS if rng.random() < rare * 1.3 else marks)
            text += maybe(rng, 0.15, (TONE_ACCENTS + abc.MARKS_BELOW[::3]).replace(text[-1], ""))
        return text

    def consonant() -> str:
        return letter(USUAL_CONSONANTS, abc.CONSONANTS, marked / 3)

    onset = consonant() if rng.random() < 0.88 else ""
    if rng.random() < 0.17:
        onset = rng.choice("tttdk") + maybe(rng, rare / 2, abc.TIES) + rng.choice("sssɕɕʂʃzʑʒʐpf")
    if onset:
        onset += maybe(rng, 0.24, "ʻʻʻʻʻʰʰʰʰʼʼ'ʷʷʲ") or maybe(rng, rare / 3, abc.RAISED_LETTERS)
    nucleus = "".join(letter(USUAL_VOWELS, abc.VOWELS, marked) for _ in range(rng.choice((1, 1, 1, 2, 2, 3))))
    coda = maybe(rng, 0.3, "ŋŋŋnnʔʔmptk") or (consonant() if rng.random() < 0.15 else "")
    return onset + nucleus + maybe(rng, 0.04 + rare / 6, "ːːːː::ˑ·˞") + coda


def hanzi(rng: Random, count: int) -> str:
    def one() -> str:
        kind = rng.random()
        if kind < 0.8:
            return rng.choice(COMMON_HANZI if kind < 0.62 else PLAIN_HANZI)
        return chr(rng.randrange(0x4E00, 0x9FA0, 5)) if kind < 0.95 else rng.choice("□□□□～～")

    return "".join(one() for _ in range(count))


def bracketed(rng: Random, text: str, chance: float, pairs: Sequence[str] = BRACKETS) -> str:
    pair = maybe(rng, chance, pairs)
    return pair[:1] + text + pair[1:]


def number(rng: Random) -> str:
    if rng.random() < 0.15:  # a numbered sense
        return rng.choice("111223") + rng.choice("..)")
    text = str(rng.randrange(10 ** rng.choice((1, 1, 2, 2, 3, 4))))
    text += rng.choice("....-–:/,") + str(rng.randrange(100)).zfill(rng.randint(1, 3)) if rng.random() < 0.3 else ""
    return maybe(rng, 0.05, "-+") + text + (maybe(rng, 0.2, "%") or maybe(rng, 0.06, (*"abAEm°", "km²", "cm", "kg")))


def chinese(rng: Random) -> Runs:
    text = bracketed(rng, hanzi(rng, rng.randint(1, 4)), 0.2, CHINESE_BRACKETS)
    if rng.random() < 0.08:
        yield Run(maybe(rng, 0.6, abc.CIRCLED_NUMBERS[:5] * 2 + abc.CIRCLED_NUMBERS + abc.SHAPES), Voice.CHINESE)
    elif rng.random() < 0.08:
        yield Run(bracketed(rng, number(rng), 0.5, ("()",)), Voice.PROSE)
    yield Run(text + maybe(rng, 0.55, [*"，，，，。。。、、；；：：！？·", "……", "——"]), Voice.CHINESE)


def dialect(rng: Random) -> Runs:
    """Chinese word lists and tables of readings, in one tone notation."""
    notation = rng.choices(list(NOTATIONS), list(NOTATIONS.values()))[0]
    rare, joint = rng.choice((0.03, 0.1, 0.3)), rng.choice(("", "", "", " ", " ", "-"))
    glossed = rng.choice((0, 0.4, 0.9))
    if not joint and notation == "corners":
        joint = " "
    while True:
        if rng.random() < glossed:
            yield Run(hanzi(rng, rng.randint(1, 2)), Voice.CHINESE)
            yield Run(maybe(rng, 0.06, "**¹²") + maybe(rng, 0.8, " "))
        syllables = [with_tone(rng, syllable(rng, rare, 0.08), notation) for _ in range(rng.randint(1, 3))]
        yield Run(bracketed(rng, joint.join(syllables), 0.08, ("[]", "//", "()")))
        if rng.random() < 0.08:
            yield Run(rng.choice("，，、；/"), Voice.CHINESE)
            continue
        yield rng.choice((SPACE, SPACE, WIDE_SPACE))
        if rng.random() < glossed * 0.7:
            yield from chinese(rng)
            yield SPACE


def phonetic_word(rng: Random, rare: float) -> str:
    parts = [maybe(rng, 0.15, "ˈˈˈˌˌ.-") + syllable(rng, rare, 0.25) for _ in range(rng.randint(1, 2))]
    return "".join(parts) + maybe(rng, 0.08, abc.MODIFIERS + "⁺⁾⁽")


def phonetic(rng: Random) -> Runs:
    """Narrow transcription, over the whole chart."""
    rare = rng.choice((0.4, 0.8))
    while True:
        yield Run(bracketed(rng, phonetic_word(rng, rare), 0.15, ("[]", "//")) + maybe(rng, 0.08, ",.;"))
        yield Run(maybe(rng, 0.06, (" | ", " | ", " ‖ ", "‿", " ~ ", " → ", "=")) or " ")


# Vowels, consonants and accents of the practical spellings.
SPELLINGS = (
    ("aaeiouɛɛɔɔ", "b d f g h k l m n p s t v w y z j r ŋ ɓ ɗ gb kp ng mb nd ny ' ʼ", TONE_ACCENTS + "\u0303"),
    (
        "aeiouɛɔəɨʉʌɩʊɪ",
        "b c d f g k l m n p r s t w x y ŋ ɲ ɖ ɣ ʃ ʒ ʋ ƒ ƙ ƴ ʔ",
        USUAL_MARKS + "\u0323\u0331\u0330\u0327",
    ),
    (
        "aaeiiouəɛɔɨʌ",
        "b c č d g h k l ł m n ñ p q r s š t w x x̣ y z ž ǰ ƛ λ ʔ ʕ kʷ mʷ pʷ qʷ bʷ k̓ m̓ tʼ",
        USUAL_MARKS + "\u0328",
    ),
    ("aăâeêioôơuưy", "b c ch d đ g gi h kh l m n ng nh ph qu r s t th tr v x", "\u0301\u0300\u0303\u0309\u0323"),
    ("aaeiiouuü", "b p m f d t n l g k h j q x zh ch sh r z c s y w ng", "\u0304\u0301\u030c\u0300"),
)
_SPELLINGS = [
    ([abc.decompose(v) for v in vowels], abc.decompose(consonants).split(), accents)
    for vowels, consonants, accents in SPELLINGS
]


def spelled_word(rng: Random, spelling: int, accented: float) -> str:
    vowels, consonants, accents = _SPELLINGS[spelling]
    word = ""
    for _ in range(rng.choice((1, 1, 2, 2, 3))):
        vowel = rng.choice(vowels)
        if rng.random() < accented:
            vowel += maybe(rng, 0.15 if len(vowel) == 1 else 0, "\u0303\u0303\u0304\u0308\u0323")
            vowel += rng.choice(accents.replace(vowel[-1], ""))
        word += maybe(rng, 0.9, consonants) + vowel * rng.choice((1, 1, 1, 1, 1, 2))
    word += maybe(rng, 0.2, consonants)
    case = rng.random()
    return maybe(rng, 0.04, "''ʼ") + (word.capitalize() if case < 0.15 else word.upper() if case < 0.17 else word)


def punctuated(rng: Random, word: str) -> str:
    word = bracketed(rng, word + maybe(rng, 0.2, ",,,,....;;::!?-"), 0.06)
    opening, closing = tuple(rng.choice(BRACKETS))
    if rng.random() < 0.08:  # the end of a quotation or an aside
        return word + maybe(rng, 0.5 * word[-1].isalpha(), ".!?") + closing + maybe(rng, 0.4, ".,;)]")
    return maybe(rng, 0.07, opening) + word + maybe(rng, 0.03, (" ;", " ;", " :", " !", " ?"))


def orthography(rng: Random) -> Runs:
    """African, Americanist and Vietnamese spellings, and pinyin."""
    spelling, accented = rng.choice((0, 0, 1, 1, 2, 2, 3, 4)), rng.choice((0.15, 0.4, 0.8))
    while True:
        word = spelled_word(rng, spelling, accented)
        yield Run(punctuated(rng, maybe(rng, 0.02, abc.SPECIAL_CAPITALS) + word), Voice.PROSE)
        yield SPACE


def dictionary(rng: Random) -> Runs:
    """Glosses in a European language, with headwords, labels, numbers and signs among them."""
    short, words = vocabulary(rng.choice(("english", "english", "english", "french", "french", "spanish")))
    while True:
        kind = rng.random()
        if kind < 0.68:
            word = rng.choice(short if kind < 0.28 else words)
            case = rng.random()
            word = word.capitalize() if case < 0.12 else word.upper() if case < 0.17 else word
            yield Run(punctuated(rng, word), Voice.PROSE)
        elif kind < 0.74:
            yield Run(punctuated(rng, spelled_word(rng, rng.randrange(3), 0.4)) + maybe(rng, 0.1, "¹²³₁₂"))
        elif kind < 0.77:
            tone = tone_letters(rng, abc.TONE_LETTERS) if rng.random() < 0.5 else ""
            yield Run(bracketed(rng, syllable(rng, 0.2, 0.15) + tone, 0.4, ("[]", "//")))
        elif kind < 0.82:
            yield Run(punctuated(rng, bracketed(rng, number(rng), 0.3, ("()", "[]"))), Voice.PROSE)
        elif kind < 0.86:
            label = rng.choices(rng.choice((ascii_lowercase, ascii_uppercase)), k=rng.randint(1, 3))
            yield Run(bracketed(rng, "".join(label) + maybe(rng, 0.5, ".:+"), 0.5, ("()", "[]")), Voice.PROSE)
        elif kind < 0.885:
            yield Run(maybe(rng, 0.15, "123") + rng.choice(words)[:6].upper(), Voice.SMALL_CAPITALS)
        elif kind < 0.915:
            yield from chinese(rng)
        else:
            sign = rng.choice([*abc.PUNCTUATION, *"=-/||¶▪•…", "...", "..."])
            yield Run(sign + (rng.choice(words) if sign in "*-=…#~†" and rng.random() < 0.5 else ""), Voice.PROSE)
        yield WIDE_SPACE if rng.random() < 0.04 else SPACE


def chinese_prose(rng: Random) -> Runs:
    """Running Chinese, with the numbers and Latin words of reports and tables."""
    numbered = rng.choice((0.1, 0.5, 0.9))
    while True:
        yield from chinese(rng)
        yield Run(maybe(rng, 0.12, "***-/+&#~,.;:") + maybe(rng, 0.015, ("www.",)), Voice.PROSE)
        for _ in range(rng.choice((1, 1, 1, 3)) * (rng.random() < numbered)):
            word = rng.choice(vocabulary("english")[1])[:5]
            text = number(rng) if rng.random() < 0.8 else rng.choice((word, word.upper(), word + "@", "/"))
            yield Run(maybe(rng, 0.4, " ") + bracketed(rng, text, 0.12, ("()",)) + maybe(rng, 0.5, "  \t"), Voice.PROSE)


def specimen(rng: Random) -> Runs:
    """Every symbol equally often, as in a chart, so that the rarest are learned too."""
    while True:
        symbol = rng.choice(abc.SYMBOLS[1:-1])
        if symbol in abc.CHINESE_PUNCTUATION + abc.CIRCLED_NUMBERS + abc.SHAPES:
            yield Run(hanzi(rng, 1) + symbol, Voice.CHINESE)
        elif symbol not in abc.UNDERLINES:
            needs_base = symbol in abc.MARKS or rng.random() < 0.6
            base = rng.choice(USUAL_VOWELS + USUAL_CONSONANTS) if needs_base else ""
            after = maybe(rng, 1 if symbol in abc.TIES else 0.3, ascii_lowercase)
            yield Run(base + symbol + after + " ", Voice.PROSE)


def foreign(rng: Random) -> Runs:
    """A script that we do not read, alone or among words that we do."""
    (word,), share = rng.choices(list(SCRIPTS), list(SCRIPTS.values())), rng.choice((0.4, 0.7, 1))
    ours = rng.choice((dictionary, phonetic))(rng)
    while True:
        if rng.random() < share:
            yield from (Run(word(rng) + maybe(rng, 0.15, ",.;"), Voice.FOREIGN), SPACE)
        else:
            yield from (next(ours), next(ours), SPACE)


GENRES: dict[str, Callable[[Random], Runs]] = {
    genre.__name__: genre for genre in (dialect, phonetic, orthography, dictionary, chinese_prose, specimen, foreign)
}
