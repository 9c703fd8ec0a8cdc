"""Pages with a transcription in NAME.gt.txt."""

from collections.abc import Iterator
from pathlib import Path

from ipa_yolo.data.dataset import Entry
from ipa_yolo.data.importers.source import Source
from ipa_yolo.data.transcribed import align_file, transcribed_pages
from ipa_yolo.reader.reader import Reader


def _entries(source: Source, files: dict[Path, Path]) -> Iterator[Entry]:
    reader = Reader(source.model)
    for file, transcription in files.items():
        pages = list(align_file(reader, file, transcription))
        aligned, characters = sum(page.aligned for page in pages), sum(page.characters for page in pages)
        source.remarks.append(f"{file}: {aligned} of {characters} characters aligned.")
        for number, page in enumerate(pages, 1):
            if page.aligned:
                name = source.page_name(file, number if len(pages) > 1 else None)
                yield Entry(source.split_of(file) or "train", page.sample, name)


def transcribed_files(source: Source) -> Iterator[Entry] | None:
    return _entries(source, files) if (files := transcribed_pages(source.path)) else None
