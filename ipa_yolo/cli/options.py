"""Options that several commands share."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from ipa_yolo.errors import UsageError

ModelOption = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="PATH", help="Your own detector or classifier: a run folder or its weights."),
]
PagesOption = Annotated[str | None, typer.Option(help="Only these pages of each file, as in 3-9 or 1,4,12-.")]
ProjectOption = Annotated[str, typer.Option(help="In Label Studio, by its title or number.")]
UrlOption = Annotated[
    str | None,
    typer.Option(envvar="LABEL_STUDIO_URL", help="Of your own Label Studio, in place of that of 'label start'."),
]
TokenOption = Annotated[str | None, typer.Option(envvar="LABEL_STUDIO_API_KEY", help="Its access token.")]
SplitOption = Annotated[str | None, typer.Option(help="Of a dataset; val by default, if there is one.")]
AppPort = Annotated[int, typer.Option(min=0, max=65535, help="Of the App, on this machine only.")]
NewFolder = Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")]


def page_numbers(text: str | None) -> list[range] | None:
    if text is None:
        return None
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"([0-9]{1,9})(-([0-9]{1,9})?)?", part.strip())
        span = match and range(int(match[1]), int(match[3] or (sys.maxsize if match[2] else match[1])) + 1)
        if not span or span.start < 1:
            raise UsageError(f"--pages {text}: not a list of pages", "Count from 1, as in 3-9 or 1,4,12-.")
        spans.append(span)
    return spans
