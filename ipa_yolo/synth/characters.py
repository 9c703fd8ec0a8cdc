"""Named sets of hanzi."""

from contextlib import suppress
from functools import cache
from itertools import product

from ipa_yolo import alphabet

_CODES = {
    "common": ("gb2312", range(0xB0, 0xD8)),
    "gb2312": ("gb2312", range(0xB0, 0xF8)),
    "big5-common": ("big5", range(0xA4, 0xC7)),
}
_BLOCKS = {
    "cjk": [range(0x4E00, 0xA000)],
    "extension-a": [range(0x3400, 0x4DC0)],
    "later-extensions": [range(0x20000, 0x2F800), range(0x30000, 0x33480)],
}
SETS = (*_CODES, *_BLOCKS)


@cache
def character_set(name: str) -> str:
    """The characters of a named set; any other text stands for its own characters."""
    if name in _BLOCKS:
        return "".join(chr(code) for block in _BLOCKS[name] for code in block)
    if name not in _CODES:
        return "".join(dict.fromkeys("".join(name.split())))
    encoding, rows = _CODES[name]
    characters = []
    for code in product(rows, range(0x40, 0xFF)):
        with suppress(UnicodeDecodeError):  # the tables have gaps
            characters.append(bytes(code).decode(encoding))
    return "".join(filter(alphabet.is_hanzi, characters))
