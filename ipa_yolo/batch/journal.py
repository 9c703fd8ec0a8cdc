"""The pages of one input that have been read, on disk until the whole job is done."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ipa_yolo.batch.packing import unpacked
from ipa_yolo.document import Page
from ipa_yolo.files import key_of

FOLDER = ".ipa-yolo-progress"


@lru_cache(8)  # each writer goes through the pages again
def _page_at(path: Path, start: int) -> Page:
    with path.open("rb") as file:
        file.seek(start)
        return unpacked(file.readline())


class Journal(Sequence[Page]):
    """`reading` stands for all that decides the pages; what was kept under another is not seen."""

    def __init__(self, output: Path, stem: str, reading: str) -> None:
        self.folder = output / FOLDER / key_of(stem)
        self._file, self._ends = self.folder / f"{key_of(reading)}.pages", [0]
        with suppress(FileNotFoundError), self._file.open("rb") as file:
            for line in file:
                if not line.endswith(b"\n") or b"\0" in line:  # cut short by a kill, a full disk or a power cut
                    break
                self._ends.append(self._ends[-1] + len(line))

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, index: Any) -> Any:
        return _page_at(self._file, self._ends[range(len(self))[index]])

    def append(self, page: bytes) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with self._file.open("ab") as file:
            file.truncate(self._ends[-1])
            file.write(page + b"\n")
        self._ends.append(self._ends[-1] + len(page) + 1)

    def _receipt(self, outputs: Sequence[Path], writing: str) -> Path:
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None for path in outputs]
        return self._file.with_name(key_of(self._file.name, writing, [path.name for path in outputs], stamps))

    def is_written(self, outputs: Sequence[Path], writing: str) -> bool:
        """With these options, and unchanged since."""
        return self._receipt(outputs, writing).exists()

    def note_written(self, outputs: Sequence[Path], writing: str) -> None:
        self._receipt(outputs, writing).touch()
        self._file.unlink()

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):  # another input or another job still uses it
            self.folder.parent.rmdir()
