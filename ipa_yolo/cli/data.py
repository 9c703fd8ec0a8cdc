"""ipa-yolo data ..."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import emit, progress, report_dataset, say
from ipa_yolo.cli.options import ModelOption, NewFolder, PagesOption, page_numbers
from ipa_yolo.errors import UsageError

app = typer.Typer(no_args_is_help=True, help="Make and check datasets.", rich_markup_mode=None)
Data = Annotated[str, typer.Argument(help="A data.yaml, or its folder.")]


@app.command()
def synth(
    output: NewFolder,
    data: Annotated[str, typer.Argument(help="A data.yaml that describes rendered text, or a packaged one.")] = "ipa",
    count: Annotated[int | None, typer.Option(min=1, help="Training images; a tenth as many validate.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="In place of the dataset's own.")] = None,
    width: Annotated[int, typer.Option(min=128, max=4096, help="Of an image, which is half as high.")] = 320,
) -> None:
    """Render a labelled dataset to disk."""
    from ipa_yolo.data.dataset import open_dataset
    from ipa_yolo.data.store import store_rendered

    dataset = open_dataset(data)
    if dataset.render is None:
        raise UsageError(f"{dataset.path}: there is no 'render' section")
    if seed is not None:
        dataset = replace(dataset, render=dataset.render.model_copy(update={"seed": seed}))
    report_dataset(output, store_rendered(output, dataset, count, width, progress))


@app.command("import")
def import_(
    source: Annotated[Path, typer.Argument(help="A file or a folder.")],
    output: NewFolder,
    images: Annotated[Path | None, typer.Option(help="The folder with the images that a JSON file names.")] = None,
    pages: PagesOption = None,
    model: ModelOption = None,
) -> None:
    """Bring labelled data into the dataset convention.

    Takes a Label Studio or COCO JSON file, a YOLO folder, born-digital PDFs, pages with NAME.gt.txt, MNIST's idx
    files, CASIA .gnt files, a folder of images for each class, or unlabelled pictures or sheets of handwriting.
    """
    from ipa_yolo.data.importers import import_dataset
    from ipa_yolo.data.importers.source import Source

    found = Source(source, images, page_numbers(pages), model, progress)
    boxes = import_dataset(found, output)
    for note in found.notes:
        say(note)
    report_dataset(output, boxes)


@app.command()
def check(data: Data) -> None:
    """Name each fault of a dataset by file and line."""
    from ipa_yolo.data.check import faults_of
    from ipa_yolo.data.dataset import open_dataset

    if faults := list(faults_of(open_dataset(data), progress)):
        emit("\n".join(faults))
        raise UsageError(f"{data}: {len(faults)} fault{'s' * (len(faults) > 1)}")
    say("No faults.")


@app.command()
def stats(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The page of pictures.")] = Path("ipa-yolo-stats.html"),
) -> None:
    """Count the boxes of each class, and write a page with pictures of each."""
    from ipa_yolo.alphabet import shown
    from ipa_yolo.data.dataset import open_dataset
    from ipa_yolo.data.stats import Stats
    from ipa_yolo.files import replacing

    if output.suffix.lower() not in (".html", ".htm") or not output.parent.is_dir():
        raise UsageError(f"{output}: name a file that ends in .html, in a folder that exists")
    counted = Stats(open_dataset(data), progress)
    rows: list[tuple[str, list]] = [
        ("", list(counted.images)),
        ("images", list(counted.images.values())),
        *counted.rows(),
    ]
    emit("\n".join("".join(f"{value:>8}" for value in values) + f"  {shown(name)}" for name, values in rows))
    with replacing(output) as partial:
        partial.write_text(counted.html(), encoding="utf-8")
    say(f"Wrote {output}, with pictures of each class.")


@app.command()
def split(
    data: Data,
    output: NewFolder,
    val: Annotated[float, typer.Option(min=0, max=1, help="The share of the images to validate on.")] = 0.1,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share to test on.")] = 0.0,
    seed: int = 0,
    by_book: Annotated[bool, typer.Option("--by-book", help="Keep each book on one side.")] = False,
) -> None:
    """Copy a dataset with new splits. A page and its copies stay on one side."""
    from ipa_yolo.data.dataset import open_dataset
    from ipa_yolo.data.split import split_dataset

    report_dataset(
        output, split_dataset(open_dataset(data), output, {"val": val, "test": test}, seed, by_book, progress)
    )
