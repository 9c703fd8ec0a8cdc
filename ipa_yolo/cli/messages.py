"""Messages go to standard error, results to standard output."""

import sys
from typing import Annotated

import typer

ModelOption = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="PATH", help="Your own detector or classifier: a run folder or its weights."),
]


def say(message: object) -> None:
    typer.echo(message, err=True)


def emit(result: str | bytes) -> None:
    """Always in UTF-8, because a console's own encoding seldom has IPA."""
    sys.stdout.buffer.write(result if isinstance(result, bytes) else (result + "\n").encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()
