"""ipa-yolo data ..."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import say
from ipa_yolo.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="Make datasets.", rich_markup_mode=None)
Output = Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")]


@app.command()
def synth(
    output: Output,
    data: Annotated[str, typer.Argument(help="A data.yaml that describes rendered text, or a packaged one.")] = "ipa",
    count: Annotated[int | None, typer.Option(min=1, help="Training images; a tenth as many validate.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="In place of the dataset's own.")] = None,
    width: Annotated[int, typer.Option(min=128, max=4096, help="Of an image, which is half as high.")] = 320,
) -> None:
    """Render a labelled dataset to disk."""
    from ipa_yolo.data.dataset import open_dataset
    from ipa_yolo.data.store import store_dataset

    dataset = open_dataset(data)
    if dataset.render is None:
        raise UsageError(f"{dataset.path}: there is no 'render' section")
    if seed is not None:
        dataset = replace(dataset, render=dataset.render.model_copy(update={"seed": seed}))
    counts = {"train": count, "val": count and max(1, count // 10)}
    splits = {name: dataset.split(name, width) for name in counts}
    samples = ((name, split[i]) for name, split in splits.items() for i in range(counts[name] or len(split)))
    _report(output, store_dataset(output, samples, dataset.names))


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(help="MNIST's idx files, CASIA .gnt files, or a folder for each class.")],
    output: Output,
) -> None:
    """Bring labelled pictures of glyphs into the dataset convention."""
    from ipa_yolo.data.importers import import_dataset

    _report(output, import_dataset(source, output))


def _report(output: Path, boxes: dict[str, int]) -> None:
    say(f"Wrote {output / 'data.yaml'}: " + ", ".join(f"{count} boxes in {split}" for split, count in boxes.items()))
