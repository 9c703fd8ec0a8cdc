"""CASIA's .gnt files of handwritten characters."""

import struct
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import numpy as np

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.loose import Glyph, sheets
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import UsageError

_HEADER = struct.Struct("<I2sHH")  # bytes in the record, GBK code, width, height


def _glyphs(path: Path, split: str | None) -> Iterator[Glyph]:
    left = path.stat().st_size
    if not left:
        raise UsageError(f"{path}: the file is empty")
    with path.open("rb") as file:
        for number in count(1):
            if not left:
                return
            if left < _HEADER.size:
                raise UsageError(f"{path}: the file is truncated in record {number}")
            size, code, width, height = _HEADER.unpack(file.read(_HEADER.size))
            if size != _HEADER.size + width * height or not width * height:
                raise UsageError(f"{path}: not a .gnt file, or damaged in record {number}")
            if (left := left - size) < 0:
                raise UsageError(f"{path}: the file is truncated in record {number}")
            label = code.strip(b"\0").decode("gb18030", "replace")
            if len(label) != 1 or label == "\ufffd" or not label.isprintable():
                raise UsageError(f"{path}: the label {code.hex()} of record {number} is no GBK character")
            yield Glyph(np.frombuffer(file.read(width * height), np.uint8).reshape(height, width), label, split)


def gnt_files(source: Source) -> Iterator[Entry] | None:
    files = source.files(".gnt")
    return sheets(glyph for file in files for glyph in _glyphs(file, source.split_of(file))) if files else None
