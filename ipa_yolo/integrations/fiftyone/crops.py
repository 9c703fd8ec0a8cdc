"""The samples for a classifier's errors: one for each box."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import Image

from ipa_yolo import alphabet
from ipa_yolo.evaluate.lines import Mistake
from ipa_yolo.integrations.fiftyone.samples import Document, picture
from ipa_yolo.integrations.fiftyone.scores import scores
from ipa_yolo.integrations.fiftyone.sources import Model, Unit
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.sample import Sample

_SIDE = 64


def crop_samples(unit: Unit, models: Sequence[Model], _folder: Path, pictures: Path) -> Iterator[Document]:
    sample = unit.truth()
    if not isinstance(sample, Sample) or not sample.symbols:
        return
    answers = {}
    for model in models:
        crops = cut_crops(sample.image, sample.boxes, model.network.crop_size)
        classes, likelihoods = classify(model.network, crops)[:2]
        answers[model.name] = [model.network.names[index] for index in classes[:, 0]], likelihoods[:, 0].tolist()
    for row, (label, crop) in enumerate(zip(sample.labels, cut_crops(sample.image, sample.boxes, _SIDE), strict=True)):
        Image.fromarray(crop).save(path := pictures / f"{row + 1}.png", compress_level=1)
        texts = {f"{model}_text": alphabet.shown(names[row]) for model, (names, _) in answers.items()}
        mistakes = {
            model: [Mistake(label.symbol, names[row], [0, 0, 1, 1], sure[row], 0)] * (names[row] != label.symbol)
            for model, (names, sure) in answers.items()
        }
        to_page = [label.right - label.left, 0, label.left, 0, label.bottom - label.top, label.top]
        place = {"page": unit.name, "line": row + 1, "_to_page": to_page, "truth_text": alphabet.shown(label.symbol)}
        yield picture(path, _SIDE, _SIDE) | place | texts | scores(mistakes, 1, (0, 0, 1, 1))
