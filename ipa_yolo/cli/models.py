"""ipa-yolo train, predict and export"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

Overrides = Annotated[list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Ultralytics' keys.")]
Model = Annotated[str, typer.Argument(help="A run folder or its weights; 'ipa' or 'hanzi' for the shipped ones.")]


@contextmanager
def ultralytics_session() -> Iterator[None]:
    """Its log goes to standard error, and its settings are fresh ones that send nothing anywhere."""
    with TemporaryDirectory() as settings:
        os.environ["YOLO_CONFIG_DIR"] = settings
        import logging

        logging.disable(logging.INFO)  # it announces the new settings
        with redirect_stdout(sys.stderr):
            import ipa_yolo.tasks  # noqa: F401, I001 - first, to keep Ultralytics offline
            from ultralytics.utils import SETTINGS

            SETTINGS.update({key: False for key, value in SETTINGS.items() if value is True})
            SETTINGS.update(runs_dir=str(Path("runs").resolve()))
            logging.disable(logging.NOTSET)
            yield


def train(
    recipe: Annotated[str, typer.Argument(help="A recipe's path, or the name of a packaged one.")],
    overrides: Overrides = None,
) -> None:
    """Train a model from a recipe."""
    with ultralytics_session():
        from ipa_yolo.tasks.model import train_recipe
        from ipa_yolo.tasks.recipe import parse_overrides

        folder = train_recipe(recipe, parse_overrides(overrides or ()))
    typer.echo(folder)


def predict(
    model: Model,
    source: Annotated[Path, typer.Argument(help="An image, a PDF or a folder.")],
    overrides: Overrides = None,
) -> None:
    """Print a model's raw output, a line of JSON for each image."""
    output = sys.stdout.buffer
    with ultralytics_session():
        from ipa_yolo.tasks.model import YOLOIPA
        from ipa_yolo.tasks.recipe import parse_overrides

        options = {"verbose": False} | parse_overrides(overrides or ())
        for result in YOLOIPA(model).predict(source, stream=True, **options):
            line = json.dumps({"source": result.path, "predictions": result.summary()}, ensure_ascii=False)
            output.write(line.encode(errors="backslashreplace") + b"\n")


def export(
    model: Model,
    overrides: Overrides = None,
    form: Annotated[str, typer.Option("--format", help="Only onnx.")] = "onnx",
) -> None:
    """Write a model as ONNX: fp32, or with quantize=8 int8."""
    with ultralytics_session():
        from ipa_yolo.tasks.model import YOLOIPA
        from ipa_yolo.tasks.recipe import parse_overrides

        path = YOLOIPA(model).export(**{"format": form} | parse_overrides(overrides or ()))
    typer.echo(path)
