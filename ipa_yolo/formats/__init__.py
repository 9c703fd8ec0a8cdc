"""The output formats, one writer a file."""

from collections.abc import Callable
from typing import NamedTuple

from ipa_yolo.document import Document
from ipa_yolo.formats import json, txt


class Format(NamedTuple):
    suffix: str
    write: Callable[[Document], bytes]
    separator: bytes  # between documents on standard output


FORMATS = {"txt": Format(".txt", txt.write, b"\f"), "json": Format(".json", json.write, b"")}
