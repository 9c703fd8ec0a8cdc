"""ipa-yolo read"""

from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.cli.messages import emit, say
from ipa_yolo.cli.options import ModelOption, PagesOption, page_numbers
from ipa_yolo.errors import InputError, UsageError


def read(
    inputs: Annotated[list[Path], typer.Argument(help="PNG, JPEG, TIFF or PDF files, or folders.", readable=False)],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write DIR/STEM.txt, not to the screen.")
    ] = None,
    formats: Annotated[
        str,
        typer.Option("--format", "-f", help="With commas: txt, json, tsv, xlsx, cldf, hocr, alto, page, pdf, html."),
    ] = "txt",
    model: ModelOption = None,
    pages: PagesOption = None,
    long: Annotated[
        bool, typer.Option("--long", help="Tables as a row for each character, place and reading.")
    ] = False,
    profile: Annotated[
        str, typer.Option(help="Spell pronunciations as printed, or for ipa, clts or panphon.")
    ] = "printed",
) -> None:
    """Read pages into text, tables and entries."""
    from ipa_yolo.formats import FORMATS, Options, check_choices, write
    from ipa_yolo.reader.inputs import expand, output_stems
    from ipa_yolo.reader.reader import Reader

    names = list(dict.fromkeys(name.strip().lower() for name in formats.split(",")))
    check_choices(names, profile)
    chosen, numbers = [FORMATS[name] for name in names], page_numbers(pages)
    files = expand(inputs)
    if output is None and (len(chosen) > 1 or chosen[0].needs_folder or (chosen[0].separator is None and files[1:])):
        raise UsageError("This output does not fit on standard output", "Name a folder with -o.")
    if output and output.exists() and not output.is_dir():
        raise UsageError(f"{output} is not a folder")
    stems = output_stems(files, output or Path(), [form.suffix for form in chosen])
    written = 0
    for stem, result in zip(stems, Reader(model).read_all(files, numbers), strict=True):
        try:
            if isinstance(result, InputError):
                raise result
            if output:
                for form in chosen:
                    write(result, output / (stem + form.suffix), form.name, long, profile)
                say(f"{result.source} -> {output / stem}{','.join(form.suffix for form in chosen)}")
            elif isinstance(contents := chosen[0].write(result, Options(long, profile)), bytes):
                emit((chosen[0].separator or b"") * bool(written) + contents)
            else:
                raise UsageError(f"{result.source}: its pages need a file each", "Name a folder with -o.")
            written += 1
        except InputError as error:
            say(error)
    raise typer.Exit(int(written < len(files)))
