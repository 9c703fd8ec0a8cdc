"""Adapt both models, and keep each only if it reads no worse than before."""

import json
import shutil
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ipa_yolo.data.dataset import is_dataset, open_dataset
from ipa_yolo.data.transcribed import align_file, required_pages
from ipa_yolo.errors import UsageError
from ipa_yolo.files import check_unused, new_folder
from ipa_yolo.reader.network import BOOK_HANZI, SHIPPED, Models
from ipa_yolo.reader.reader import Reader
from ipa_yolo.sample import Sample
from ipa_yolo.tasks.adapt.book import Book
from ipa_yolo.tasks.adapt.detector import as_shown, tune_detector
from ipa_yolo.tasks.adapt.hanzi import tune_hanzi
from ipa_yolo.tasks.checkpoint import load_checkpoint, save_checkpoint


@dataclass
class Outcome:
    """Errors are counted in characters, on lines that took no part in the training."""

    lines: int
    characters: int
    errors_before: int
    errors_after: int
    new_symbols: list[str]
    hanzi: int
    rejected: dict[str, int]  # the errors with each tuned model that was not kept


def _samples(data: str | Path, reader: Reader, say: Callable[[str], None]) -> Iterator[Sample]:
    if is_dataset(data):
        yield from (entry.sample for entry in open_dataset(data).entries() if entry.split != "test")
        return
    for file, transcription in required_pages(data).items():
        pages = list(align_file(reader, file, transcription))
        say(f"{file}: {sum(p.aligned for p in pages)} of {sum(p.characters for p in pages)} characters aligned.")
        yield from (page.sample for page in pages)


def adapt(
    data: str | Path,
    output: Path,
    model: Models = None,
    minutes: float = 4,
    device: str | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> Outcome:
    check_unused(output)
    reader = Reader(model)
    detector, classifier = reader.networks.detector, reader.networks.classifier
    if not (weights := detector.weights).is_file():
        raise UsageError(f"{detector.path}: adapting needs its weights, {weights.name}, beside it")
    book = Book(_samples(data, reader, say))
    before = book.errors(reader)
    count = before.confusions.total()
    outcome = Outcome(sum(len(page.lines) for page in book.held_out), before.characters, count, count, [], 0, {})

    def is_kept(name: str, *models: Path) -> bool:
        errors = book.errors(Reader(models)).confusions.total()
        if errors > outcome.errors_after:
            outcome.rejected[name] = errors
        outcome.errors_after = min(errors, outcome.errors_after)
        return name not in outcome.rejected

    pages = [as_shown(reader.recogniser, sample) for sample in book.training]
    with new_folder(output) as folder, TemporaryDirectory() as scratch:
        run, hanzi, onnx, chosen = Path(scratch, "run"), Path(scratch, BOOK_HANZI), detector.path, classifier.path
        new = tune_detector(weights, pages, run, minutes, device)
        if is_kept("detector", run / "weights/best.pt", chosen):
            weights, onnx, outcome.new_symbols = run / "weights/best.pt", run / "weights/best_int8.onnx", new
        if (taught := tune_hanzi(classifier, pages, hanzi)) and is_kept("hanzi classifier", onnx, hanzi):
            chosen, outcome.hanzi = hanzi, taught
        (folder / "weights").mkdir()
        save_checkpoint(folder / "weights/best.pt", load_checkpoint(weights)[0], {"task": "detect", "data": "ipa"})
        shutil.copyfile(onnx, folder / "weights/best_int8.onnx")
        if chosen.parent != SHIPPED["hanzi"].parent:
            shutil.copyfile(chosen, folder / "weights" / BOOK_HANZI)
        (folder / "adapt.json").write_text(json.dumps(asdict(outcome), ensure_ascii=False, indent=1), encoding="utf-8")
    return outcome
