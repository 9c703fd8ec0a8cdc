"""ipa-yolo read"""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import ModelOption, emit, say
from ipa_yolo.errors import InputError, UsageError, nearest
from ipa_yolo.files import replacing


def _page_numbers(text: str) -> list[range]:
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", part.strip())
        span = match and range(int(match[1]), int(match[3] or (sys.maxsize if match[2] else match[1])) + 1)
        if not span or span.start < 1:
            raise UsageError(f"--pages {text}: not a list of pages", "Count from 1, as in 3-9 or 1,4,12-.")
        spans.append(span)
    return spans


def read(
    inputs: Annotated[list[Path], typer.Argument(help="PNG, JPEG, TIFF or PDF files, or folders.", readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write DIR/STEM.txt, not to the screen.")
    ] = None,
    formats: Annotated[str, typer.Option("--format", "-f", help="txt, json, or both with a comma.")] = "txt",
    model: ModelOption = None,
    pages: Annotated[str | None, typer.Option(help="Only these pages of each file, as in 3-9 or 1,4,12-.")] = None,
) -> None:
    """Read pages into text."""
    from ipa_yolo.formats import FORMATS
    from ipa_yolo.reader.inputs import expand, output_stems
    from ipa_yolo.reader.reader import Reader

    names = list(dict.fromkeys(name.strip().lower() for name in formats.split(",")))
    if unknown := [name for name in names if name not in FORMATS]:
        raise UsageError(f"Unknown format '{unknown[0]}'", nearest(unknown[0], FORMATS))
    if output is None and len(names) > 1:
        raise UsageError("Standard output takes one format", "Name a folder with -o.")
    if output and output.exists() and not output.is_dir():
        raise UsageError(f"{output} is not a folder")
    chosen, numbers = [FORMATS[name] for name in names], None if pages is None else _page_numbers(pages)
    files = expand(inputs)
    stems = output_stems(files, output or Path(), [form.suffix for form in chosen])
    written = 0
    for stem, result in zip(stems, Reader(model).read_all(files, numbers), strict=True):
        if isinstance(result, InputError):
            say(result)
            continue
        if output is None:
            emit((chosen[0].separator if written else b"") + chosen[0].write(result))
        else:
            output.mkdir(parents=True, exist_ok=True)
            for form in chosen:
                with replacing(output / (stem + form.suffix)) as partial:
                    partial.write_bytes(form.write(result))
            say(f"{result.source} -> {output / stem}{','.join(form.suffix for form in chosen)}")
        written += 1
    raise typer.Exit(int(written < len(files)))
