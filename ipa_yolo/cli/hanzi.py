"""ipa-yolo hanzi ..."""

from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import say
from ipa_yolo.cli.models import ultralytics_session

app = typer.Typer(no_args_is_help=True, help="Change the hanzi that the reader knows.", rich_markup_mode=None)


@app.command()
def add(
    characters: Annotated[str, typer.Argument(help="The characters to add.")],
    sources: Annotated[list[Path], typer.Argument(help="Fonts that have them, or a few crops of one character.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The new model, NAME.onnx.")],
    model: Annotated[str, typer.Option(metavar="PATH", help="The classifier to start from.")] = "hanzi",
) -> None:
    """Add characters from a font or a few crops, without training."""
    with ultralytics_session():
        from ipa_yolo.tasks.classify.add import add_characters

        add_characters(model, characters, sources, output)
    say(f"Wrote {output}. Read with it: ipa-yolo read --model {output} ...")
