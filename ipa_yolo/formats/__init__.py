"""The output formats, one writer a file."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ipa_yolo.document import Document
from ipa_yolo.errors import UsageError, nearest
from ipa_yolo.files import move_into_place
from ipa_yolo.formats.options import Folder, Options
from ipa_yolo.lists.profiles import PROFILES


class Format(NamedTuple):
    name: str
    suffix: str
    separator: bytes | None = None  # between documents on standard output, where several can follow one another
    needs_folder: bool = False

    @property
    def write(self) -> Callable[[Document, Options], Iterator[bytes] | Folder]:
        """Gives a file's contents piece by piece, so that a book need not fit in memory; or several files."""
        # Each writer loads its own libraries.
        return import_module(f"ipa_yolo.formats.{self.name}").write


FORMATS = {
    form.name: form
    for form in (
        Format("txt", ".txt", b"\f"),
        Format("json", ".json", b""),
        Format("tsv", ".tsv", b"\n"),
        Format("xlsx", ".xlsx", needs_folder=True),
        Format("cldf", ".cldf", needs_folder=True),
        Format("hocr", ".hocr"),
        Format("alto", ".alto.xml"),
        Format("page", ".page.xml"),
        Format("pdf", ".pdf", needs_folder=True),
        Format("html", ".html"),
    )
}


def check_choices(formats: list[str], profile: str) -> None:
    for name in formats:
        if name not in FORMATS:
            raise UsageError(f"Unknown format '{name}'", nearest(name, FORMATS))
    if profile not in PROFILES:
        raise UsageError(f"Unknown profile '{profile}'", nearest(profile, PROFILES))


def write(
    document: Document, path: str | Path, format: str | None = None, long: bool = False, profile: str = "printed"
) -> None:
    """Write a document in the format that the path's ending names. A writer of several files makes it a folder."""
    path = Path(path)
    format = format or next(
        (form.name for form in FORMATS.values() if path.name.lower().endswith(form.suffix)), path.suffix
    )
    check_choices([format], profile)
    if path.exists() and document.source.exists() and path.samefile(document.source):
        raise UsageError(f"{path}: the output would replace its own input")
    contents = FORMATS[format].write(document, Options(long, profile))
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".ipa-yolo-", dir=path.parent) as scratch:
        if isinstance(contents, Folder):
            (draft := Path(scratch, "draft")).mkdir()
            for name, data in contents.files:
                (draft / name).write_bytes(data)
        else:
            with (draft := Path(scratch, "draft")).open("wb") as file:
                file.writelines(contents)
        move_into_place(draft, path)
