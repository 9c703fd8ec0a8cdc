"""Score the reader on transcribed pages or on a dataset of boxes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ipa_yolo import alphabet
from ipa_yolo.data.dataset import Split
from ipa_yolo.data.lines import true_page
from ipa_yolo.errors import InputError
from ipa_yolo.evaluate.boxes import BoxErrors
from ipa_yolo.evaluate.crops import evaluate_crops
from ipa_yolo.evaluate.text import TextErrors
from ipa_yolo.files import read_text
from ipa_yolo.reader.load import PageImage
from ipa_yolo.reader.network import Networks
from ipa_yolo.reader.reader import Reader


def evaluate_pages(reader: Reader, pages: dict[Path, Path], failed: Callable[[InputError], None]) -> dict[str, Any]:
    """A page that cannot be read is reported to `failed`, and counts as wholly wrong."""
    truths = {page: read_text(truth) for page, truth in pages.items()}
    total, files = TextErrors(), {}
    for page, result in zip(pages, reader.read_all(pages), strict=True):
        if isinstance(result, InputError):
            failed(result)
        own = TextErrors()
        for errors in (own, total):
            errors.add(truths[page], "" if isinstance(result, InputError) else result.text)
        files[str(page)] = {key: own.report()[key] for key in ("cer", "wer")}
    return total.report() | {"files": files}


def evaluate_dataset(networks: Networks, samples: Split) -> dict[str, Any]:
    """A classifier on its own is scored on the true boxes; otherwise the whole reader is."""
    if list(networks.own) == ["classify"]:
        return evaluate_crops(networks.classifier, samples)
    reader, text, boxes = Reader(networks), TextErrors(), BoxErrors()
    for index in range(len(samples)):
        sample = samples[index]
        page = reader.read_page(PageImage(1, sample.image))
        text.add(*alphabet.comparable(true_page(sample).text, page.text))
        boxes.add(sample, page.glyphs)
    return text.report() | boxes.report()
