"""The samples for generators: the source, what each made of it, and the real hand."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from ipa_yolo.data.dataset import Dataset
from ipa_yolo.evaluate.lines import Mistake
from ipa_yolo.handwriting.glyphs import font_glyphs, hand_glyphs, source_face
from ipa_yolo.integrations.fiftyone.samples import Document, picture
from ipa_yolo.integrations.fiftyone.scores import scores
from ipa_yolo.integrations.fiftyone.sources import Model, Unit
from ipa_yolo.tasks.generate.measures import HELD_OUT, character_sets, generated, recognised

_SIDE = 96


def hand_samples(
    dataset: Dataset, unit: Unit, models: Sequence[Model], _folder: Path, pictures: Path
) -> Iterator[Document]:
    fonts = [model.network.metadata["font"] for model in models]
    characters = "".join(c for c in character_sets(fonts[0])[1] if all(c in source_face(f).characters for f in fonts))
    made = {
        model.name: generated(model.network, font_glyphs(source_face(font), characters, model.network.crop_size))
        for model, font in zip(models, fonts, strict=True)
    }
    read = {name: recognised(own) for name, own in made.items()}
    sources, hand = (
        font_glyphs(source_face(fonts[0]), characters, _SIDE),
        hand_glyphs(dataset.split("val"), _SIDE, HELD_OUT),
    )
    for row, character in enumerate(characters):
        parts = [
            sources[row],
            *(cv2.resize(own[row], (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC) for own in made.values()),
        ]
        strip = np.pad(np.hstack([*parts, hand[row % len(hand)]]), ((0, _SIDE // 3), (0, 0)), constant_values=255)
        Image.fromarray(strip).save(path := pictures / f"{row + 1}.png", compress_level=1)
        mistakes = {
            name: [Mistake(character, own[row], [place * _SIDE, 0, (place + 1) * _SIDE, _SIDE], 0, 0)]
            * (own[row] != character)
            for place, (name, own) in enumerate(read.items(), 1)
        }
        fields = {"page": unit.name, "line": row + 1, "truth_text": character, "_to_page": [1, 0, row, 0, 1, 0]}
        fields |= {f"{name}_text": own[row] for name, own in read.items()}
        yield (
            picture(path, strip.shape[1], len(strip)) | fields | scores(mistakes, 1, (0, 0, strip.shape[1], len(strip)))
        )
