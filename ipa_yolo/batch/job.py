"""Read files and write their outputs, going on from where an earlier try stopped."""

import shutil
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ipa_yolo.batch.journal import Journal
from ipa_yolo.batch.workers import Task, Workers
from ipa_yolo.document import Document
from ipa_yolo.errors import InputError
from ipa_yolo.files import digest_of, move_into_place
from ipa_yolo.formats import Format, Options, write
from ipa_yolo.reader.inputs import output_stems
from ipa_yolo.reader.load import PageFile

_AHEAD = 6  # pages for each worker, so that none idles while a slow page or an output is awaited


def _running_ahead[T](items: Iterable[T], count: int) -> Iterator[T]:
    """The same items, each fetched that many places before it is given out."""
    ahead: deque[T] = deque()
    for item in items:
        ahead.append(item)
        if len(ahead) > count:
            yield ahead.popleft()
    yield from ahead


@dataclass
class Item:
    """One input."""

    source: Path
    outputs: list[Path]
    journal: Journal
    tasks: list[Task] = field(default_factory=list)  # the pages that are still to be read
    error: InputError | None = None
    is_written: bool = False

    @property
    def document(self) -> Document:
        return Document(self.source, self.journal)


class Job:
    def __init__(
        self,
        files: Sequence[Path],
        spans: Sequence[range] | None,
        reading: str,
        folder: Path,
        formats: Sequence[Format],
        options: Options,
    ) -> None:
        """`reading` stands for the models, and where they run."""
        self.folder, self.formats, self.options = folder, formats, options
        self.made_folders = [path for path in (folder, *folder.parents) if not path.exists()]
        stems = output_stems(files, folder, [form.suffix for form in formats])
        self.items = [self._item(file, stem, spans, reading) for file, stem in zip(files, stems, strict=True)]
        self.pages_left = sum(len(item.tasks) for item in self.items)

    def _item(self, source: Path, stem: str, spans: Sequence[range] | None, reading: str) -> Item:
        outputs = [self.folder / (stem + form.suffix) for form in self.formats]
        try:
            with PageFile(source) as file:
                numbers, digest = file.numbers(spans), digest_of(source)
        except InputError as error:
            return Item(source, outputs, Journal(self.folder, stem, ""), error=error)
        journal = Journal(self.folder, stem, f"{source} {digest} {spans} {reading}")
        if journal.is_written(outputs, repr(self.options)):
            return Item(source, outputs, journal, is_written=True)
        return Item(source, outputs, journal, [Task(source, digest, n) for n in numbers[len(journal) :]])

    def read(self, workers: Workers, page_done: Callable[[], object]) -> Iterator[Item]:
        """Each item in turn, once it has all its pages or an error."""
        started = (item.error or workers.start(task) for item in self.items for task in item.tasks)
        waits = _running_ahead(started, _AHEAD * workers.count)
        for item in self.items:
            for _, wait in zip(item.tasks, waits, strict=False):
                try:
                    if not item.error and callable(wait):
                        item.journal.append(wait())
                except InputError as error:
                    item.error = error
                page_done()
            self.pages_left -= len(item.tasks)
            yield item

    def write(self, item: Item) -> None:
        # Written beside the journal, what a kill leaves half done goes away with that.
        shutil.rmtree(drafts := item.journal.folder / "drafts", ignore_errors=True)
        for form in self.formats:
            write(item.document, drafts / form.name, form.name, *self.options)
        for form, output in zip(self.formats, item.outputs, strict=True):
            move_into_place(drafts / form.name, output)
        item.journal.note_written(item.outputs, repr(self.options))

    def finish(self) -> None:
        for item in self.items:
            item.journal.remove()
        for folder in self.made_folders:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
