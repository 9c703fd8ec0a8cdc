"""Character and word error rates."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz.distance import Levenshtein

COMMONEST = 20


def _characters(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).split())


def rate(count: float, total: float) -> float | None:
    return count / total if total else None


def commonest(confusions: Counter[tuple[str, str]]) -> list[dict[str, Any]]:
    return [
        {"truth": truth, "read": read, "count": count} for (truth, read), count in confusions.most_common(COMMONEST)
    ]


@dataclass
class TextErrors:
    """Edit distances in reading order. Characters are code points after NFD, without white space."""

    characters: int = 0
    words: int = 0
    word_errors: int = 0
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, truth: str, reading: str) -> None:
        wanted, found = _characters(truth), _characters(reading)
        self.characters += len(wanted)
        for edit in Levenshtein.editops(wanted, found):
            printed = "" if edit.tag == "insert" else wanted[edit.src_pos]
            self.confusions[printed, "" if edit.tag == "delete" else found[edit.dest_pos]] += 1
        true_words, words = (unicodedata.normalize("NFC", text).split() for text in (truth, reading))
        self.words += len(true_words)
        self.word_errors += Levenshtein.distance(true_words, words)

    def report(self) -> dict[str, Any]:
        return {
            "cer": rate(self.confusions.total(), self.characters),
            "wer": rate(self.word_errors, self.words),
            "characters": self.characters,
            "words": self.words,
            "confusions": commonest(self.confusions),
        }
