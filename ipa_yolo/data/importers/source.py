"""What an importer is given, and where it reports."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ipa_yolo.data.dataset import page_name
from ipa_yolo.errors import UsageError
from ipa_yolo.files import digest_of, read_json
from ipa_yolo.progress import LeftOut, Progress, unseen
from ipa_yolo.reader.inputs import files_in
from ipa_yolo.reader.load import IMAGE_SUFFIXES
from ipa_yolo.reader.network import Models

_SPLIT_FOLDERS = {"train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val"}
_SPLIT_FOLDERS |= {"test": "test", "testing": "test"}
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def split_named(word: str) -> str | None:
    return _SPLIT_FOLDERS.get(word.lower())


def _uploaded(name: str) -> str:
    """Label Studio puts eight digits before a name, and Django drops its odd characters."""
    name = UPLOAD_PREFIX.sub("", unicodedata.normalize("NFC", name))
    return re.sub(r"[^-\w.]", "", name.strip().replace(" ", "_"))


@dataclass
class Source:
    path: Path
    images: Path | None = None
    pages: Sequence[range] | None = None
    model: Models = None
    progress: Progress = unseen
    names: list[str] = field(default_factory=list)  # an importer puts the classes here if they have an order
    left_out: LeftOut = field(default_factory=LeftOut)
    remarks: list[str] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        return self.remarks + self.left_out.lines()

    def files(self, suffix: str) -> list[Path]:
        return (
            files_in(self.path, (suffix,)) if self.path.is_dir() else [self.path] * (self.path.suffix.lower() == suffix)
        )

    def split_of(self, file: Path) -> str | None:
        """The split that the first folder below the source is named after."""
        return split_named(file.relative_to(self.path).parts[0]) if file != self.path else None

    def page_name(self, file: Path, number: int | None) -> str:
        """For the image of a page, with the folders between its split and its file."""
        parts = file.relative_to(self.path).parts[bool(self.split_of(file)) :] or [file.name]
        return page_name("/".join(parts), number)

    @cached_property
    def json_files(self) -> dict[Path, Any]:
        return {file: read_json(file) for file in self.files(".json")}

    @cached_property
    def image_folder(self) -> Path:
        if self.images and not self.images.is_dir():
            raise UsageError(f"--images {self.images}: no such folder")
        return self.images or (self.path if self.path.is_dir() else self.path.parent)

    @cached_property
    def _images_by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in files_in(self.image_folder, (*IMAGE_SUFFIXES, "")):
            for name in {_uploaded(start + own) for start in ("", "00000000-") for own in (file.name, file.stem)}:
                files[name].append(file)
        return files

    def image(self, address: str, beside: Path) -> Path:
        """The one image that a path or URL stands for. Nothing is fetched, and nothing outside the folder is read."""
        for spelling in (address, unquote(address.split("?d=")[-1].split("?")[0])):
            parts = re.split(r"[/\\]", unicodedata.normalize("NFC", spelling))
            if files := self._images_by_name.get(_uploaded(parts[-1])):
                break
        else:
            raise UsageError(
                f"{beside}: {parts[-1][:200]} is not in {self.image_folder}", "Name its folder with --images."
            )

        def likeness(file: Path) -> tuple[int, bool, bool]:
            own = unicodedata.normalize("NFC", file.as_posix()).split("/")
            shared = max(n for n in range(len(parts) + 1) if not n or own[-n:] == parts[-n:])
            return shared, not UPLOAD_PREFIX.match(file.name), file.parent == beside.parent

        most = max(map(likeness, files))
        best = [file for file in files if likeness(file) == most]
        if len(best) > 1 and len(set(map(digest_of, best))) > 1:
            raise UsageError(f"{beside}: {parts[-1]} could be {best[0]} or {best[1]}", "Keep one of them in --images.")
        return best[0]
