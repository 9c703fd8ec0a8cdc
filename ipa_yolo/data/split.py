"""Deal the images of a dataset into new splits, keeping together what would leak."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from random import Random

from ipa_yolo.data.dataset import Dataset, ImageFile, load_image
from ipa_yolo.data.store import store_dataset
from ipa_yolo.errors import UsageError
from ipa_yolo.files import check_unused
from ipa_yolo.groups import connected_groups
from ipa_yolo.progress import Progress, unseen
from ipa_yolo.sample import digest

_ROBOFLOW_COPY = re.compile(r"_[a-zA-Z]{3,4}\.rf\.[0-9a-f]+$")
_PAGE_NUMBER = re.compile(r"([-_ .]?(p|page)?[-_ ]?[0-9]+)?$", re.IGNORECASE)


def _page(name: str) -> str:
    return _ROBOFLOW_COPY.sub("", str(PurePosixPath(name).with_suffix("")))


def _book(name: str) -> str:
    """Its folder, or else its name without the page number."""
    return name.split("/")[0] if "/" in name else _PAGE_NUMBER.sub("", _page(name))


def _groups(files: list[ImageFile], by_book: bool, progress: Progress) -> list[list[ImageFile]]:
    """Images with the same page, book or pixels."""
    links: list[tuple[ImageFile | str, ImageFile | str]] = []
    for file in progress(sorted(files, key=lambda file: file.name), "images"):
        links += [(file, "/" + (_book if by_book else _page)(file.name)), (file, digest(load_image(file.path)))]
    return [[file for file in group if isinstance(file, ImageFile)] for group in connected_groups(links)]


def split_dataset(
    dataset: Dataset, folder: Path, shares: Mapping[str, float], seed: int, by_book: bool, progress: Progress = unseen
) -> dict[str, int]:
    """`shares` are those of the images in val and test. Returns the number of boxes in each split."""
    check_unused(folder)
    files, shares = dataset.files(), {split: share for split, share in shares.items() if share}
    if sum(shares.values()) >= 1:
        raise UsageError("--val and --test leave nothing to train on")
    groups = _groups(files, by_book, progress)
    if len(groups) <= len(shares):
        kind = "books" if by_book else "pages"
        raise UsageError(f"{dataset.path}: {len(shares) + 1} splits need as many {kind}, and it has {len(groups)}")
    Random(seed).shuffle(groups)
    dealt = []
    for later, (split, share) in zip(range(len(shares), 0, -1), shares.items(), strict=True):
        own = groups.pop()
        while len(groups) > later and len(own) + len(groups[-1]) / 2 <= share * len(files):
            own += groups.pop()
        dealt += [file._replace(split=split) for file in own]
    dealt += [file._replace(split="train") for group in groups for file in group]
    return store_dataset(folder, map(dataset.entry, progress(dealt, "images")), dataset.names)
