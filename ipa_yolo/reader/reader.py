"""Read files into documents."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ipa_yolo import alphabet
from ipa_yolo.document import Document, Page
from ipa_yolo.errors import InputError, UsageError
from ipa_yolo.reader.load import PageImage, load_pages
from ipa_yolo.reader.network import Models, Network, Networks, OnnxNetwork
from ipa_yolo.reader.page import read_page
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.reader.threads import in_parallel


def _spans(pages: Iterable[int] | None) -> list[range] | None:
    if isinstance(pages, range) and pages.step == 1:
        return [pages]
    return None if pages is None else [range(number, number + 1) for number in pages]


class Reader:
    """Keeps the models loaded. A detector or a hanzi classifier of the user's own replaces the shipped one."""

    def __init__(
        self, model: Models | Networks = None, placed: Callable[[OnnxNetwork], Network] = lambda network: network
    ) -> None:
        self.networks = networks = model if isinstance(model, Networks) else Networks(model)
        if generator := networks.own.get("generate"):
            raise UsageError(f"{generator.path}: a generator writes, and cannot read")
        if (classifier := networks.own.get("classify")) and not any(map(alphabet.is_hanzi, classifier.names)):
            raise UsageError(f"{classifier.path}: this classifier knows no hanzi, so it cannot help to read")
        self.recogniser = Recogniser(placed(networks.detector), lambda: placed(networks.classifier))

    def read(self, path: str | Path, pages: Iterable[int] | None = None) -> Document:
        """Read a file, or the given pages of it, counted from 1."""
        return Document(Path(path), list(self.pages(path, pages)))

    def pages(self, path: str | Path, pages: Iterable[int] | None = None) -> Iterator[Page]:
        """The same pages one by one, so that a book need not fit in memory."""
        return in_parallel(self.read_page, load_pages(Path(path), _spans(pages)))

    def read_all(self, paths: Iterable[str | Path]) -> Iterator[Document | InputError]:
        """For each file in turn, its document or the reason why there is none. Files overlap in time."""

        def steps() -> Iterator[PageImage | Path | InputError]:
            for path in map(Path, paths):
                try:
                    yield from load_pages(path)
                    yield path
                except InputError as error:
                    yield error

        pages: list[Page] = []
        for step in in_parallel(lambda step: self.read_page(step) if isinstance(step, PageImage) else step, steps()):
            if isinstance(step, Page):
                pages.append(step)
            else:
                yield Document(step, pages) if isinstance(step, Path) else step
                pages = []

    def read_page(self, image: PageImage) -> Page:
        return read_page(self.recogniser, image)
