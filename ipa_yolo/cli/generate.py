"""ipa-yolo generate"""

import os
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import report_dataset, say
from ipa_yolo.errors import UsageError


def generate(
    text: Annotated[str, typer.Argument(help="The text, or a file that holds it.")],
    model: Annotated[str, typer.Option(metavar="PATH", help="A generator's run folder or weights.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="OUT.png, or with --dataset a new folder.")],
    vertical: Annotated[bool, typer.Option("--vertical", help="In columns from the right.")] = False,
    length: Annotated[int, typer.Option(min=1, max=1000, help="Characters in a line or column.")] = 20,
    dataset: Annotated[
        bool, typer.Option("--dataset", help="Write each different character as a labelled box.")
    ] = False,
) -> None:
    """Write text in a hand."""
    from PIL import Image

    from ipa_yolo.data.store import store_dataset
    from ipa_yolo.files import read_text, replacing
    from ipa_yolo.handwriting.writer import Writer

    if os.path.isfile(text):
        text = read_text(Path(text))
    elif text.endswith(".txt") and "\n" not in text:
        raise UsageError(f"{text}: no such file")
    if dataset:
        return report_dataset(output, store_dataset(output, Writer(model).sheets(text)))
    if output.suffix.lower() != ".png":
        raise UsageError(f"{output}: name a file that ends in .png")
    page = Writer(model).page(text, length, vertical)
    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as partial:
        Image.fromarray(page.image).save(partial, "PNG", compress_level=3)
    say(f"Wrote {output}: {len(page.symbols)} characters")
