"""Codes for the symbols that a keyboard lacks: a backslash and two characters, in the manner of Praat."""

import re

from ipa_yolo import alphabet

_TABLES = {
    "Vowels": "as ɑ at ɐ ab ɒ ae æ ef ɛ er ɜ kb ɞ sw ə e- ɘ sr ɚ rh ɤ i- ɨ ic ɪ mt ɯ o- ɵ o/ ø oe œ Oe ɶ ct ɔ u- ʉ "
    "hs ʊ vt ʌ yc ʏ ii ɩ oo ɷ ac ᴀ ec ᴇ i1 ɿ i2 ʅ y1 ʮ y2 ʯ",
    "Consonants": "ng ŋ nj ɲ n. ɳ nc ɴ mj ɱ ?g ʔ 9e ʕ sh ʃ zh ʒ cc ɕ zc ʑ s. ʂ z. ʐ t. ʈ d. ɖ l. ɭ r. ɻ f. ɽ fh ɾ rt ɹ "
    "rc ʀ ri ʁ gs ɡ gc ɢ gf ɣ cf χ bf β ff ɸ tf θ dh ð h- ħ h^ ɦ j- ɟ jc ʝ l- ɬ lz ɮ l~ ɫ yt ʎ vs ʋ ml ɰ ht ɥ wt ʍ "
    "b^ ɓ d^ ɗ j^ ʄ g^ ɠ n; ȵ t; ȶ d; ȡ l; ȴ ts ʦ dz ʣ tc ʨ dc ʥ",
    "Tones and signs": "t5 ˥ t4 ˦ t3 ˧ t2 ˨ t1 ˩ s5 ꜒ s4 ꜓ s3 ꜔ s2 ꜕ s1 ꜖ c1 ꜀ c2 ꜁ c3 ꜂ c4 ꜃ c5 ꜄ c6 ꜅ c7 ꜆ c8 ꜇ "
    "`` ʻ ap ʼ '1 ˈ '2 ˌ :f ː .f ˑ hr ˞ [] □",
    "Marks, after their letter": "'^ \u0301 `^ \u0300 ^^ \u0302 v^ \u030c -^ \u0304 ~^ \u0303 :^ \u0308 "
    "0^ \u030a N^ \u0306 |^ \u030d cn \u031a li \u0361 0v \u0325 |v \u0329 .v \u0323 :v \u0324 ~v \u0330 Nv \u032a "
    "nv \u032f c, \u0327 u1 \u0332 u2 \u0333",
}
GROUPS = {title: dict(zip(table.split()[::2], table.split()[1::2], strict=True)) for title, table in _TABLES.items()}
GROUPS["Raised and lowered, as in \\^213"] = {
    sign + plain: small
    for sign, table in (("^", alphabet.RAISED), ("_", alphabet.LOWERED))
    for small, plain in table.items()
    if plain.isascii()
}
CODES = {code: symbol for group in GROUPS.values() for code, symbol in group.items()}
_CODE = re.compile(r"\\(?:([\^_])([0-9]+)|(\\)|(..))")


def _symbols(match: re.Match[str]) -> str:
    sign, digits, backslash, code = match.groups()
    return "".join(CODES[sign + digit] for digit in digits) if sign else backslash or CODES.get(code, match[0])


def typed(text: str) -> str:
    """The text with its codes replaced. Two backslashes stand for one."""
    return _CODE.sub(_symbols, text)
