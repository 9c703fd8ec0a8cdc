"""Teach a classifier with a cosine head new characters, without training."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx

from ipa_yolo.errors import UsageError
from ipa_yolo.reader.crops import classify, ink_crop, loose_glyph
from ipa_yolo.reader.inputs import expand
from ipa_yolo.reader.load import load_pages
from ipa_yolo.reader.network import SHIPPED, OnnxNetwork
from ipa_yolo.synth.catalogue import FONT_SUFFIXES
from ipa_yolo.synth.fonts import Face
from ipa_yolo.synth.sheets import clean_glyph
from ipa_yolo.tasks.classify.table import STEPS, Table, attach_table, detach_table, table_rows
from ipa_yolo.tasks.onnx_model import save_onnx

PRIOR = -1.5  # logits below the commonest characters: a book is known to use it, but not how often


def _glyphs(characters: str, sources: Sequence[Path]) -> dict[str, list[np.ndarray]]:
    faces = [Face(path, hanzi=True) for path in sources if path.suffix.lower() in FONT_SUFFIXES]
    files = expand(path for path in sources if path.suffix.lower() not in FONT_SUFFIXES)
    wanted = list(dict.fromkeys("".join(characters.split())))
    if not wanted or (files and len(wanted) > 1):
        raise UsageError(f"'{characters}' is not one character", "Pictures teach one at a time; a font teaches many.")
    pictures = [loose_glyph(page.grey) for file in files for page in load_pages(file)]
    if any(picture.min() == picture.max() == 255 for picture in pictures):
        raise UsageError("One of the pictures is blank")
    glyphs = {}
    for character in wanted:
        drawn = [glyph for face in faces if (glyph := clean_glyph(face, character)) is not None]
        if not drawn and not pictures:
            raise UsageError(f"None of the fonts has {character} (U+{ord(character):04X})")
        glyphs[unicodedata.normalize("NFC", character)] = drawn + pictures
    return glyphs


def taught(network: OnnxNetwork, embeddings: Mapping[str, np.ndarray]) -> tuple[onnx.ModelProto, list[str]]:
    """The model and its classes, after it has seen these examples. A known character moves half-way to them."""
    graph = onnx.load_from_string(network.path.read_bytes())
    if (table := detach_table(graph)) is None:
        raise UsageError(f"{network.path}: only a classifier with a cosine head can take new characters")
    rows = {name: row for row, name in enumerate(dict.fromkeys([*network.names, *embeddings]))}
    added = len(rows) - len(table.rows)
    vectors, prior = np.pad(table.rows, ((0, added), (0, 0))), np.pad(table.prior, (0, added), constant_values=PRIOR)
    for character, own in embeddings.items():
        row = rows[character]
        vectors[row] = table_rows(own.mean(0, keepdims=True) + vectors[row] / STEPS)
        prior[row] = max(prior[row], PRIOR)
    attach_table(graph, Table(vectors, prior))
    return graph, list(rows)


def add_characters(model: str | Path, characters: str, sources: Sequence[Path], output: Path) -> None:
    """Sources are fonts, or pictures of the character."""
    network = OnnxNetwork(model)
    if output.suffix != ".onnx" or output.resolve().parent == SHIPPED["hanzi"].resolve().parent:
        raise UsageError(f"{output}: name a file of your own that ends in .onnx")
    if output.exists() and not output.samefile(network.path):
        raise UsageError(f"{output} exists", f"To add to it, give --model {output} as well.")
    crops = {
        c: np.stack([ink_crop(picture, network.crop_size) for picture in own])
        for c, own in _glyphs(characters, sources).items()
    }
    graph, names = taught(network, {character: classify(network, own)[-1] for character, own in crops.items()})
    output.parent.mkdir(parents=True, exist_ok=True)
    save_onnx(graph, network.task, names, output)
