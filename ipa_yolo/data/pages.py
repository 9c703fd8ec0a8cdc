"""Pages that have no labels yet, as entries of a dataset."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ipa_yolo.data.dataset import Entry, page_name
from ipa_yolo.errors import InputError
from ipa_yolo.reader.inputs import expand
from ipa_yolo.reader.load import load_pages
from ipa_yolo.sample import Sample


def page_entries(
    inputs: Sequence[Path], numbers: Sequence[range] | None, failed: Callable[[InputError], None]
) -> Iterator[Entry]:
    for place in inputs:
        for file in expand([place]):
            name = file.name if file == place else file.relative_to(place).as_posix()
            try:
                for number, grey in load_pages(file, numbers):
                    numbered = number > 1 or file.suffix.lower() == ".pdf"
                    yield Entry("train", Sample.of(grey, []), page_name(name, number if numbered else None))
            except InputError as error:
                failed(error)
