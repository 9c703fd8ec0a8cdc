"""MNIST's idx files, plain or gzipped, with their own split."""

import gzip
import math
import re
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.loose import Glyph, sheets
from ipa_yolo.data.importers.source import Source
from ipa_yolo.errors import UsageError

MAX_BYTES = 1 << 30
_NAME = re.compile(r"(train|t10k)-(images|labels)[-.]idx[13]-ubyte(\.gz)?", re.IGNORECASE)
_SPLITS = {"train": "train", "t10k": "test"}


def _read_idx(path: Path, dimensions: int, kind: str) -> np.ndarray:
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            magic, *shape = struct.unpack(f">{1 + dimensions}I", file.read(4 + 4 * dimensions))
            if magic != 0x800 + dimensions or not all(shape):
                raise UsageError(f"{path}: not an idx file of {kind}")
            if (size := math.prod(shape)) > MAX_BYTES:
                raise UsageError(f"{path}: its header announces more than {MAX_BYTES >> 30} GB")
            body = file.read(size + 1)
    except (EOFError, struct.error) as error:
        raise UsageError(f"{path}: the file is truncated") from error
    except (gzip.BadGzipFile, zlib.error) as error:
        raise UsageError(f"{path}: the file is damaged ({error})") from error
    if len(body) != size:
        raise UsageError(f"{path}: the file is {'truncated' if len(body) < size else 'longer than its header says'}")
    return np.frombuffer(body, np.uint8).reshape(shape)


def _glyphs(folder: Path, files: dict[tuple[str, str], Path]) -> Iterator[Glyph]:
    if missing := [f"{part}-{kind}" for part in _SPLITS for kind in ("images", "labels") if (part, kind) not in files]:
        raise UsageError(f"{folder}: the idx file of {missing[0]} is missing")
    for part, split in _SPLITS.items():
        image_file, label_file = files[part, "images"], files[part, "labels"]
        images, labels = _read_idx(image_file, 3, "images"), _read_idx(label_file, 1, "labels")
        if len(labels) != len(images):
            raise UsageError(f"{label_file}: {len(labels)} labels for the {len(images)} images of {image_file.name}")
        if labels.max() > 9:
            raise UsageError(f"{label_file}: label {labels.argmax() + 1} is {labels.max()}, which is no digit")
        yield from (Glyph(255 - image, str(label), split) for image, label in zip(images, labels, strict=True))


def mnist_files(source: Source) -> Iterator[Entry] | None:
    folder = source.path.parent if _NAME.fullmatch(source.path.name) and source.path.is_file() else source.path
    matches = ((_NAME.fullmatch(file.name), file) for file in sorted(folder.glob("*")) if file.is_file())
    files = {(match[1].lower(), match[2].lower()): file for match, file in matches if match}
    return sheets(_glyphs(folder, files)) if files else None
