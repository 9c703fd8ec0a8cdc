"""The accuracy of a classifier on the boxes of a dataset. Classes are matched by name."""

from collections import Counter
from typing import Any

from ipa_yolo.data.dataset import Split
from ipa_yolo.evaluate.text import commonest, rate
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.reader.network import Network


def evaluate_crops(network: Network, samples: Split) -> dict[str, Any]:
    """A box whose class the model lacks counts as wrong."""
    boxes, right, in_five, confusions = Counter[str](), Counter[str](), 0, Counter[tuple[str, str]]()
    for sample in map(samples.__getitem__, range(len(samples))):
        if not sample.symbols:
            continue
        classes = classify(network, cut_crops(sample.image, sample.boxes, network.crop_size))[0]
        for truth, row in zip(sample.symbols, classes[:, :5].tolist(), strict=True):
            guesses = [network.names[index] for index in row]
            boxes[truth] += 1
            in_five += truth in guesses
            if guesses[0] == truth:
                right[truth] += 1
            else:
                confusions[truth, guesses[0]] += 1
    return {
        "boxes": boxes.total(),
        "accuracy_top1": rate(right.total(), boxes.total()),
        "accuracy_top5": rate(in_five, boxes.total()),
        "confusions": commonest(confusions),
        "classes": {name: {"boxes": count, "accuracy": right[name] / count} for name, count in sorted(boxes.items())},
    }
