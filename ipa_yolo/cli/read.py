"""ipa-yolo read"""

import atexit
import errno
import gc
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from ipa_yolo.cli.messages import counter, emit, say
from ipa_yolo.cli.options import ModelOption, PagesOption, page_numbers
from ipa_yolo.errors import InputError, IpaYoloError, UsageError

if TYPE_CHECKING:
    from ipa_yolo.batch.job import Item, Job
    from ipa_yolo.batch.workers import Setup, Workers


def _workers(setup: Setup, pages: int, device: str, scheduler: str | None) -> Workers:
    from ipa_yolo.api import Reader
    from ipa_yolo.batch.workers import Processes, Threads

    if scheduler:
        from ipa_yolo.integrations.cluster import Cluster

        return Cluster(scheduler, setup)
    return Processes(setup, pages) if pages > 1 and device == "cpu" else Threads(Reader(setup.models, device))


def _show(job: Job, item: Item, is_first: bool) -> None:
    (form,) = job.formats
    if not isinstance(contents := form.write(item.document, job.options), Iterator):
        raise UsageError(f"{item.source}: its pages need a file each", "Name a folder with -o.")
    emit(b"" if is_first else form.separator or b"")
    for chunk in contents:
        emit(chunk)


def _run(job: Job, workers: Workers, to_folder: bool) -> int:
    """Returns the number of inputs that were written."""
    written = 0
    with ExitStack() as working, counter(job.pages_left, "pages") as pages:
        for item in job.read(working.enter_context(closing(workers)), pages.update):
            if not job.pages_left:
                working.close()  # their memory is free for the last outputs
            try:
                if item.error:
                    raise item.error
                if not to_folder:
                    _show(job, item, not written)
                elif not item.is_written:
                    job.write(item)
                    say(f"{item.source} -> {item.outputs[0]}" + " …" * (len(item.outputs) > 1))
                written += 1
            except InputError as error:
                say(error)
    job.finish()
    return written


def read(
    inputs: Annotated[list[Path], typer.Argument(help="Images, PDF files, or folders of them.", readable=False)],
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
    device: Annotated[str, typer.Option(help="cpu, cuda, or the number of a GPU.")] = "cpu",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster.")] = None,
) -> None:
    """Read pages into text, tables and entries. A job that was stopped goes on when it is started again."""
    # Searching the imported modules for garbage, now and at the exit, takes a fifth of the time for one page.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

    from ipa_yolo.batch.job import Job
    from ipa_yolo.batch.workers import Setup
    from ipa_yolo.formats import FORMATS, Options, check_choices
    from ipa_yolo.reader.inputs import expand
    from ipa_yolo.reader.network import Networks

    names = list(dict.fromkeys(name.strip().lower() for name in formats.split(",")))
    check_choices(names, profile)
    chosen, spans, files = [FORMATS[name] for name in names], page_numbers(pages), expand(inputs, but=output)
    if output is None and (len(chosen) > 1 or chosen[0].needs_folder or (chosen[0].separator is None and files[1:])):
        raise UsageError("This output does not fit on standard output", "Name a folder with -o.")
    if output and output.exists() and not output.is_dir():
        raise UsageError(f"{output} is not a folder")
    if scheduler and device != "cpu":
        raise UsageError("The workers of a cluster read on their CPUs", "Leave out --device.")
    models = tuple(os.path.abspath(path) if os.path.exists(path) else path for path in model or ())
    setup = Setup(models, Networks(models).digest)
    with ExitStack() as stack:
        folder = output or Path(stack.enter_context(TemporaryDirectory()))
        job = Job(files, spans, f"{setup.digest} {device}", folder, chosen, Options(long, profile))
        try:
            written = _run(job, _workers(setup, job.pages_left, device, scheduler), output is not None)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise IpaYoloError(f"{folder}: {error.strerror}", "Make room; the same command goes on.") from error
            raise
    raise typer.Exit(int(written < len(files)))
