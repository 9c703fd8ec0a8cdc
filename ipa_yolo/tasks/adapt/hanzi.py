"""Teach the classifier the hanzi of a book."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from ipa_yolo import alphabet
from ipa_yolo.reader.crops import classify, cut_crops
from ipa_yolo.reader.network import OnnxNetwork
from ipa_yolo.sample import Sample
from ipa_yolo.tasks.classify.add import taught
from ipa_yolo.tasks.onnx_model import save_onnx


def tune_hanzi(network: OnnxNetwork, pages: list[Sample], output: Path) -> int:
    """Returns the number of characters that it was taught. With none, nothing is written."""
    embeddings = defaultdict(list)
    for page in pages:
        if rows := [
            row
            for row, symbol in enumerate(page.symbols)
            if alphabet.is_hanzi(symbol) and symbol != alphabet.UNREAD_HANZI
        ]:
            found = classify(network, cut_crops(page.image, page.boxes[rows], network.crop_size))
            for row, embedding in zip(rows, found[-1], strict=True):
                embeddings[page.symbols[row]].append(embedding)
    if embeddings:
        graph, names = taught(network, {character: np.stack(own) for character, own in embeddings.items()})
        save_onnx(graph, network.task, names, output)
    return len(embeddings)
