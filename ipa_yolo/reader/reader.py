"""Read files into documents."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from ipa_yolo import alphabet
from ipa_yolo.document import Document, Page
from ipa_yolo.errors import InputError, UsageError
from ipa_yolo.reader.load import PageImage, load_pages
from ipa_yolo.reader.network import Models, OnnxNetwork, open_networks
from ipa_yolo.reader.page import read_page
from ipa_yolo.reader.recogniser import Recogniser
from ipa_yolo.reader.threads import usable_cores


class Reader:
    """Keeps the models loaded. A detector or a hanzi classifier of the user's own replaces the shipped one."""

    def __init__(self, model: Models = None) -> None:
        own = open_networks(model)
        if "generate" in own:
            raise UsageError(f"{own['generate'].path}: a generator writes, and cannot read")
        if (classifier := own.get("classify")) and not any(map(alphabet.is_hanzi, classifier.names)):
            raise UsageError(f"{classifier.path}: this classifier knows no hanzi, so it cannot help to read")
        self.recogniser = Recogniser(
            own.get("detect") or OnnxNetwork("ipa"), lambda: classifier or OnnxNetwork("hanzi")
        )

    def read(self, path: str | Path, pages: Iterable[int] | None = None) -> Document:
        """Read a file, or the given pages of it, counted from 1."""
        numbers = None if pages is None else [pages] if isinstance(pages, range) else [range(n, n + 1) for n in pages]
        (result,) = self.read_all([Path(path)], numbers)
        if isinstance(result, InputError):
            raise result
        return result

    def read_all(
        self, paths: Iterable[Path], numbers: Sequence[range] | None = None
    ) -> Iterator[Document | InputError]:
        """For each file in turn, its document or the reason why there is none. Pages are read in parallel."""
        pages: list[Page] = []
        for step in self._steps(paths, numbers):
            if isinstance(step, Future):
                pages.append(step.result())
            else:
                yield Document(step, pages) if isinstance(step, Path) else step
                pages = []

    def _steps(
        self, paths: Iterable[Path], numbers: Sequence[range] | None
    ) -> Iterator[Future[Page] | Path | InputError]:
        """Each file's pages and then its path or error, started only a few pages ahead of their use."""
        workers = min(usable_cores(), 8)
        ahead: deque[Future[Page] | Path | InputError] = deque()
        with ThreadPoolExecutor(workers) as pool:
            for path in paths:
                try:
                    for image in load_pages(path, numbers):
                        ahead.append(pool.submit(self.read_page, image))
                        while sum(isinstance(step, Future) for step in ahead) > workers:
                            yield ahead.popleft()
                    ahead.append(path)
                except InputError as error:
                    ahead.append(error)
            yield from ahead

    def read_page(self, image: PageImage) -> Page:
        return read_page(self.recogniser, image)


def read(path: str | Path, model: Models = None, pages: Iterable[int] | None = None) -> Document:
    """Read one file. To read many, keep a `Reader`."""
    return Reader(model).read(path, pages)
