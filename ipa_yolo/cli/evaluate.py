"""ipa-yolo eval"""

import json
from collections.abc import Iterator
from typing import Annotated, Any

import typer

from ipa_yolo import alphabet
from ipa_yolo.cli.messages import emit, say
from ipa_yolo.cli.models import ultralytics_session
from ipa_yolo.cli.options import ModelOption, SplitOption
from ipa_yolo.errors import InputError

_CLASSES = 40
_RATES = {
    "cer": "character error rate",
    "wer": "word error rate",
    "accuracy_top1": "accuracy",
    "accuracy_top5": "accuracy, best of five",
    "precision": "precision",
    "recall": "recall",
    "map50": "mAP50",
    "map50_95": "mAP50-95",
    "accuracy_large": "accuracy, large glyphs",
    "accuracy_small": "accuracy, small glyphs",
    "legibility": "legibility",
    "legibility_source": "legibility, source font",
}
_DISTANCES = {"kid": "KID", "kid_source": "KID, source font", "kid_hand": "KID, the hand itself"}


def _percent(rate: float | None) -> str:
    return f"{'-':>8}" if rate is None else f"{rate:8.2%}"


def _shown(symbol: str) -> str:
    return alphabet.shown(symbol) or "(nothing)"


def _table(report: dict[str, Any]) -> Iterator[str]:
    yield from (f"{title:24}{_percent(report[key])}" for key, title in _RATES.items() if key in report)
    yield from (f"{title:24}{report[key]:8.3f}" for key, title in _DISTANCES.items() if key in report)
    if report.get("confusions"):
        yield "\n   count  printed -> read"
        yield from (f"{c['count']:8}  {_shown(c['truth'])} -> {_shown(c['read'])}" for c in report["confusions"])
    if "files" in report:
        yield "\n     CER     WER  file"
        yield from (f"{_percent(row['cer'])}{_percent(row['wer'])}  {name}" for name, row in report["files"].items())
    if "classes" in report:
        yield "\n   boxes  accuracy  class"
        rows = sorted(report["classes"].items(), key=lambda item: (item[1]["accuracy"] - 1) * item[1]["boxes"])
        yield from (f"{row['boxes']:8}  {_percent(row['accuracy'])}  {_shown(name)}" for name, row in rows[:_CLASSES])
        if len(rows) > _CLASSES:
            yield f"These classes have the most errors. --json has all {len(rows)}."


def evaluate(
    data: Annotated[str, typer.Argument(help="Pages with NAME.gt.txt beside them, or a dataset.")],
    model: ModelOption = None,
    split: SplitOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with rates as fractions.")] = False,
) -> None:
    """Measure the errors of a model."""
    from ipa_yolo.data.dataset import is_dataset, open_dataset
    from ipa_yolo.data.transcribed import required_pages
    from ipa_yolo.evaluate.reading import evaluate_dataset, evaluate_pages
    from ipa_yolo.reader.network import Networks
    from ipa_yolo.reader.reader import Reader

    networks, failures = Networks(model), list[InputError]()
    if generator := networks.own.get("generate"):
        with ultralytics_session():
            from ipa_yolo.tasks.generate.measures import evaluate_generator

            report = evaluate_generator(generator, open_dataset(data))
    elif is_dataset(data):
        dataset = open_dataset(data)
        report = evaluate_dataset(networks, dataset.split(split or dataset.usual_split))
    else:
        report = evaluate_pages(Reader(networks), required_pages(data), failures.append)
    emit(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(_table(report)))
    for failure in failures:
        say(failure)
    raise typer.Exit(int(bool(failures)))
