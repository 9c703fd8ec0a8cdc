"""Word lists for the prose of glosses."""

from functools import cache
from pathlib import Path

from ipa_yolo.alphabet import decompose
from ipa_yolo.errors import SetupError

# Debian package and file for each language.
WORD_LISTS = {
    "english": ("wamerican", Path("/usr/share/dict/american-english")),
    "french": ("wfrench", Path("/usr/share/dict/french")),
    "spanish": ("wspanish", Path("/usr/share/dict/spanish")),
}
# A word list holds each word once, but running text is half made of these.
SHORT_WORDS = {
    "english": "the the of of a a to to in and is it for or on as be by I if all will with that he she we "
    "not at from an one off who itʼs Iʼll In It If Is",
    "french": "de de la la le les un une à à et en du des il Il ne se où ou qui que est au lʼeau lʼun dʼun "
    "sʼil quʼil sur pour pas été là ça",
    "spanish": "de de la el el y y en los las un al del que se lo con por él sí más o a",
}


@cache
def vocabulary(language: str) -> tuple[list[str], list[str]]:
    """The language's short words and all its words, with accents as separate marks."""
    package, path = WORD_LISTS[language]
    if not path.is_file():
        raise SetupError(f"The word list {path} ({package}) is missing", "Run: ipa-yolo setup")
    words = decompose(path.read_text(encoding="utf-8")).split()
    short = decompose(SHORT_WORDS[language]).split()
    return short, [word for word in words if len(word) < 11 and "'" not in word]
